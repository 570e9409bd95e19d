import numpy as np
import pandas as pd
import pytest
import skrebate
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import check_estimator

from cohorts import QUICK, make_cohort, table
from merflow.learn.correlation import correlated_pairs, drop_correlated
from merflow.learn.reduction import SKREBATE_RANKERS, Reduction
from merflow.learn.relieff import manhattan
from merflow.learn.scaling import Scaler, quantiles
from merflow.learn.transformer import ReliefF


@given(st.integers(1, 140), st.sampled_from([1, 63, 65, 1100]))
def test_distances_equal_scipys(rows, columns):
    values = np.random.default_rng(rows).normal(size=(rows, columns)).astype(np.float32)
    np.testing.assert_allclose(manhattan(values), cdist(values, values, "cityblock"), rtol=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
def test_weights_equal_skrebates(classes):
    targets = np.arange(100) % classes
    values = np.random.default_rng(0).normal(size=(100, 12)) + np.outer(targets, np.arange(12) / 8)
    theirs = skrebate.ReliefF(n_neighbors=7).fit(values, targets).feature_importances_
    ours = ReliefF(n_neighbors=7).fit(values, targets).feature_importances_
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("kind", ["single", "multi", "continuous"])
def test_the_deciding_features_rank_first(kind):
    cohort, hidden = make_cohort(kind)
    fitted = ReliefF(2).fit(table(hidden, noise=20), cohort.targets)
    assert list(fitted.get_feature_names_out()) == ["f0", "f1"]


def test_features_that_only_matter_together_are_found():
    _, hidden = make_cohort()
    fitted = ReliefF().fit(table(hidden, noise=10), hidden.prod(axis=1) > 0)
    assert set(fitted.top_features_[:2]) == {0, 1}


def test_a_column_with_few_values_is_weighed_like_any_other():
    cohort, hidden = make_cohort()
    counts = np.round(hidden)
    jittered = counts + np.random.default_rng(2).normal(size=counts.shape) * 1e-5
    few, many = (ReliefF().fit(table(x, noise=3), cohort.targets) for x in (counts, jittered))
    np.testing.assert_allclose(few.feature_importances_, many.feature_importances_, atol=1e-3)


def test_scikit_learns_estimator_checks_pass():
    results = check_estimator(ReliefF(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("ranker", SKREBATE_RANKERS)
def test_skrebates_rankers_can_be_chosen(ranker):
    _, hidden = make_cohort(songs=40)
    values = table(hidden, noise=2).to_numpy(np.float32)
    targets = (hidden.prod(axis=1) > 0).astype(int)
    reduction = Reduction(values, targets, QUICK.model_copy(update={"ranker": ranker}))
    theirs = getattr(skrebate, SKREBATE_RANKERS[ranker])().fit(values.astype(float), targets)
    np.testing.assert_allclose(reduction.weigh(np.arange(40)), theirs.feature_importances_)


def test_correlation_sets_outliers_aside():
    a, b, c = np.random.default_rng(0).normal(size=(3, 200))
    spoiled = -a
    spoiled[:3] = 50
    b[7] = c[7] = 1000
    rare = (np.arange(200) < 5) * 1.0
    assert abs(np.corrcoef(a, spoiled)[0, 1]) < 0.5 and np.corrcoef(b, c)[0, 1] > 0.99
    partners = correlated_pairs(np.column_stack([a, spoiled, b, c, rare, rare]), 0.9)
    assert [list(found) for found in partners] == [[1], [0], [], [], [5], [4]]


def test_correlated_pairs_equal_pandas_on_heavy_tails():
    random = np.random.default_rng(0)
    values = random.standard_t(2, (300, 30)).repeat(20, axis=1)
    frame = pd.DataFrame(values + 0.27 * random.standard_t(3, values.shape))
    low, high = frame.quantile(0.25), frame.quantile(0.75)
    usual = frame.where(frame.ge(low - 1.5 * (high - low)) & frame.le(high + 1.5 * (high - low)))
    expected = usual.corr().abs().to_numpy() - np.eye(600)
    found = np.zeros((600, 600), bool)
    for column, partners in enumerate(correlated_pairs(frame.to_numpy(), 0.9)):
        found[column, partners] = True
    assert found.sum() > 1000
    assert found[expected > 0.9001].all() and not found[expected < 0.8999].any()


def test_a_dropped_feature_drops_no_other():
    chain = [np.array([1]), np.array([0, 2]), np.array([1])]
    assert list(drop_correlated(np.array([0, 1, 2]), chain)) == [0, 2]
    assert list(drop_correlated(np.array([1, 0, 2]), chain)) == [1]


@pytest.mark.parametrize("kind", ["single", "continuous"])
def test_some_rows_of_a_table_weigh_as_they_do_alone(kind):
    cohort, hidden = make_cohort(kind, songs=300)
    values, rows = table(hidden, noise=5).to_numpy(np.float32), np.arange(1, 300, 2)
    alone = Reduction(values[rows], cohort.targets[rows], QUICK).weigh(np.arange(150))
    np.testing.assert_allclose(Reduction(values, cohort.targets, QUICK).weigh(rows), alone, 1e-5)


def test_a_ranking_ignores_the_labels_of_other_rows():
    cohort, hidden = make_cohort()
    values = table(hidden, hidden * 2, noise=20).to_numpy(np.float32)
    changed = np.concatenate([cohort.targets[:100], cohort.targets[:50]])
    one, other = (
        Reduction(values, y, QUICK).rank(np.arange(100)) for y in (cohort.targets, changed)
    )
    assert len(one.columns) == 22
    np.testing.assert_array_equal(one.weights, other.weights)


def test_scaling_drops_constants_and_fills_nulls_with_the_training_median():
    frame = pd.DataFrame(
        {
            "constant": 0.1,
            "null": np.nan,
            "lonely": [1.0, *[np.nan] * 4],
            "binary": [0, 0, 0, 0, 1],
            "wild": [1, 2, 3, np.inf, 1e200],
        }
    )
    scaler = Scaler.fit(frame)
    assert scaler.columns == ["binary", "wild"]
    scaled = scaler.transform(pd.DataFrame({"wild": [None, 2.5, -1e300], "binary": 0}))
    assert np.isfinite(scaled).all() and scaled[0, 1] == scaled[1, 1]


def test_one_huge_value_does_not_flatten_the_rest():
    frame = table(np.append(np.random.default_rng(0).normal(size=500), 1e6))
    assert Scaler.fit(frame).transform(frame)[:500].std() > 0.5


def test_quantiles_equal_numpys():
    values = np.random.default_rng(0).normal(size=(31, 8))
    values[values > 1] = np.nan
    levels = (0, 0.25, 0.5, 1)
    np.testing.assert_allclose(quantiles(values, levels), np.nanquantile(values, levels, axis=0))
