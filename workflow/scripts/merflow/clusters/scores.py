"""How good a partition looks from within, and how far two partitions agree."""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, davies_bouldin_score

from merflow.clusters.placer import NONE
from merflow.learn.study import Array, Rows

# A mean over this many songs is good to about 0.005, and their distances take 18 MB.
SILHOUETTE_SONGS = 1500


class Silhouette:
    """The mean silhouette of any partition of some points, on evenly spaced ones of them."""

    def __init__(self, points: Array) -> None:
        count = min(len(points), SILHOUETTE_SONGS)
        self._rows = np.arange(count) * len(points) // count
        self._distances = squareform(pdist(points[self._rows]))

    def __call__(self, partition: Rows) -> float:
        """Songs in no cluster count as 0, so that a method gains nothing by leaving them out."""
        partition = partition[self._rows]
        member = partition[:, None] == np.setdiff1d(partition, NONE)
        if member.shape[1] < 2:
            return 0.0
        sizes = member.sum(axis=0)
        counted = member @ (sizes > 1)
        totals, member = (self._distances @ member.astype(float))[counted], member[counted]
        own = totals[member] / (member @ sizes - 1)
        other = np.where(member, np.inf, totals / sizes).min(axis=1)
        larger = np.maximum(np.maximum(own, other), np.finfo(float).tiny)
        return float(((other - own) / larger).sum() / len(partition))


def dispersion(points: Array, partition: Rows) -> dict[str, float]:
    """Calinski-Harabasz (higher is better) and Davies-Bouldin (lower), of the songs in clusters."""
    kept = partition != NONE
    scores = {"calinski_harabasz": calinski_harabasz_score, "davies_bouldin": davies_bouldin_score}
    return {
        name: float(score(points[kept], partition[kept])) if kept.any() else np.nan
        for name, score in scores.items()
    }


def agreement(one: Rows, other: Rows) -> float:
    """The adjusted Rand index, but 0 where a partition has no clusters to agree about."""
    return float(adjusted_rand_score(one, other)) if np.ptp(one) and np.ptp(other) else 0.0


def best_overlaps(partition: Rows, other: Rows, count: int) -> Array:
    """For each of `count` clusters, its Jaccard index with the most similar one of `other`."""
    shared = np.zeros((count + 1, other.max() + 1))
    np.add.at(shared, (partition, other), 1)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return np.asarray((shared / np.maximum(either, 1))[1:, 1:].max(axis=1, initial=0))
