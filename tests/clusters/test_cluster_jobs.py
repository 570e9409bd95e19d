from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from html_page import by_id, parse_page, rows_of, text_of
from made_up_study import made_up_study
from merflow.clusters.labels import compare_with_labels
from merflow.clusters.placer import Placer
from merflow.config import load_config
from merflow.errors import InputError
from merflow.jobs.learning import clustering
from merflow.jobs.planning import cluster_jobs
from merflow.jobs.planning.plan import Plan
from merflow.learn.study import Cohort
from merflow.report.page import write_report
from planted_clusters import noise, planted
from workflows import QUICK, Project

HOSTILE = "<script>=cmd()$x$"
FAST = {"methods": ["kmeans"], "resamples": 6}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One run on planted clusters without labels and with them, and on noise."""
    project = Project(tmp_path_factory.mktemp("clusters"))
    features, truth = planted(width=40)
    features = features.rename(columns={"mark_1_2": HOSTILE})
    features.to_csv(project.folder / "planted.csv", index_label="song")
    noise(60, 20).to_csv(project.folder / "noise.csv", index_label="song")
    labels = {"song": features.index, "label": np.where(truth == 1, "Q1", "Q3"), "title": HOSTILE}
    pd.DataFrame(labels).to_csv(project.folder / "labels.csv", index=False)
    datasets = {
        "study": {"features": "planted.csv", "clusters": {}},
        "labelled": {"features": "planted.csv", "labels": "labels.csv", "clusters": {}},
        "noise": {"features": "noise.csv", "clusters": FAST},
    }
    datasets["labelled"]["models"] = ["kernel"]
    project.configure(datasets=datasets)
    project.snakemake("--cores", "1")
    return project


def section(run, dataset):
    page = (run.folder / "results" / dataset / "report.html").read_text(encoding="utf-8")
    return by_id(parse_page(page), "clusters")


def test_clusters_tsv_holds_the_planted_clusters(run):
    table, (features, truth) = run.table("clusters"), planted(width=40)
    assert list(table.columns) == ["song", "cluster"]
    assert list(table["song"]) == list(features.index)
    assert np.mean(table["cluster"] == truth) > 0.98


def test_labels_do_not_shape_the_clusters_and_are_compared_with_them(run):
    for name in ("clusters", "cluster_map", "cluster_candidates"):
        pd.testing.assert_frame_equal(run.table(name), run.table(name, "labelled"))
    rows = rows_of(section(run, "labelled"))
    assert ["1", "100", "0"] in rows and ["2", "0", "100"] in rows
    assert "Clusters and labels" not in text_of(section(run, "study"))


def test_the_published_network_places_the_published_features(run):
    folder = run.folder / "results" / "study"
    placed = Placer.load(folder / "clusters.npz").place(
        pd.read_parquet(folder / "features.parquet")
    )
    assert np.mean(placed["cluster"] == run.table("clusters")["cluster"]) > 0.98


def test_the_report_names_the_clusters_and_keeps_text_as_text(run):
    shown = section(run, "labelled")
    assert "fall into 4 clusters" in text_of(shown)
    assert f"table.{HOSTILE}" in text_of(shown) and "very high table.mark_3_" in text_of(shown)
    assert shown.find(".//script") is None
    assert (run.folder / "results" / "labelled" / "figures" / "cluster_map.svg").exists()


def test_noise_is_reported_as_having_no_stable_clusters(run):
    assert "The songs have no stable clusters" in text_of(section(run, "noise"))
    assert not run.table("clusters", "noise")["cluster"].any()


@pytest.mark.parametrize(
    ("verdict", "kind", "expected"),
    [
        ("stable", "multi", ["regions of a continuum", "Percent of each cluster's songs"]),
        ("unstable", "continuous", ["are not stable", "Mean label of each cluster"]),
    ],
)
def test_weaker_verdicts_and_other_labels_are_worded(run, tmp_path, verdict, kind, expected):
    files = (run.folder / "results" / "study").glob("cluster*.tsv")
    tables = {file.stem: run.table(file.stem) for file in files if "held_out" not in file.stem}
    tables["cluster_candidates"]["verdict"] = verdict
    partition, classes = tables["clusters"]["cluster"].to_numpy(), ("first", "never")
    targets = np.column_stack([partition == 1, 0 * partition])
    tables |= compare_with_labels(
        partition, Cohort([""] * len(partition), kind, classes, targets, partition, [])
    )
    write_report(tmp_path, tables, replace(made_up_study()[1], kind=kind, classes=classes))
    shown = by_id(parse_page((tmp_path / "report.html").read_text(encoding="utf-8")), "clusters")
    assert all(words in text_of(shown) for words in [*expected, "none could be held out"])
    assert ["variance explained", "1.00", "–"] in rows_of(shown)


@pytest.fixture
def jobs_of(run, monkeypatch):
    monkeypatch.chdir(run.folder)

    def plan(clusters, evaluation=QUICK, **dataset):
        config = {
            "datasets": {"study": {"features": "planted.csv", "clusters": clusters} | dataset},
            "feature_sets": {"marks": {"include": ["table"], "columns": ["*mark*"]}},
            "evaluation": evaluation,
        }
        (study,) = Plan(load_config(config)).studies
        return [attachment.job for attachment in cluster_jobs.attachments(study)]

    return plan


def test_only_the_settings_of_clusters_make_them_run_again(jobs_of):
    assert [job.done for job in jobs_of({}, QUICK | {"trials": 9})] == [True] * 3
    assert [job.done for job in jobs_of({"seed": 1})] == [False] * 3
    assert jobs_of(None) == []


def test_the_widest_set_is_the_default_and_an_unknown_one_is_refused(jobs_of):
    first, *_ = jobs_of({}, feature_sets=["marks", "table"])
    assert first.arguments["settings"].feature_set == "table"
    with pytest.raises(InputError, match=r"'study': 'all' cannot be clustered.* are table"):
        jobs_of({"feature_set": "all"})


def test_a_feature_that_is_in_two_views_counts_once(monkeypatch):
    music = pd.DataFrame({"loudness": [1.0, 2], "mode": [3.0, 4]})
    views = {"music": music, "harmony": music[["mode"]]}
    monkeypatch.setattr(clustering, "read_views", lambda *_: views)
    monkeypatch.setattr(clustering, "read_cohort", lambda _: SimpleNamespace(songs=["a", "b"]))
    assert list(clustering._features(None, ())) == ["loudness", "mode"]
