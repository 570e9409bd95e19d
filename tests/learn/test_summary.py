from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from cohorts import QUICK, make_cohort, run, table
from merflow.learn.metrics import all_metrics, best_threshold, guess, headline
from merflow.learn.significance import bootstrap_scores, bootstrap_test, holm, resampled_t_test
from merflow.learn.summary import COLUMNS, best_experiment, summarise

CLASSES = ("a", "b", "c")
SEEDS = st.integers(0, 1000)


@given(SEEDS)
def test_single_label_metrics_equal_scikit_learns(seed):
    true, given = np.random.default_rng(seed).choice(3, (2, 12), p=[0.6, 0.3, 0.1])
    ours = all_metrics("single", CLASSES, np.eye(3)[true], np.eye(3)[given])
    theirs = metrics.classification_report(true, given, output_dict=True, zero_division=0)
    assert ours["f1", "all"] == pytest.approx(theirs["weighted avg"]["f1-score"])
    assert ours["precision", "all"] == pytest.approx(theirs["weighted avg"]["precision"])
    assert ours["macro_f1", "all"] == pytest.approx(theirs["macro avg"]["f1-score"])
    assert ours["accuracy", "all"] == pytest.approx(theirs["accuracy"])
    assert ours["recall", CLASSES[true[0]]] == pytest.approx(theirs[str(true[0])]["recall"])


@given(SEEDS)
def test_multi_label_and_continuous_metrics_equal_scikit_learns(seed):
    true, given = np.random.default_rng(seed).normal(size=(2, 30, 3))
    ours = all_metrics("continuous", CLASSES, true, given)
    assert ours["r2", "all"] == pytest.approx(metrics.r2_score(true, given))
    assert ours["rmse", "all"] == pytest.approx(metrics.root_mean_squared_error(true, given))
    true, given = (true > 0) * 1.0, (given > 0.3) * 1.0
    ours = all_metrics("multi", CLASSES, true, given)
    for average in ("micro", "macro"):
        theirs = metrics.f1_score(true, given, average=average)
        assert ours[f"{average}_f1", "all"] == pytest.approx(theirs)
    assert ours["hamming_loss", "all"] == pytest.approx(metrics.hamming_loss(true, given))


@given(SEEDS)
def test_no_threshold_beats_the_best(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(2, size=(20, 3))
    scores = np.round(truth + random.normal(size=truth.shape))
    best = max(headline("multi", truth, scores >= level) for level in np.unique(scores))
    assert headline("multi", truth, scores >= best_threshold(truth, scores)) == best


def test_chance_guesses_the_commonest_labels_or_each_class_at_its_rate():
    labels = (np.arange(100)[:, None] < [80, 5, 50, 10]) * 1.0
    assert guess("multi", labels, 1).tolist() == [[1, 0, 1, 0]]
    truth = np.eye(2)[[0, 0, 0, 1]]
    assert headline("single", truth, guess("single", truth, 4)) == 0.75**2 + 0.25**2


def test_the_t_test_is_scipys_with_a_wider_variance():
    differences = np.random.default_rng(0).normal(0.02, 0.03, 30)
    plain, theirs = resampled_t_test(differences, 0), stats.ttest_1samp(differences, 0)
    assert (plain.p, plain.low, plain.high) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )
    corrected = 2 * stats.t.sf(theirs.statistic / np.sqrt(1 + 30 / 9), 29)
    assert resampled_t_test(differences, 1 / 9).p == pytest.approx(corrected)


def test_holm_on_a_worked_example():
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, 0.03, 0.005])), [0.03, 0.06, 0.06, 0.02])


def test_the_bootstrap_has_the_binomial_interval_and_widens_for_copies():
    truth = np.eye(2)[np.arange(400) % 2]
    given = np.where(np.arange(400)[:, None] < 320, truth, 1 - truth)
    for size in (1, 4):
        groups = np.arange(400) // size
        test = bootstrap_test(0.8, bootstrap_scores("single", truth, given, groups, 0), groups)
        assert test.high - test.low == pytest.approx(3.92 * (0.16 * size / 400) ** 0.5, rel=0.1)


