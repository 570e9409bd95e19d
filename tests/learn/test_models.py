import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR

from cohorts import QUICK, make_cohort, score, study, table
from merflow.errors import InputError
from merflow.learn import boosting
from merflow.learn.final import fit_final
from merflow.learn.fitted import restore
from merflow.learn.links import link
from merflow.learn.logistic import fit_linear
from merflow.learn.models import LEARNERS
from merflow.learn.predictors import Expansion, Kernel, Products
from merflow.learn.ridge import fit_ridge
from merflow.learn.scaling import Scaler
from merflow.learn.settings import LEARNER_OF, MODELS
from merflow.learn.study import Cohort
from merflow.learn.svm import fit_svm

TRAIN = np.arange(100)


def noisy(kind, songs=150, seed=0):
    cohort, hidden = make_cohort(kind, songs, seed)
    blur = np.random.default_rng(seed + 5).normal(size=hidden.shape)
    return cohort, table(hidden + blur, noise=6, seed=seed + 9).astype(np.float32)


@pytest.mark.parametrize("cost", [0.001, 0.3, 5])
@pytest.mark.parametrize("name", ["linear", "rbf", "poly", "sigmoid"])
def test_decisions_equal_libsvms(name, cost):
    cohort, frame = noisy("single")
    values, gamma = frame.to_numpy(), 0.01 if name == "sigmoid" else 0.1
    kernel = Kernel(name, gamma, 3)
    matrix = kernel.matrix(Products.between(values, values))
    coefficients, bias = fit_svm(matrix, TRAIN, "single", cohort.truth, cost, patience=20)
    peer = SVC(C=cost, kernel=name, gamma=gamma, decision_function_shape="ovo")
    theirs = peer.fit(values[TRAIN], cohort.targets[TRAIN]).decision_function(values)
    np.testing.assert_allclose(matrix @ coefficients + bias, theirs, atol=0.02)
    scores = Expansion(kernel, 8, coefficients, bias, 4).scores(matrix)
    clear = scores.max(axis=1) > 0.02
    assert clear.mean() > 0.7
    np.testing.assert_array_equal(scores.argmax(axis=1)[clear], peer.predict(values)[clear])


@pytest.mark.parametrize("kind", ["multi", "continuous"])
def test_labels_and_regression_equal_libsvms_with_repeated_rows(kind):
    cohort, frame = noisy(kind)
    values, truth, rows = frame.to_numpy(), cohort.truth[:, :1], np.append(TRAIN, TRAIN[:30])
    matrix = Kernel("rbf", 0.1).matrix(Products.between(values, values))
    coefficients, bias = fit_svm(matrix, rows, kind, truth, 2.0)
    peer = (SVC if kind == "multi" else SVR)(C=2, gamma=0.1).fit(values[rows], truth[rows, 0])
    theirs = (peer.decision_function if kind == "multi" else peer.predict)(values)
    np.testing.assert_allclose((matrix @ coefficients + bias)[:, 0], theirs, atol=0.01)


@pytest.mark.parametrize("scale", [1, 1e4])
def test_a_hopeless_polynomial_fit_fails(scale):
    values = np.random.default_rng(0).normal(scale=scale, size=(300, 2)).astype(np.float32)
    matrix = Kernel("poly", 100, 5).matrix(Products.between(values, values))
    assert fit_svm(matrix, np.arange(300), "single", np.eye(2)[np.arange(300) % 2], 100.0) is None


def test_logistic_regression_equals_scikit_learns():
    cohort, frame = noisy("single")
    values = frame.to_numpy()
    weights, bias = fit_linear(values, "single", cohort.truth, 0.3)
    theirs = LogisticRegression(C=0.3).fit(values, cohort.targets).predict_proba(values)
    np.testing.assert_allclose(link("single", values @ weights + bias), theirs, atol=0.005)


def test_kernel_ridge_with_a_linear_kernel_is_ridge_regression():
    cohort, frame = noisy("continuous")
    values, rows = frame.to_numpy(float), np.append(TRAIN, TRAIN[:30])
    coefficients, bias = fit_ridge(values @ values.T, rows, cohort.truth, 3.0)
    theirs = Ridge(3.0).fit(values[rows], cohort.truth[rows]).predict(values)
    np.testing.assert_allclose(values @ values.T @ coefficients + bias, theirs, atol=0.01)


@pytest.mark.parametrize("kind", ["multi", "continuous"])
def test_boosted_trees_equal_scikit_learns(kind, monkeypatch):
    """With few values to a column, both make the same bins."""
    monkeypatch.setattr(boosting, "FEATURE_SHARE", 1)
    cohort, frame = noisy(kind, songs=600)
    frame = frame.rank(pct=True).mul(8).round()
    scaler = Scaler.fit(frame)
    values = scaler.transform(frame)
    ours = boosting.fit_trees(scaler, values, kind, cohort.truth, 15, seed=3).scores(frame)
    options = {"max_iter": 15, "max_depth": 3, "min_samples_leaf": 10, "l2_regularization": 1}
    if kind == "multi":
        theirs = HistGradientBoostingClassifier(**options).fit(values, cohort.truth[:, 1])
        expected = theirs.decision_function(values)
    else:
        theirs = HistGradientBoostingRegressor(**options).fit(values, cohort.truth[:, 1])
        expected = theirs.predict(values)
    # Labels make exact ties between splits, which rounding decides.
    np.testing.assert_allclose(ours[:, 1], expected, atol=0.01 if kind == "multi" else 1e-5)


