"""What a config comes to, before anything runs."""

import pytest

from merflow.config import load_config
from merflow.errors import InputError
from merflow.jobs.planning.cleaning import remove, unused
from merflow.jobs.planning.plan import Plan
from tiny_demucs import write_tiny_demucs
from workflows import QUICK, write_songs

SONGS = {"audio": "songs", "labels": "songs/labels.csv", "separator": "spectral"}


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_songs(tmp_path / "songs", seconds=1.0)


def plan(dataset=None, **sections):
    given = {"datasets": {"study": SONGS | (dataset or {})}, "evaluation": QUICK}
    return Plan(load_config(given | sections))


def song_jobs(plan):
    return {job.output for job in plan.pending() if job.output.parts[1] == "songs"}


def test_the_thesis_sets_hold_what_their_names_say():
    names = ["baseline", "midi_percussion", "baseline_drums", "baseline_no_drums", "all"]
    parts = plan({"feature_sets": names}).studies[0].parts
    held = {name: {part.name for part in own} for name, own in parts.items()}
    assert held["baseline"] == {"mix.standard", "mix.melodic", "vocals.melodic", "vocals.voice"}
    assert held["baseline_drums"] - held["baseline"] == {"drums.standard"}
    assert held["baseline_no_drums"] - held["baseline"] == {"no_drums.standard"}
    assert held["all"] == set().union(*(held[name] for name in names[:-1]))


def test_a_variation_of_a_study_costs_no_extraction():
    both = {"one": SONGS, "other": SONGS | {"feature_sets": ["percussion"]}}
    assert song_jobs(plan(datasets=both)) == song_jobs(plan())


def test_a_set_with_another_separator_shares_the_mix_and_renames_the_vocals(tmp_path):
    sets = {"second": {"include": ["baseline"], "separator": "demucs"}}
    demucs = {"model": write_tiny_demucs(tmp_path / "weights")}
    study = plan(
        {"feature_sets": ["baseline", "second"]}, feature_sets=sets, demucs=demucs
    ).studies[0]
    assert {part.prefix for part in study.parts["second"]} == {"mix.", "vocals_demucs."}
    assert study.back_ends()["separator"] == "demucs, spectral"


def test_other_weights_give_other_results(tmp_path):
    def stems(**changes):
        demucs = {"model": write_tiny_demucs(tmp_path / "weights", **changes)}
        return {n for n in plan({"separator": "demucs"}, demucs=demucs).stages if "stems" in n}

    assert stems() == stems() != stems(segment=3)


def test_weights_that_cannot_be_had_are_one_problem_with_the_ways_out():
    made = plan({"separator": "demucs"}, demucs={"model": "no/such/folder"})
    (problem,) = made.problems(made.pending())
    assert "no/such/folder" in problem
    assert "separator: spectral" in problem


@pytest.mark.parametrize(
    ("dataset", "sections", "message"),
    [
        ({"feature_sets": ["baselin"]}, {}, "'baselin'; the nearest is 'baseline'"),
        ({"feature_sets": ["table"]}, {}, "'table' needs `features`"),
        ({"feature_sets": ["lyrics"]}, {}, "'lyrics' needs `lyrics`"),
        ({"transcriber": "supplied", "feature_sets": ["midi"]}, {}, "'midi' needs `midi`"),
        ({"feature_sets": ["a"]}, {"feature_sets": {"a": {"include": ["a"]}}}, "includes itself"),
        ({}, {"feature_sets": {"all": {"include": ["midi"]}}}, "'all' is taken"),
        ({}, {"extractors": ["absent.py"]}, r"absent\.py cannot be read"),
        ({}, {"evaluation": {"folds": 5}}, "'Q1' has 4"),
    ],
)
def test_what_would_fail_later_is_said_before_any_extraction(dataset, sections, message):
    with pytest.raises(InputError, match=message):
        plan(dataset, **sections)


def test_an_extractor_that_asks_for_the_unknown_is_told_what_there_is(tmp_path):
    (tmp_path / "mine.py").write_text("def extract(guitar): ...")
    with pytest.raises(InputError, match=r"'guitar'.*no_drums"):
        plan(extractors=["mine.py"])


def test_an_extractor_is_compared_wherever_it_can_run(tmp_path):
    (tmp_path / "sound.py").write_text("def extract(vocals): ...")
    (tmp_path / "words.py").write_text("def extract(lyrics): ...")
    extractors = ["sound.py", "words.py"]
    assert list(plan(extractors=extractors).studies[0].parts) == ["baseline", "all", "sound"]
    (tmp_path / "songs" / "song-0.txt").write_text("la la")
    texts = {"audio": None, "labels": None, "separator": None, "lyrics": "songs"}
    planned = plan(texts, extractors=extractors, lyrics={"model": "songs"})
    assert list(planned.studies[0].parts) == ["words", "lyrics"]
    assert list(planned.pretrained.used) == ["lyrics.model"]


def test_a_trial_gets_as_many_folds_as_its_songs_allow():
    (study,) = plan({"limit": 6}, evaluation={"folds": 10}).studies
    assert study.evaluation.folds == 3
    assert "too few songs for 10 folds, and uses 3" in study.table.remarks[-1]


def test_cleaning_removes_a_killed_jobs_draft_whole_and_follows_no_link(tmp_path):
    draft = tmp_path / "results/built/.abc.part"
    (draft / "listen").mkdir(parents=True)
    (draft / "listen/page.html").touch()
    (draft / "link").symlink_to(tmp_path / "songs")
    remove(file for _, file in unused([plan()]))
    assert not draft.exists()
    assert len(list((tmp_path / "songs").iterdir())) == 9


def test_the_estimate_for_a_network_grows_with_its_trials_and_folds(tmp_path):
    for number in range(8):
        (tmp_path / f"songs/song-{number}.txt").write_text(f"song {number}")

    def seconds(model, trials, folds):
        dataset = {"lyrics": "songs", "feature_sets": ["lyrics"], "models": [model]}
        evaluation = QUICK | {"folds": folds, "text": {"trials": trials}}
        pending = plan(dataset, evaluation=evaluation).pending()
        return sum(job.seconds for job in pending if job.rule == "search")

    light = seconds("tfidf", 10, 2)
    assert seconds("cnn", 10, 2) > 2 * light
    assert seconds("cnn", 30, 4) - light == pytest.approx(6 * (seconds("cnn", 10, 2) - light))