@pytest.mark.parametrize("count", [3, 40])
def test_the_bootstrap_is_the_t_test_on_the_groups_however_few_or_clear(count):
    gains = np.random.default_rng(0).integers(2, 9, count)
    groups, truth = np.arange(count).repeat(10), np.eye(2)[np.zeros(10 * count, int)]
    # Every song gets one label, so micro F1 is the share of right answers: a mean over groups.
    given = np.eye(2)[(np.arange(10) >= gains[:, None]).ravel() * 1]
    resampled = bootstrap_scores("multi", truth, given, groups, 0)
    ours, theirs = bootstrap_test(gains.mean() / 10, resampled, groups), stats.ttest_1samp(gains, 0)
    assert np.log(ours.p) == pytest.approx(np.log(theirs.pvalue), rel=0.05)
    assert 10 * (ours.high - ours.low) == pytest.approx(np.ptp(theirs.confidence_interval()), 0.05)


def test_a_feature_that_is_in_two_views_is_ranked_once():
    cohort, hidden = make_cohort(songs=60)
    wide = table(hidden, noise=3)
    (alone,) = run(cohort, {"music": wide}, model="kernel")
    (both,) = run(cohort, {"music": wide, "harmony": wide[["f0", "f3"]]}, model="kernel")
    pd.testing.assert_frame_equal(both["ranking"], alone["ranking"])


@pytest.fixture(scope="module")
def tables():
    cohort, hidden = make_cohort()
    targets = cohort.targets.copy()
    targets[10] = 3 - targets[10]
    cohort = replace(cohort, targets=targets, split=["train"] * 100 + ["test"] * 50)
    evaluation = QUICK.model_copy(update={"repeats": 2})
    sets = {"half": table(hidden[:, 0]), "whole": table(hidden), "copy": table(hidden)}
    outcomes = {
        (name, "svm", protocol): run(cohort, {"v": frame}, protocol, evaluation=evaluation)
        for name, frame in sets.items()
        for protocol in ("published", "split", "nested")
    }
    return summarise(cohort, outcomes, evaluation)


def test_identical_sets_do_not_differ_and_a_better_one_does(tables):
    significance = tables["significance"]
    assert len(significance) == 3 * 6
    same = significance.query("set_a == 'whole' and set_b == 'copy'")
    assert (same[["p", "p_holm"]] == 1).all(axis=None) and (same["difference"] == 0).all()
    worse = significance.query("set_a == 'half' and set_b == 'whole'")
    assert (worse["high"] < 0).all() and (worse["p_holm"] < 0.01).all()
    assert significance["p_paired"].notna().equals(significance["protocol"] == "published")


def test_the_tables_agree_with_each_other(tables):
    assert {name: list(frame) for name, frame in tables.items()} == COLUMNS
    own = {
        name: tables[name].query("feature_set == 'half' and protocol == 'nested'")
        for name in ("predictions", "scores", "confusion")
    }
    f1 = [
        metrics.f1_score(fold["true"], fold["predicted"], average="weighted")
        for _, fold in own["predictions"].groupby(["repeat", "fold"])
    ]
    stated = own["scores"].set_index(["metric", "class"]).loc["f1", "all"]
    assert (stated["mean"], stated["sd"]) == pytest.approx((np.mean(f1), np.std(f1, ddof=1)))
    np.testing.assert_allclose(own["confusion"].groupby("true")["mean"].sum(), 1)
    assert len(own["predictions"].merge(tables["folds"])) == len(own["predictions"]) == 300


def test_the_mislabelled_song_is_the_misjudged_one(tables):
    assert tables["misjudged"][["song", "share_wrong"]].to_numpy().tolist() == [["010", 1.0]]


def test_the_best_experiment_is_by_the_honest_protocol():
    rows = [("a", "svm", "published", 0.9), ("b", "svm", "nested", 0.2)]
    rows += [("a", "svm", "nested", 0.1), ("chance", "chance", "nested", 0.25)]
    scores = pd.DataFrame(rows, columns=["feature_set", "model", "protocol", "mean"])
    assert best_experiment(scores.assign(metric="f1", **{"class": "all"})) == ("b", "svm", "nested")


def test_a_fold_without_a_class_says_nothing_of_its_recall():
    scores = all_metrics("single", CLASSES, np.eye(3)[[0, 1, 1]], np.eye(3)[[0, 1, 2]])
    assert (scores["recall", "b"], scores["precision", "c"]) == (0.5, 0)
    assert ("recall", "c") not in scores


def test_a_label_named_all_is_not_taken_for_the_overall_score():
    scores = all_metrics("multi", ("all", "b"), np.ones((2, 2)), np.array([[1.0, 0], [1, 0]]))
    assert (scores["recall", "all"], scores["recall", "all (class)"]) == (0.5, 1)
    assert ("f1", "all") not in scores
