from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_samples, silhouette_score

from merflow.clusters.methods import Candidate, Space, candidates, tidy
from merflow.clusters.scores import Silhouette, agreement, best_overlaps, dispersion
from merflow.clusters.settings import Clusters


def partition(points, method, **parameters):
    space = Space(points, Clusters(reducer="umap"), 0)
    return space.partition(Candidate(method, tuple(parameters.items())))


def test_the_grids_have_the_sizes_of_the_thesis():
    tried = Counter(each.method for each in candidates(Clusters(counts=[2, 4, 8]), 1000))
    assert tried == {"kmeans": 3, "dbscan": 9, "hdbscan": 36, "spectral": 18}


@pytest.mark.parametrize("assign", ["cluster_qr", "kmeans"])
def test_spectral_clustering_agrees_with_scikit_learn(assign):
    points = make_blobs(400, 4, centers=4, cluster_std=3.5, random_state=1)[0]
    options = {"n_clusters": 4, "n_neighbors": 20, "assign_labels": assign}
    theirs = SpectralClustering(affinity="nearest_neighbors", random_state=0, **options)
    ours = partition(points, "spectral", **options)
    assert adjusted_rand_score(theirs.fit_predict(points), ours) > 0.97


def test_spectral_clustering_parts_two_rings():
    points, ring = make_circles(300, noise=0.03, factor=0.4, random_state=0)
    found = partition(points, "spectral", n_clusters=2, n_neighbors=10, assign_labels="cluster_qr")
    assert adjusted_rand_score(ring, found) == 1


@pytest.mark.parametrize(("epsilon", "truth"), [(0, [0, 1, 2]), (0.3, [0, 1, 2]), (0.9, [0, 0, 1])])
def test_hdbscan_joins_clusters_that_lie_within_epsilon(epsilon, truth):
    centres = [[0, 0], [0.8, 0], [5, 0]]
    points, blob = make_blobs(240, centers=centres, cluster_std=0.05, random_state=0)
    found = partition(
        points, "hdbscan", min_cluster_size=50, min_samples=5, cluster_selection_epsilon=epsilon
    )
    assert adjusted_rand_score(np.array(truth)[blob], found) == 1


def test_clusters_are_numbered_by_size_and_tiny_ones_are_outliers():
    labels = np.repeat([-1, 0, 1, 2], [500, 9, 191, 300])
    assert (tidy(labels, Clusters()) == np.repeat([0, 0, 2, 1], [500, 9, 191, 300])).all()
    assert not tidy(np.repeat([0, 1], [100, 4]), Clusters()).any()


@given(st.integers(0, 1000), st.integers(2, 12))
def test_the_silhouette_is_scikit_learns(seed, count):
    random = np.random.default_rng(seed)
    points, labels = random.normal(size=(30, 3)), random.integers(1, count + 1, 30)
    assert Silhouette(points)(labels) == pytest.approx(silhouette_score(points, labels))


def test_songs_in_no_cluster_count_against_the_silhouette():
    points, blob = make_blobs(90, random_state=0)
    kept = silhouette_samples(points[blob > 0], blob[blob > 0])
    assert Silhouette(points)(blob) == pytest.approx(kept.mean() * 2 / 3)


def test_a_sampled_silhouette_is_near_the_whole_one():
    points, blob = make_blobs(3500, shuffle=False, random_state=0)
    assert Silhouette(points)(blob + 1) == pytest.approx(silhouette_score(points, blob), abs=0.02)


def test_dispersion_of_two_pairs_ignores_a_song_in_no_cluster():
    points = np.array([[0.0], [2], [10], [12], [99]])
    scores = dispersion(points, np.array([1, 1, 2, 2, 0]))
    assert scores == pytest.approx({"calinski_harabasz": 50, "davies_bouldin": 0.2})


def test_finding_nothing_twice_is_no_agreement():
    assert agreement(np.zeros(9, int), np.zeros(9, int)) == 0


def test_a_cluster_that_is_halved_overlaps_by_a_half():
    whole, halved = np.array([1, 1, 1, 1, 2, 2, 3]), np.array([2, 2, 3, 3, 1, 1, 0])
    assert best_overlaps(whole, halved, 3).tolist() == [0.5, 1, 0]
