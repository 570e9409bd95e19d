"""`train_on` and `labels_from` on ready tables, with every job run in this process."""

from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

from html_page import by_id, parse_page, rows_of, text_of
from merflow.config import load_config
from merflow.errors import InputError
from merflow.jobs.planning.plan import Plan
from merflow.report.sheets import read_tsv
from workflows import QUICK

SONGS = 48
PLACES = np.linspace(0, 1, SONGS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dataset(name, features, **labels):
    """A table with an artist for each song."""
    ids = [f"{name}{row:02}" for row in range(SONGS)]
    pd.DataFrame({"song": ids, "artist": ids} | features | labels).to_csv(
        f"{name}.csv", index=False
    )
    label = list(labels) if len(labels) != 1 else next(iter(labels))
    return {"features": f"{name}.csv", "labels": f"{name}.csv", "columns": {"label": label}}


def thirds(name, features=None, classes=("low", "middle", "high")):
    return dataset(name, features or {"level": PLACES}, label=np.repeat(classes, SONGS // 3))


def run(**datasets):
    def make(job):
        if not job.done:
            for need in job.needs():
                make(need)
            job.output.parent.mkdir(parents=True, exist_ok=True)
            resolve_name(job.function)(job.output, **job.arguments)

    for job in Plan(load_config({"datasets": datasets, "evaluation": QUICK})).targets:
        make(job)


def page(name):
    return parse_page(Path("results", name).read_text(encoding="utf-8"))


def test_the_answer_says_where_the_model_was_trained():
    new = thirds("new", {"level": PLACES + 0.001})
    run(known=thirds("known"), new=new | {"train_on": "known"})
    said = "It was trained on “known”, and tested on this dataset's 48 songs."
    assert said in text_of(page("new/report.html").find(".//header"))
    assert rows_of(page("comparison.html"))[2][0] == "new (trained on known)"


def test_training_leaves_out_the_rows_that_the_tested_table_has_too():
    new = thirds("new", {"level": PLACES + 0.001 * (np.arange(SONGS) % 8 > 0)})
    run(known=thirds("known"), new=new | {"train_on": "known"})
    assert len(read_tsv(Path("results/new/songs.tsv"))) == 2 * SONGS - 6
    assert "6 training songs share" in text_of(page("new/report.html"))


def test_a_class_that_the_model_seldom_gives_is_left_out_of_the_study_but_not_of_the_labels():
    levels = np.repeat([0.1, 0.5, 0.9], [24, 23, 1])
    run(known=thirds("known"), new=dataset("new", {"level": levels}) | {"labels_from": "known"})
    given = read_tsv(Path("results/new/labels.tsv"))["label"]
    assert given.value_counts().to_dict() == {"low": 24, "middle": 23, "high": 1}
    ((song, reason),) = read_tsv(Path("results/new/skipped.tsv")).to_numpy()
    assert song == "new47" and "'high', to too few songs" in reason
    assert read_tsv(Path("results/new/fold_scores.tsv"))["score"].max() == 1

    scores = read_tsv(Path("results/known/scores.tsv"))
    accuracy = f"whose f1 there is {scores['mean'][0]:.2f}"
    assert accuracy in text_of(page("new/report.html"))
    assert accuracy in text_of(page("comparison.html"))
    assert rows_of(page("comparison.html"))[2][0] == "new (model-labelled)"


@pytest.mark.parametrize("key", ["train_on", "labels_from"])
def test_a_table_that_lacks_the_others_features_is_refused(key):
    noise = np.random.default_rng(0).normal(size=SONGS)
    known = thirds("known", {"level": PLACES, "noise": noise})
    new = thirds("new", {"loudness": PLACES, "noise": noise})
    with pytest.raises(InputError, match=r"lacks?: '(table\.)?level'"):
        run(known=known, new=new | {key: "known"})


def test_a_model_of_nothing_labels_nothing():
    known = thirds("known", {"level": np.ones(SONGS)})
    with pytest.raises(InputError, match="No feature of 'known' varies"):
        run(known=known, new=thirds("new") | {"labels_from": "known"})


def test_labels_that_the_test_songs_were_not_rated_for_are_refused():
    marks = {name: (start < PLACES) * 1 for name, start in (("a", 0.3), ("b", 0.5), ("c", 0.7))}
    known = dataset("known", {"level": PLACES}, **marks)
    new = dataset("new", {"level": PLACES}, a=marks["a"], b=marks["b"])
    with pytest.raises(InputError, match="needs the same labels on both sides"):
        run(known=known, new=new | {"train_on": "known"})


def test_a_class_named_all_has_its_own_scores():
    # Only the class `all` can be told from the others.
    run(known=thirds("known", {"level": (PLACES < 1 / 3) * 1}, ("all", "chance", "x;y")))
    report = page("known/report.html")
    assert rows_of(by_id(report, "classes"))[1][:2] == ["all", "1.000 ± 0.000"]
    assert "weighted F1 0.556" in text_of(report.find(".//header"))


def test_instrumentals_of_two_datasets_are_not_one_recording():
    for name in ("known", "new"):
        lyrics = ["[Instrumental]", *(f"{name} words {row}" for row in range(1, SONGS))]
        thirds(name, {"lyrics": lyrics})
    known = {"labels": "known.csv", "columns": {"lyrics": "lyrics"}, "models": ["tfidf"]}
    run(known=known, new=known | {"labels": "new.csv", "train_on": "known"})
    assert len(read_tsv(Path("results/new/songs.tsv"))) == 2 * SONGS
