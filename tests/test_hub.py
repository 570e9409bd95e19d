from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.utils import httpx

from fake_hub import fake_hub
from merflow.hub import commit, local_folder


@pytest.fixture
def hub(tmp_path):
    with fake_hub(tmp_path) as hub:
        yield hub


def publish(hub, *names):
    folder = hub.publish("owner/model")
    for name in ("config.json", *names):
        (folder / name).write_text(f"{name} of {folder.name}")
    return folder.name


@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        (["model.safetensors", "pytorch_model.bin", "tf_model.h5"], "model.safetensors"),
        (["pytorch_model.bin", "fairseq.pt", "modeling.py"], "pytorch_model.bin"),
        (["pytorch_model.bin", "adapter.safetensors"], "pytorch_model.bin"),
    ],
)
def test_one_format_of_the_weights_is_downloaded_and_no_code(hub, offered, taken):
    publish(hub, *offered)
    assert (Path(local_folder("owner/model")) / taken).exists()
    assert sorted(hub.downloaded) == ["config.json", taken]


def test_the_version_that_a_plan_named_is_downloaded_though_the_hub_has_moved_on(hub):
    first = publish(hub, "model.safetensors")
    assert commit("owner/model") == first
    publish(hub, "model.safetensors")
    weights = Path(local_folder("owner/model"), "model.safetensors")
    assert weights.read_text() == f"model.safetensors of {first}"


def test_a_downloaded_model_needs_no_request(hub):
    publish(hub, "model.safetensors")
    folder = local_folder("owner/model")
    hub.fault = AssertionError("the hub was asked")
    assert local_folder("owner/model") == folder


def test_a_cache_that_another_program_filled_serves_without_a_network(hub):
    version = publish(hub, "pytorch_model.bin")
    for name in ("config.json", "pytorch_model.bin"):
        hf_hub_download("owner/model", name)
    hub.fault = httpx.ConnectError("no route")
    assert Path(local_folder("owner/model")).name == version


def test_weights_that_never_arrived_are_not_taken_for_present(hub):
    publish(hub, "model.safetensors")
    hf_hub_download("owner/model", "config.json")
    hub.fault = httpx.ConnectError("no route")
    with pytest.raises(OSError, match="cannot be reached"):
        local_folder("owner/model")


@pytest.mark.parametrize(
    ("name", "fault", "cause"),
    [
        ("owner/misspelt", None, "Repository Not Found"),
        ("owner/model.git", None, "cannot end by '.git'"),
        ("owner/model", httpx.ConnectError("no route"), "no route"),
        ("owner/model", httpx.ProxyError("407 from the proxy"), "407 from the proxy"),
    ],
)
def test_every_failure_is_an_os_error_with_its_cause_in_one_line(hub, name, fault, cause):
    hub.fault = fault
    with pytest.raises(OSError, match=rf"^[^\n]*{cause}[^\n]*$"):
        commit(name)
