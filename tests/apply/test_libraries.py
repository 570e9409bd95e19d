"""Saved models and libraries as targets of the workflow."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import merflow
from merflow.apply.library import read_library
from merflow.cli import main
from merflow.config import load_config
from merflow.errors import InputError
from merflow.jobs.applying.shelving import about, shelve
from merflow.jobs.planning.plan import Plan
from trained_models import altered, made_up_library, train
from workflows import QUICK

WORDS = {"glad": "sun dance smile joy", "low": "rain tears grave cold"}
STUDY = {"lyrics": "lyrics", "models": ["tfidf"]}


@pytest.fixture(autouse=True)
def lyrics(own_cache):
    for mood, words in WORDS.items():
        Path("lyrics", mood).mkdir(parents=True)
        for number in range(1, 7):
            Path("lyrics", mood, f"{mood}-{number}.txt").write_text(f"{words} " * number)
    Path("new").mkdir()
    Path("new/a.txt").write_text("joy in the sun")
    Path("new/b.txt").write_text("cold tears")
    Path("new/c.txt").write_bytes(b"\xff\0")


def plan(dataset=STUDY, **sections):
    return Plan(load_config({"datasets": {"study": dataset}, "evaluation": QUICK} | sections))


def test_one_run_trains_a_model_and_labels_a_library_with_it(project):
    dataset = {"audio": None, "labels": None, "feature_sets": None, "save": ["lyrics/tfidf"]}
    libraries = {"mine": {"model": "study", "songs": "new"}}
    project.configure(dataset | STUDY, libraries=libraries)
    project.snakemake()
    labelled = project.table("predictions", "mine")
    assert labelled[["path", "label"]].to_numpy().tolist() == [
        ["new/a.txt", "glad"], ["new/b.txt", "low"],
    ]  # fmt: skip
    assert list(project.table("skipped", "mine")["path"]) == ["new/c.txt"]
    assert "Play" in Path("results/mine/map.html").read_text()
    scores = project.table("scores").query("model == 'tfidf' and metric == 'f1'")
    saved = merflow.load_model("results/study/model-lyrics-tfidf.merflow").description
    assert saved.score == scores.set_index("class").loc["all", "mean"]
    assert labelled["label_source"].str.startswith("model-labelled").all()

    shutil.copy("results/study/model.merflow", "kept.merflow")
    from_file = {"libraries": {"other": {"model": "kept.merflow", "songs": "new"}}}
    assert {job.rule for job in Plan(load_config(from_file)).pending()} == {
        "library_shard",
        "publish",
    }


def test_a_model_says_if_its_labels_were_made_by_another(tmp_path):
    rows = [f"{file.stem},{file.parent.name},model-labelled" for file in Path("lyrics").glob("*/*")]
    Path("labels.csv").write_text("\n".join(["song,label,label_source", *rows]))
    model = merflow.load_model(train(tmp_path, STUDY | {"labels": "labels.csv"})[0])
    assert about(model.description).endswith("Its labels were model-labelled.")


def test_a_new_file_changes_one_shard():
    for number in range(100):
        Path(f"new/{number}.txt").touch()

    def shards():
        jobs = plan(libraries={"mine": {"model": "study", "songs": "new"}}).pending()
        return {job.output for job in jobs if job.rule == "library_shard"}

    before = shards()
    Path("new/more.txt").touch()
    assert (len(before), len(shards() - before)) == (8, 1)


def test_what_cannot_be_saved_or_labelled_is_refused_before_any_work():
    with pytest.raises(InputError, match=r"cannot save 'lyrics/svm'.*scores lyrics/tfidf"):
        plan(STUDY | {"save": ["lyrics/svm"]})
    with pytest.raises(InputError, match="'sutdy' is neither"):
        plan(libraries={"mine": {"model": "sutdy", "songs": "new"}})
    with pytest.raises(InputError, match="there is no old"):
        plan(libraries={"mine": {"model": "study", "songs": "old"}})


def test_a_library_waits_for_a_model_file_that_the_same_run_writes():
    libraries = {"mine": {"model": "results/study/model-lyrics.merflow", "songs": "new"}}
    jobs = plan(STUDY | {"save": ["lyrics"]}, libraries=libraries).pending()
    (shard,) = (job for job in jobs if job.rule == "library_shard")
    assert [(need.rule, need.output) for need in shard.needs()] == [
        ("model", shard.arguments["model"])
    ]


def test_another_model_replaces_a_library_only_if_no_song_is_lost(tmp_path, capsys):
    first, _ = train(tmp_path, STUDY)
    second = altered(first, Path("second"), lambda content: content.update(dataset="second"))

    def predict(model, *songs):
        return main(["predict", str(model), *songs, "--library=songs.json", "--cores=1"])

    predict(first, "new/a.txt", "lyrics/low/low-1.txt")
    before = Path("songs.json").read_bytes()
    assert (predict(second, "new/a.txt"), Path("songs.json").read_bytes()) == (1, before)
    assert "low-1.txt" in capsys.readouterr().err.splitlines()[-1]
    Path("lyrics/low/low-1.txt").unlink()
    assert predict(second, "new/a.txt") == 0
    assert "songs of second" in read_library(Path("songs.json")).about


def test_commands_that_add_to_one_library_at_once_lose_no_song(tmp_path):
    model = merflow.load_model(train(tmp_path, STUDY)[0])
    tracks = made_up_library(tmp_path, [[0.9, 0.1]] * 16, model.classes).tracks
    with ThreadPoolExecutor(8) as commands:
        list(commands.map(lambda track: shelve(Path("songs.json"), model, [track]), tracks))
    assert len(read_library(Path("songs.json")).tracks) == 16
