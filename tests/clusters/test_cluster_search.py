import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from merflow.clusters import settings as cluster_settings
from merflow.clusters.reduction import reduce
from merflow.clusters.search import find_clusters
from merflow.clusters.settings import Clusters, check_clusters
from merflow.clusters.stability import cloud, shuffled
from merflow.errors import InputError
from merflow.learn.scaling import Scaler
from planted_clusters import noise, planted


def quick(**settings):
    return Clusters(**{"methods": ["kmeans"], "resamples": 6} | settings)


def chosen(found):
    (row,) = found.candidates.query("chosen == 1").itertuples()
    return row


def test_the_defaults_recover_planted_clusters_largest_first():
    features, truth = planted()
    found = find_clusters(features, Clusters())
    assert np.mean(found.partition == truth) > 0.98
    assert chosen(found).verdict == "distinct"
    assert found.recurrence.min() > 0.9


@pytest.mark.parametrize("method", ["spectral", "dbscan", "hdbscan"])
def test_each_method_recovers_planted_clusters(method):
    features, truth = planted((110, 100, 90), width=40)
    found = find_clusters(features, quick(methods=[method], dimensions=3, counts=[2, 3, 4]))
    assert adjusted_rand_score(truth, found.partition) > 0.9


def test_pure_noise_has_no_clusters():
    found = find_clusters(noise(), Clusters())
    assert not found.partition.any()
    assert set(found.candidates["verdict"]) - {""} == {"unstable"}


def test_a_uniform_square_has_no_clusters_though_its_quarters_always_come_back():
    square = pd.DataFrame(np.random.default_rng(0).random((400, 2)), columns=["x", "y"])
    found = find_clusters(square, quick())
    assert found.candidates["stability"].max() > 0.85
    assert not found.partition.any()


def test_one_long_cloud_is_stable_but_not_distinct():
    random = np.random.default_rng(0)
    line = pd.DataFrame(random.normal(size=(300, 1)) + random.normal(size=(300, 30)))
    found = find_clusters(line.add_prefix("f"), quick())
    assert chosen(found).verdict == "stable"


def test_a_number_that_is_asked_for_is_given_even_in_noise_and_called_unstable():
    found = find_clusters(noise(), quick(counts=[7]))
    assert set(found.partition) == set(range(1, 8))
    assert chosen(found).verdict == "unstable"


def test_a_method_that_has_no_room_finds_no_clusters():
    assert not find_clusters(noise(songs=30), quick(methods=["hdbscan"])).partition.any()


@pytest.mark.parametrize("method", ["kmeans", "spectral"])
def test_songs_beyond_the_sample_get_their_cluster(method):
    features, truth = planted((900, 700, 400), width=30)
    found = find_clusters(features, quick(methods=[method], sample=150, counts=[2, 3]))
    assert np.mean(found.partition == truth) > 0.98


def test_empty_songs_are_in_no_cluster_and_dead_columns_do_no_harm():
    features, truth = planted()
    features = features.assign(constant=1.0, null=np.nan, flag=np.arange(len(truth)) % 2)
    features.iloc[:12] = np.nan
    features.iloc[20, 40] = np.inf
    found = find_clusters(features, quick(counts=[4]))
    assert not found.partition[:12].any() and np.isnan(found.points[:12]).all()
    assert adjusted_rand_score(truth[12:], found.partition[12:]) > 0.9


def test_copies_of_three_songs_are_three_clusters():
    copies = pd.DataFrame(np.repeat(np.eye(3), 40, axis=0), columns=["a", "b", "c"])
    found = find_clusters(copies, Clusters(resamples=6))
    assert adjusted_rand_score(np.arange(120) // 40, found.partition) == 1


def test_the_same_seed_gives_the_same_result():
    settings = quick(methods=["kmeans", "spectral"], counts=[3])
    one, other = (find_clusters(noise(60, 20), settings) for _ in range(2))
    assert (one.partition == other.partition).all()
    pd.testing.assert_frame_equal(one.candidates, other.candidates, check_exact=True)


@pytest.mark.parametrize("songs", [400, 401])
def test_the_cloud_keeps_the_covariance_and_closes_the_gaps(songs):
    two = make_blobs(songs, centers=[[-9, 0], [9, 3]], random_state=0)[0]
    mixed = cloud(two, np.random.default_rng(0))
    assert np.cov(mixed.T) == pytest.approx(np.cov(two.T))
    assert not np.any(np.abs(two[:, 0]) < 4.5)
    # A normal distribution has 38% within half a standard deviation.
    assert np.mean(np.abs(mixed[:, 0]) < 4.5) == pytest.approx(0.38, abs=0.06)


def test_shuffling_keeps_each_feature_and_parts_them():
    twins = np.tile(np.arange(500.0)[:, None], 2)
    mixed = shuffled(twins, np.random.default_rng(0))
    assert (np.sort(mixed, axis=0) == twins).all()
    assert abs(np.corrcoef(mixed.T)[0, 1]) < 0.15


@pytest.mark.parametrize(("variance", "components"), [(0.3, 2), (0.85, 3), (0.95, 4)])
def test_pca_keeps_a_share_of_the_variance(variance, components):
    values = np.random.default_rng(0).normal(size=(5000, 4)) * np.sqrt([0.4, 0.3, 0.2, 0.1])
    assert reduce(values, Clusters(variance=variance), 0).shape[1] == components


def test_the_autoencoder_keeps_planted_clusters_apart():
    features, truth = planted(width=40)
    scaled = Scaler.fit(features).transform(features)
    code = reduce(scaled, Clusters(reducer="autoencoder", epochs=60), 0)
    centres = np.array([code[truth == n].mean(axis=0) for n in range(1, 5)])
    nearest = np.linalg.norm(code[:, None] - centres, axis=2).argmin(axis=1) + 1
    assert code.shape == (len(truth), 2)
    assert np.mean(nearest == truth) > 0.95


@pytest.mark.skipif("not config.getoption('keyword')", reason="compiles for long: run with -k umap")
def test_umap_recovers_planted_clusters_and_finds_none_in_noise():
    pytest.importorskip("umap")
    features, truth = planted()
    settings = Clusters(reducer="umap", umap={"neighbours": 20}, resamples=6)
    assert adjusted_rand_score(truth, find_clusters(features, settings).partition) > 0.9
    assert not find_clusters(noise(), settings).partition.any()


@pytest.mark.parametrize(
    ("features", "settings", "message"),
    [
        (noise(songs=19), {}, "needs 20 songs"),
        (noise(songs=30), {"counts": [7]}, "too few for 7 clusters"),
        (noise().iloc[:, :1].assign(constant=1.0), {}, "two features that vary"),
    ],
)
def test_what_cannot_be_clustered_is_refused(features, settings, message):
    with pytest.raises(InputError, match=message):
        find_clusters(features, Clusters(**settings))


def test_a_missing_extra_is_named_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(cluster_settings, "find_spec", lambda _: None)
    check_clusters(Clusters(), 100)
    assert not Clusters().uses_xgboost
    for asked in ({"reducer": "umap"}, {"xgboost": True}):
        with pytest.raises(InputError, match="`clusters` extra"):
            check_clusters(Clusters(**asked), 100)


def test_a_share_of_variance_is_refused_for_other_reducers():
    with pytest.raises(ValidationError, match="is for `pca`"):
        Clusters(reducer="umap", variance=0.75)
