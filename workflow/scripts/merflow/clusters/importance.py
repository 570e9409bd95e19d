"""Which features tell the clusters apart (Quaranta, 6.2.1)."""

import numpy as np
from scipy.special import entr
from scipy.stats import rankdata

from merflow.learn.study import Array, Rows

MOST_BINS = 16
# Songs that a bin should hold of each cluster, on average.
CELL = 5
ROUNDS = 40
# Few features a tree, so that features that say the same share the credit.
BOOSTER = {"max_depth": 4, "max_bin": 32, "colsample_bytree": 0.3, "nthread": 1}


def mutual_information(scaled: Array, partition: Rows) -> Array:
    """Nats for each feature, from bins of equal frequency, less Miller and Madow's bias."""
    cluster = np.unique(partition, return_inverse=True)[1]
    songs, count = len(cluster), cluster.max() + 1
    bins = int(np.clip(songs // (CELL * count), 2, MOST_BINS))
    binned = ((rankdata(scaled, axis=0) - 0.5) * bins / songs).astype(int)
    cells = [np.bincount(column * count + cluster, minlength=bins * count) for column in binned.T]
    joint = np.reshape(cells, (-1, bins, count)) / songs

    def entropy(shares: Array) -> Array:
        return np.asarray(entr(shares).sum(axis=1) + ((shares > 0).sum(axis=1) - 1) / (2 * songs))

    apart = entropy(joint.sum(axis=1)) + entropy(joint.sum(axis=2))
    return np.asarray(np.maximum(apart - entropy(joint.reshape(len(joint), -1)), 0))


def xgboost_importance(scaled: Array, partition: Rows, seed: int) -> Array:
    """Each feature's share of the gain of boosted trees that predict the cluster."""
    import xgboost

    names, cluster = np.unique(partition, return_inverse=True)
    task = {"objective": "multi:softprob", "num_class": len(names), "seed": seed}
    booster = xgboost.train(BOOSTER | task, xgboost.DMatrix(scaled, cluster, nthread=1), ROUNDS)
    gains = booster.get_score(importance_type="total_gain")
    gain = np.array([gains.get(f"f{column}", 0.0) for column in range(scaled.shape[1])])
    return np.asarray(gain / (gain.sum() or 1))
