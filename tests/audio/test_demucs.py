import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
import torch
from demucs.api import Separator
from demucs.htdemucs import HTDemucs
from huggingface_hub.utils import httpx
from torch.nn.modules.module import register_module_forward_hook

from audio_files import encode, tone
from fake_hub import fake_hub
from merflow.audio import demucs
from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from merflow.config import Demucs
from merflow.errors import InputError
from merflow.hub import commit
from tiny_demucs import write_hub_layout, write_tiny_demucs


@pytest.fixture(autouse=True)
def hub(tmp_path_factory):
    with fake_hub(tmp_path_factory.mktemp("hub")) as hub:
        yield hub


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return demucs.fetch(write_tiny_demucs(tmp_path_factory.mktemp("weights")))


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    """Stereo, with different channels and an offset, and longer than one segment."""
    path = tmp_path_factory.mktemp("song") / "song.wav"
    noise = np.random.default_rng(0).normal(0.02, 0.1, round(2.7 * 44_100))
    soundfile.write(path, np.stack([tone(2.7, 44_100), noise], axis=1), 44_100, "FLOAT")
    return path


def separate(song, weights):
    return demucs.separate(song, decode(song).signal, weights=weights, device="cpu")


def assert_stems_of(separator, song, stems):
    original = torch.from_numpy(soundfile.read(song, dtype="float32")[0].T)
    _, expected = separator.separate_tensor(original)
    for name, stem in vars(stems).items():
        mono = soxr.resample(expected[name].mean(0).numpy(), 44_100, RATE)
        assert np.abs(stem - mono).max() < 1e-4 * np.abs(mono).max()


def test_stems_are_those_of_demucs_itself(song, weights):
    theirs = Separator("tiny", Path(weights).parent, "cpu", shifts=0)
    assert_stems_of(theirs, song, separate(song, weights))


def test_the_default_is_the_model_that_demucs_itself_downloads(hub, song):
    write_hub_layout(hub.publish("adefossez/HTDemucs"), "htdemucs", half=True)
    ours = separate(song, demucs.fetch(Demucs().model))
    assert_stems_of(Separator("hf://htdemucs", device="cpu", shifts=0), song, ours)
    assert sorted(hub.downloaded) == ["0a1b2c30.safetensors", "htdemucs.yaml"]


def test_of_a_network_for_each_source_only_two_run_and_give_demucs_stems(hub, song):
    write_hub_layout(hub.publish("adefossez/HTDemucs-ft"), "htdemucs_ft", np.eye(4).tolist())
    ran = set()
    with register_module_forward_hook(lambda module, *_: ran.add(module)):
        ours = separate(song, demucs.fetch(Demucs(model="htdemucs_ft").model))
    assert sum(isinstance(module, HTDemucs) for module in ran) == 2
    assert_stems_of(Separator("hf://htdemucs_ft", device="cpu", shifts=0), song, ours)


def test_a_second_run_gives_the_same_stems_without_loading_again(song, weights, monkeypatch):
    first = separate(song, weights)
    monkeypatch.delattr(demucs, "load")
    assert np.array_equal(separate(song, weights).vocals, first.vocals)


def test_stems_above_full_scale_keep_their_level(tmp_path, weights):
    for name, level in (("soft", 0.5), ("loud", 50)):
        soundfile.write(tmp_path / f"{name}.wav", tone(1, RATE, level=level), RATE, "FLOAT")
    soft, loud = (separate(tmp_path / f"{name}.wav", weights).drums for name in ("soft", "loud"))
    assert np.abs(loud).max() > 1
    assert np.allclose(loud, 100 * soft, atol=0.01)


@pytest.mark.parametrize(("rate", "channels"), [(8_000, 1), (96_000, 6)])
def test_stems_are_as_long_as_the_mix(tmp_path, weights, rate, channels):
    path = encode(tmp_path / "a.flac", [tone(1.2345, rate)] * channels, rate, "flac")
    stems = separate(path, weights)
    assert stems.vocals.shape == stems.drums.shape == decode(path).signal.shape
    assert stems.vocals.dtype == np.float32


def test_segments_shrink_until_they_fit_and_only_for_that_song(
    tmp_path, song, weights, monkeypatch
):
    short = separate(song, demucs.fetch(write_tiny_demucs(tmp_path, segment=1)))
    roomy = separate(song, weights)
    spectrogram, seen = HTDemucs._spec, []

    def cramped(network, padded):
        seen.append(padded.shape[-1] / 44_100)
        if seen[-1] > 1:
            raise torch.OutOfMemoryError
        return spectrogram(network, padded)

    with monkeypatch.context() as patch:
        patch.setattr(HTDemucs, "_spec", cramped)
        stems = separate(song, weights)
    assert seen == [2, 1, 1, 1, 1]
    assert np.array_equal(stems.vocals, short.vocals)
    assert np.array_equal(separate(song, weights).vocals, roomy.vocals)


def test_a_repository_of_any_name_is_downloaded_once(hub):
    write_hub_layout(hub.publish("someone/my-stems"), "bag")
    fetched = demucs.fetch("someone/my-stems")
    hub.fault = AssertionError("the hub was asked")
    assert demucs.fetch("someone/my-stems") == fetched


def test_the_weights_are_of_the_version_that_was_planned_with(hub):
    write_hub_layout(hub.publish("adefossez/HTDemucs"), "htdemucs")
    planned = commit("adefossez/HTDemucs")
    write_hub_layout(hub.publish("adefossez/HTDemucs"), "htdemucs", half=True)
    assert Path(demucs.fetch("adefossez/HTDemucs")).parent.name == planned


def test_both_formats_of_weights_give_the_same_stems(tmp_path, song, weights):
    write_hub_layout(tmp_path / "copy", "htdemucs")
    copy = demucs.fetch(str(tmp_path / "copy"))
    assert np.array_equal(separate(song, copy).drums, separate(song, weights).drums)


def test_a_list_may_name_checkpoints_that_have_checksums(tmp_path, weights):
    shutil.copy(weights, tmp_path / "955717e8-8726e21a.th")
    (tmp_path / "htdemucs.yaml").write_text("models: ['955717e8']")
    assert demucs.fetch(str(tmp_path)) == str(tmp_path / "htdemucs.yaml")


def test_a_failed_download_names_the_ways_out(hub):
    hub.fault = httpx.ConnectError("no connection")
    with pytest.raises(InputError, match=r"adefossez/HTDemucs .*no connection.*spectral"):
        demucs.fetch("adefossez/HTDemucs")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no"),
        ({"a.th": "", "b.th": ""}, "several"),
        ({"a.th": "<html>"}, "cannot be loaded"),
        ({"a.yaml": "models: [gone]"}, "no checkpoint named gone"),
    ],
)
def test_a_wrong_folder_is_explained(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        demucs.fetch(str(tmp_path))


def test_a_missing_folder_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(InputError, match="do not exist"):
        demucs.fetch(str(tmp_path / "gone"))


def test_a_model_without_drums_is_refused(tmp_path):
    with pytest.raises(InputError, match="vocals and drums are needed"):
        demucs.fetch(write_tiny_demucs(tmp_path, sources=["vocals", "other"]))
