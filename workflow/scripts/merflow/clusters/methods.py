"""The clustering methods and their grids (Quaranta, 6.1.2).

A partition is an integer a song: 1 for the largest cluster, 2 for the next, and `NONE`.
"""

import warnings
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import DBSCAN, HDBSCAN, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from merflow.clusters import spectral
from merflow.clusters.placer import NONE
from merflow.clusters.settings import FEWEST_IN_CLUSTER, USUAL_COUNTS, Clusters
from merflow.learn.study import Array, Rows

STARTS = 5
VOTERS = 5
# The thesis's radii are lengths on a UMAP map. Elsewhere its middle radius is taken to reach its
# middle number of neighbours.
MIDDLE_RADIUS, MIDDLE_NEIGHBOURS = 0.6, 10


class Candidate(NamedTuple):
    """A method with its parameters, under scikit-learn's names."""

    method: str
    parameters: tuple[tuple[str, Any], ...]

    @property
    def text(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.parameters)


def kmeans(count: int) -> Candidate:
    return Candidate("kmeans", (("n_clusters", count),))


def candidates(settings: Clusters, songs: int) -> list[Candidate]:
    """Every point of the chosen methods' grids that so many songs leave room for."""
    grid = settings.grid
    counts = [n for n in settings.counts or USUAL_COUNTS if n * FEWEST_IN_CLUSTER <= songs]
    near = [n for n in grid.neighbours if 2 * n <= songs]
    grids: dict[str, dict[str, Any]] = {
        "kmeans": {"n_clusters": counts},
        "spectral": {
            "n_clusters": counts,
            "n_neighbors": near,
            "assign_labels": grid.assign_labels,
        },
        "hdbscan": {
            "min_cluster_size": [size for size in grid.min_cluster_size if 2 * size <= songs],
            "min_samples": near,
            "cluster_selection_epsilon": grid.cluster_selection_epsilon,
        },
        "dbscan": {"eps": grid.eps, "min_samples": near},
    }
    found = (
        Candidate(method, tuple(zip(grids[method], values, strict=True)))
        for method in settings.methods
        for values in product(*grids[method].values())
    )
    return list(dict.fromkeys(found))


class Space:
    """Songs in few dimensions, and what all candidates that cluster them can share."""

    def __init__(self, points: Array, settings: Clusters, seed: int) -> None:
        self.points, self._settings, self._seed = points, settings, seed
        self._vectors: dict[int, Array] = {}
        self._trees: dict[tuple[int, int], HDBSCAN] = {}

    def partition(self, candidate: Candidate) -> Rows:
        return tidy(self._labels(candidate.method, dict(candidate.parameters)), self._settings)

    def _labels(self, method: str, given: dict[str, Any]) -> Array:
        if method == "kmeans":
            return _kmeans(self.points, given["n_clusters"], n_init=STARTS, random_state=self._seed)
        if method == "spectral":
            return self._spectral(**given)
        if method == "dbscan":
            return np.asarray(DBSCAN(**given).fit_predict(self._in_map_units))
        return self._hdbscan(**given)

    def _hdbscan(
        self, min_cluster_size: int, min_samples: int, cluster_selection_epsilon: float
    ) -> Array:
        """Clusters that touch within epsilon are joined here, so one tree serves every epsilon.

        scikit-learn 1.9's own `cluster_selection_epsilon` also raises TypeError under NumPy 2.4.
        """
        key = min_cluster_size, min_samples
        if key not in self._trees:
            self._trees[key] = HDBSCAN(*key, copy=True).fit(self._in_map_units)
        labels: Array = self._trees[key].labels_.copy()
        if cluster_selection_epsilon:
            piece = self._trees[key].dbscan_clustering(cluster_selection_epsilon, min_cluster_size)
            for number in range(piece.max() + 1):
                inside = piece == number
                if len(touching := np.setdiff1d(labels[inside], -1)) > 1:
                    labels[inside | np.isin(labels, touching)] = touching[0]
        return labels

    def _spectral(self, n_clusters: int, n_neighbors: int, assign_labels: str) -> Array:
        if n_neighbors not in self._vectors:
            most = min(max(self._settings.counts or USUAL_COUNTS), len(self.points) // 2)
            self._vectors[n_neighbors] = spectral.eigenvectors(
                self.points, n_neighbors, most, self._seed
            )
        vectors = self._vectors[n_neighbors][:, :n_clusters]
        if assign_labels == "cluster_qr":
            return spectral.cluster_qr(vectors)
        return _kmeans(vectors, n_clusters, n_init=STARTS, random_state=self._seed)

    @cached_property
    def _in_map_units(self) -> Array:
        if self._settings.reducer == "umap":
            return self.points
        reach = NearestNeighbors(n_neighbors=MIDDLE_NEIGHBOURS).fit(self.points).kneighbors()[0]
        return self.points * MIDDLE_RADIUS / (float(np.median(reach[:, -1])) or 1)


def tidy(labels: Array, settings: Clusters) -> Rows:
    """The partition for labels in which -1 is noise. One cluster alone is no cluster."""
    sizes = np.bincount(labels + 1)
    sizes[0] = 0
    large = sizes >= max(FEWEST_IN_CLUSTER, settings.smallest * len(labels))
    kept = np.argsort(-sizes, kind="stable")[: large.sum()]
    number = np.full(len(sizes), NONE)
    if len(kept) > 1:
        number[kept] = np.arange(1, len(kept) + 1)
    return np.asarray(number[labels + 1])


def extend(points: Array, sample: Rows, partition: Rows, method: str, settings: Clusters) -> Rows:
    """From the partition of a sample to that of all songs."""
    if len(sample) == len(points):
        return partition[np.argsort(sample)]
    if method == "kmeans" and NONE not in partition:
        centres = [points[sample[partition == n]].mean(axis=0) for n in np.unique(partition)]
        return tidy(_kmeans(points, len(centres), init=np.array(centres), n_init=1), settings)
    voted = KNeighborsClassifier(VOTERS).fit(points[sample], partition).predict(points)
    voted[sample] = partition
    return tidy(voted - 1, settings)


def _kmeans(points: Array, count: int, **options: Any) -> Array:
    with warnings.catch_warnings():
        # Fewer distinct points than clusters simply give fewer clusters.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return np.asarray(KMeans(count, **options).fit_predict(points))
