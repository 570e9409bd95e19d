"""What users stored with merflow 0.1.0 opens, whole, and gives the answers that it gave then.

That release wrote all of `release-0.1.0`, from made-up songs. Never write any of it again.
`answers.json` has what each model said of the files in `new`, or of its own probe song.
`folder.zip` is a working folder after a run, a listener's answers, and a second run.
"""

import json
import shutil
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import merflow
from chat_server import ChatServer
from merflow.apply import former
from merflow.apply.library import read_library
from merflow.apply.model_file import read_model
from merflow.apply.probe import unpack
from merflow.cli import main
from merflow.clusters.placer import Placer
from merflow.config import Config, Limits, load_config
from merflow.errors import InputError
from merflow.jobs.applying import recipe
from merflow.jobs.planning.plan import Plan
from merflow.jobs.running.crew import Crew, make_here
from merflow.report.sheets import read_tsv
from trained_models import altered

KEPT = Path(__file__).parent / "release-0.1.0"
ANSWERS = json.loads((KEPT / "answers.json").read_bytes())
WEIGHTS = {
    "lyrics": {"model": str(KEPT / "encoder")},
    "evaluation": {"text": {"lora_model": str(KEPT / "base")}},
}

pytestmark = pytest.mark.filterwarnings("ignore:.*still gives the same features")


def kept(name):
    return KEPT / "models" / f"{name}.merflow"


def assert_as_then(name, config=WEIGHTS, path=None):
    model = merflow.load_model(path or kept(name), config=config)
    model.crew = lambda _: Crew(Limits())  # No worker, which would import PyTorch each time.
    unpack(model.saved.probe, Path())
    shutil.copytree(KEPT / "new", "new")
    now = model.predict(ANSWERS[name]["given"]).drop(columns="path")
    pd.testing.assert_frame_equal(now, pd.DataFrame(ANSWERS[name]["answers"]), atol=1e-3)


@pytest.mark.parametrize("name", sorted(ANSWERS.keys() - {"endpoint", "lora"}))
def test_a_model_answers_as_it_did(name):
    assert_as_then(name)


def test_a_lora_model_answers_as_it_did():
    pytest.importorskip("peft")
    assert_as_then("lora")


def test_an_endpoint_model_answers_as_it_did():
    cues = {
        "glad": "sun dance smile joy shine",
        "low": "rain tears grave cold alone",
        "wild": "fire run scream fight burn",
    }

    def judge(messages):
        words = messages[-1]["content"].lower().split()
        return max(cues, key=lambda mood: sum(word in cues[mood].split() for word in words))

    with ChatServer(judge) as server:
        prices = {"endpoint_input_price": 0, "endpoint_output_price": 0}
        text = {"endpoint_url": server.url, "endpoint_model": "judge", **prices}
        assert_as_then("endpoint", {"evaluation": {"text": text}})


def test_a_setting_that_old_models_lack_has_its_former_value():
    stored = read_model(kept("audio")).description.settings
    for section, settings in recipe.plain_settings(Config()).items():
        assert settings.keys() - stored[section].keys() == former.SETTINGS.get(section, {}).keys()


def test_a_former_value_overrules_the_config_and_not_the_model(monkeypatch):
    monkeypatch.setattr(former, "SETTINGS", {"lyrics": {"preprocessing": "onion"}})
    description = read_model(kept("tfidf-multi")).description
    older = description.model_copy(update={"settings": {}})
    assert recipe.with_settings(Config(), older).lyrics.preprocessing == "onion"
    assert recipe.with_settings(Config(), description).lyrics.preprocessing == "plain"


def test_all_default_weights_are_on_record():
    for key, names in former.WEIGHTS.items():
        assert attrgetter(key)(Config()) in names


def test_a_model_keeps_the_default_encoder_of_its_day(monkeypatch):
    def rename(content):
        content["ingredients"][0]["weights"] = {str(KEPT / "encoder"): ""}

    defaults = (*former.WEIGHTS["lyrics.model"], str(KEPT / "encoder"))
    monkeypatch.setitem(former.WEIGHTS, "lyrics.model", defaults)
    assert_as_then("encoder-multi", {}, altered(kept("encoder-multi"), Path("model"), rename))


def test_the_probe_stays_on_the_cpu(monkeypatch):
    model = merflow.load_model(kept("encoder-multi"), config=WEIGHTS)
    monkeypatch.setattr(recipe, "fingerprint", lambda part: "changed")
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("merflow.features.lyrics.fetch", str)
    with model.crew(1) as crew, pytest.warns(UserWarning, match="still gives the same"):
        model.verify(crew)


def test_a_probe_that_was_taken_on_a_gpu_is_checked_on_one(monkeypatch):
    model = merflow.load_model(kept("encoder-multi"), config=WEIGHTS)
    (part,) = model.description.ingredients
    stored = {name: column.probe for name, column in part.columns.items()}
    monkeypatch.setattr(recipe, "fingerprint", lambda part: "changed on a GPU")
    monkeypatch.setattr(
        "merflow.jobs.applying.model.probe_features", lambda *_, gpu: stored if gpu else {}
    )
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(InputError, match="no longer gives the same"):
        model.verify(None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.warns(UserWarning, match="still gives the same"):
        model.verify(None)


@pytest.fixture
def folder(own_cache):
    shutil.unpack_archive(KEPT / "folder.zip")


def test_a_placer_places_as_it_did(folder):
    songs = pd.read_csv(KEPT / "new" / "features.csv", index_col="song").add_prefix("table.")
    then = [[1, 0.8738, 0.0073, 0.119], [3, 0.0002, 0.0012, 0.9985], [2, 0, 0.9999, 0.0001]]
    np.testing.assert_allclose(
        Placer.load("results/study/clusters.npz").place(songs), then, atol=1e-4
    )


def test_a_library_opens_whole(folder):
    library = read_library(Path("results/new/library.json"))
    assert (library.kind, library.classes) == ("multi", ["lively", "bright"])
    assert [(track.name, track.labels) for track in library.tracks] == [
        ("new-0", ["lively", "bright"]), ("new-1", []), ("new-2", ["lively"]),
    ]  # fmt: skip
    np.testing.assert_allclose(library.points[2], [0.564441, 0.012386])


def contents(*folders):
    return {
        file: file.read_bytes() for f in folders for file in Path(f).rglob("*") if file.is_file()
    }


def test_cleaning_an_old_folder_leaves_all_that_users_read(folder):
    read = ("sheets", "results/study", "results/tagged", "results/new")
    before = contents(*read)
    assert main(["clean", "--delete"]) == 0
    assert contents(*read) == before


def test_a_run_in_an_old_folder_keeps_the_listeners_work_and_the_users_own_files(folder):
    own = [Path("results", name, "notes.tsv") for name in ("study", "tagged", "new")]
    for file in own:
        file.write_text("mine")
    published = contents("results/study", "results/tagged", "results/new").keys()
    sheets, answers = contents("sheets"), read_tsv(Path("results/tagged/answers.tsv"))
    for job in Plan(load_config({})).targets:
        make_here(job)
    assert contents("sheets") == sheets
    assert read_tsv(Path("results/tagged/answers.tsv"))[answers.columns].equals(answers)
    confirmed = read_tsv(Path("results/tagged/lyrics_complete.tsv"))["song"]
    assert list(confirmed) == ["Q1-0", "Q1-1", "Q2-0", "Q2-1", "Q3-1", "Q4-1"]
    assert [file.read_text() for file in own] == ["mine"] * 3
    assert not [file for file in published if not (file.exists() or file.name.startswith("."))]
