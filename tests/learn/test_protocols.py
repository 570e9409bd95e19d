from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohorts import QUICK, make_cohort, run, score, study, table
from merflow.errors import InputError
from merflow.learn.contributions import contributions
from merflow.learn.folds import inner_folds, outer_folds
from merflow.learn.models import LEARNERS
from merflow.learn.settings import Evaluation
from merflow.learn.study import Cohort, check_cohort

KINDS = ["single", "multi", "continuous"]


def with_split(cohort, validate):
    parts = ["train", "train", "validate" if validate else "train", "test", ""]
    return replace(cohort, split=[parts[group % 5] for group in cohort.groups])


@given(st.sampled_from(KINDS), st.integers(0, 99), st.integers(2, 10))
def test_nested_folds_test_each_song_once_and_keep_groups_whole(kind, seed, count):
    groups = np.random.default_rng(seed).zipf(1.3, 150) % 40
    cohort = replace(make_cohort(kind)[0], groups=groups)
    [folds] = outer_folds(cohort, "nested", Evaluation(folds=count, repeats=1, seed=seed))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(150))
    inner = inner_folds(cohort, folds[0].train, QUICK)
    assert sorted(np.concatenate(inner[0])) == list(folds[0].train)
    for train, test in folds + inner:
        assert len(test) and not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize(("protocol", "slack"), [("published", 1), ("nested", 2)])
def test_folds_are_stratified_and_differ_between_repeats(protocol, slack):
    cohort, _ = make_cohort(songs=400)
    first, second = outer_folds(cohort, protocol, Evaluation(repeats=2))
    counts = [np.bincount(cohort.targets[fold.test]) for fold in first]
    assert np.ptp(counts, axis=0).max() <= slack
    assert len(set(first[0].test) & set(second[0].test)) < 20


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("protocol", ["nested", "published", "split"])
def test_every_protocol_learns_every_kind(protocol, kind):
    cohort, hidden = make_cohort(kind)
    tables = study(with_split(cohort, True), {"v": table(hidden, noise=20)}, protocol)
    assert score(tables) > 0.85 > score(tables, "chance") + 0.15
    assert set(tables["ranking"]["feature"][:2]) == {"f0", "f1"}
    assert tables["significance"]["low"].item() > 0


def test_noise_scores_at_chance_when_nested_and_above_it_as_published():
    cohort, hidden = make_cohort(songs=200)
    views = {"v": table(hidden[:, :0], noise=2000)}
    evaluation = QUICK.model_copy(update={"top_x": (20, 50), "repeats": 2})
    nested = study(cohort, views, evaluation=evaluation)
    assert score(nested) < 0.32
    assert nested["top_x"]["mean"].max() < 0.36
    assert score(study(cohort, views, "published", evaluation=evaluation)) > 0.45


def test_knowing_the_artist_helps_only_as_published():
    random = np.random.default_rng(0)
    artists = np.arange(240) // 4
    cohort = replace(make_cohort(songs=240)[0], targets=artists % 4, groups=artists)
    views = {"v": table(random.normal(size=(60, 20))[artists])}
    assert score(study(cohort, views)) < 0.4 < 0.9 < score(study(cohort, views, "published"))


@pytest.mark.parametrize("validate", [True, False])
@pytest.mark.parametrize("model", ["svm", "logistic", "kernel"])
def test_test_songs_shape_nothing(model, validate):
    cohort, hidden = make_cohort("multi")
    cohort, frame = with_split(cohort, validate), table(hidden, noise=20)
    others = cohort.part("test", "")[1:]
    targets, changed = cohort.targets.copy(), frame.copy()
    targets[cohort.part("test", "")] ^= 1
    changed.iloc[others] *= 1000
    [one] = run(cohort, {"v": frame}, "split", model)
    [two] = run(replace(cohort, targets=targets), {"v": changed}, "split", model)
    pd.testing.assert_frame_equal(one["settings"], two["settings"])
    assert list(one["predictions"]["predicted"][:3]) == list(two["predictions"]["predicted"][:3])