@pytest.mark.parametrize("rare", [-1, 0.5, 2])
def test_boosting_splits_off_a_rare_value_beside_common_ones(rare):
    level = np.repeat([rare, 0, 1], [20, 440, 440])
    frame, truth = table(level[:, None]), (level == rare)[:, None] * 1.0
    scaler = Scaler.fit(frame)
    trees = boosting.fit_trees(scaler, scaler.transform(frame), "multi", truth, 100, seed=0)
    np.testing.assert_allclose(link("multi", trees.scores(frame)), truth, atol=0.1)


def test_every_model_name_has_a_learner():
    assert {*LEARNERS, *LEARNER_OF} == set(MODELS)


@pytest.mark.parametrize("kind", ["single", "multi", "continuous"])
@pytest.mark.parametrize("model", LEARNERS)
def test_a_restored_model_predicts_new_songs(model, kind, tmp_path):
    (cohort, hidden), (new, new_hidden) = make_cohort(kind), make_cohort(kind, seed=7)
    fitted = fit_final(cohort, {"v": table(hidden, noise=8)}, model=model, evaluation=QUICK)
    description, arrays = fitted.state()
    np.savez(tmp_path / "arrays.npz", allow_pickle=False, **arrays)
    restored = restore(json.loads(json.dumps(description)), dict(np.load(tmp_path / "arrays.npz")))
    views = {"v": table(new_hidden, noise=8, seed=8)[restored.columns["v"][::-1]]}
    predicted = restored.predict(views)
    np.testing.assert_allclose(predicted, fitted.predict(views), rtol=1e-5)
    error = ((restored.decide(predicted) - new.truth) ** 2).mean(axis=0) / new.truth.var(axis=0)
    assert error.mean() < 0.25


def test_a_state_can_name_no_other_type():
    with pytest.raises(InputError, match="damaged"):
        restore({"type": "Path", "fields": {}}, {})


def test_predicting_imports_only_numpy():
    heavy = "{'optuna', 'sklearn', 'numba', 'scipy'}"
    code = f"import sys, merflow.learn.fitted; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("model", ["svm", "logistic", "kernel"])
def test_probabilities_are_calibrated(model):
    (cohort, frame), (new, new_frame) = noisy("single", 500), noisy("single", 2000, seed=1)
    predicted = fit_final(cohort, {"v": frame}, model=model, evaluation=QUICK).predict(
        {"v": new_frame}
    )
    confidence, right = predicted.max(axis=1), predicted.argmax(axis=1) == new.targets
    bins = np.array_split(np.argsort(confidence), 5)
    assert np.mean([abs(confidence[rows].mean() - right[rows].mean()) for rows in bins]) < 0.07


@pytest.mark.parametrize("model", ["svm", "kernel"])
def test_a_wide_useless_view_does_not_drown_a_good_one(model):
    cohort, hidden = make_cohort()
    views = {"good": table(hidden), "wide": table(hidden[:, :0], noise=1000)}
    tables = study(cohort, views, model=model, dense=["wide"])
    shares = tables["settings"].query("parameter == 'good.share'")["value"].astype(float)
    assert score(tables) > 0.95 and shares.min() > 0.75


def test_views_that_each_know_half_are_combined_even_if_songs_lack_one():
    cohort, hidden = make_cohort(songs=240)
    views = {"audio": table(hidden[:, 0], noise=2), "lyrics": table(hidden[:, 1], noise=2, seed=2)}
    views["lyrics"].iloc[::4] = np.nan
    views["absent"] = table(hidden) * np.nan
    predictions = study(cohort, views, model="kernel", dense=["lyrics"])["predictions"]
    lacking = predictions["song"].astype(int) % 4 == 0
    true, given = (predictions[name].map("abcd".index) for name in ("true", "predicted"))
    assert (true == given)[~lacking].mean() > 0.9
    assert (true % 2 == given % 2)[lacking].mean() > 0.9


def test_up_sampling_finds_more_of_a_rare_class():
    random = np.random.default_rng(0)
    targets = (np.arange(400) % 10 == 0).astype(int)
    cohort = Cohort(
        [*map(str, range(400))], "single", ("common", "rare"), targets, np.arange(400), []
    )
    views = {"v": table(random.normal(size=(400, 2)) + 0.7 * targets[:, None])}
    recall = {}
    for sampling in ("none", "up", "down"):
        evaluation = QUICK.model_copy(update={"sampling": sampling})
        scores = study(cohort, views, model="logistic", evaluation=evaluation)["scores"]
        recall[sampling] = scores.query("metric == 'recall' and `class` == 'rare'")["mean"].iloc[0]
    assert min(recall["up"], recall["down"]) > recall["none"] + 0.3