def test_published_reports_its_best_x_and_stops_where_features_run_out():
    cohort, hidden = make_cohort()
    evaluation = Evaluation(folds=3, repeats=2, trials=5, top_x=range(1, 13))
    tables = study(cohort, {"v": table(hidden, noise=5)}, "published", evaluation=evaluation)
    assert list(tables["top_x"]["top_x"]) == list(range(1, 8))
    assert score(tables) == pytest.approx(tables["top_x"]["mean"].max())
    assert len(tables["predictions"]) == 2 * 150


@pytest.mark.parametrize("protocol", ["nested", "published"])
@pytest.mark.parametrize("model", LEARNERS)
def test_odd_columns_are_handled(model, protocol):
    cohort, hidden = make_cohort(songs=40)
    frame = table(hidden > 0, np.ones(40), np.full(40, np.nan), np.arange(40) == 3)
    frame.iloc[0] = np.nan
    assert score(study(cohort, {"v": frame}, protocol, model)) > 0.85
    assert score(study(cohort, {"v": frame[["f2", "f3"]]}, protocol, model)) < 0.3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", ["svm", "logistic", "kernel"])
def test_the_smallest_cohort_allowed_runs(model, kind):
    cohort, hidden = make_cohort(kind, songs=4)
    cohort = replace(cohort, groups=np.arange(4))
    if kind == "single":
        cohort = replace(cohort, classes=("a", "b"), targets=np.arange(4) % 2)
    evaluation = Evaluation(folds=2, repeats=1, trials=3)
    check_cohort(cohort, evaluation)
    tables = study(cohort, {"v": table(hidden)}, model=model, evaluation=evaluation)
    assert np.isfinite(tables["scores"]["mean"]).all()


def test_contributions_show_which_blocks_matter():
    cohort, hidden = make_cohort()
    frame = table(hidden, np.ones(150), noise=5)
    blocks = {
        "dimension": {"half": ["f0"], "constant": ["f2"], "noise": ["f3", "f4"]},
        "stem": {"everything": list(frame)},
    }
    found = contributions(cohort, frame, blocks, QUICK).set_index("block")
    assert found["full"].min() > 0.95
    assert found.loc["half", ["alone", "without"]].between(0.35, 0.65).all()
    assert found.loc["noise", "alone"] < 0.35 and found.loc["noise", "without"] > 0.95
    assert found.loc["constant", "alone"] == found.loc["everything", "without"] < 0.3


@pytest.mark.parametrize(
    ("change", "protocol", "message"),
    [
        ({"targets": np.minimum(np.arange(150), 3)}, "published", "'a' has 1"),
        ({"targets": np.zeros(150, int), "classes": ("a",)}, "nested", "one class"),
        ({"groups": np.zeros(150, int)}, "nested", "the songs form 1"),
        ({"split": ["train"] * 150}, "split", "needs test songs"),
        ({"split": ["test"] * 150}, "split", "no training songs"),
    ],
)
def test_hopeless_cohorts_are_refused(change, protocol, message):
    with pytest.raises(InputError, match=message):
        check_cohort(replace(make_cohort()[0], **change), Evaluation(protocols=[protocol]))


def test_the_authors_top_100_features_score_as_published(data):
    frame = pd.read_csv(data / "4qaed-features/top100_features.csv", index_col=0)
    labels = pd.read_csv(data / "4qaed/panda_dataset_taffc_annotations.csv", index_col=0)
    targets, classes = pd.factorize(labels["Quadrant"], sort=True)
    cohort = Cohort(list(labels.index), "single", tuple(classes), targets, np.arange(900), [])
    views = {"v": frame.select_dtypes("number").loc[labels.index]}
    tables = study(cohort, views, "published", evaluation=Evaluation(top_x=[100]))
    assert score(tables) == pytest.approx(0.755, abs=0.015)
    shuffled = replace(cohort, targets=np.random.default_rng(0).permutation(targets))
    assert score(study(shuffled, views)) == pytest.approx(0.25, abs=0.04)
