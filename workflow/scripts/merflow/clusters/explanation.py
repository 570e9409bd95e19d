"""What sets each cluster apart, as tables."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from merflow.clusters.importance import mutual_information, xgboost_importance
from merflow.clusters.lime import explain_locally
from merflow.clusters.placer import NONE, Placer
from merflow.clusters.search import draw_sample
from merflow.clusters.settings import Clusters
from merflow.clusters.words import describe, pool_patterns
from merflow.learn.scaling import quantiles
from merflow.learn.study import Array, Rows

LISTED_FEATURES = 20
TYPICAL_SONGS = 5


def explain(
    features: pd.DataFrame, partition: Rows, points: Array, placer: Placer, settings: Clusters
) -> dict[str, pd.DataFrame]:
    """`features` is indexed by song. `points` are the songs as reduced."""
    if not len(placer.clusters):
        return {}
    names = np.array(placer.scaler.columns)
    scaled = placer.scaler.transform(features)
    patterns = pool_patterns(names, scaled)
    clustered = np.flatnonzero(partition != NONE)
    words, traits, typical, local = [], [], [], []
    for output, cluster in enumerate(placer.clusters):
        inside = partition == cluster
        outside = ~inside & (partition != NONE)
        difference = scaled[inside].mean(axis=0) - scaled[outside].mean(axis=0)
        top = _largest(np.abs(difference))
        values = features[names[top]].to_numpy(float, na_value=np.nan)
        traits.append({
            "cluster": cluster,
            "feature": names[top],
            "difference": difference[top],
            "median": quantiles(values[inside], (0.5,))[0],
            "median_elsewhere": quantiles(values[outside], (0.5,))[0],
        })  # fmt: skip
        rows = _most_typical(points, np.flatnonzero(inside))
        typical.append({"cluster": cluster, "song": features.index[rows]})
        weights, fit = explain_locally(
            partial(_log_odds, placer, output), scaled[rows[0]], settings.seed
        )
        # What a feature adds for this song, over a song that is average in it.
        effect = weights * scaled[rows[0]]
        top = _largest(effect)
        local.append({
            "cluster": cluster,
            "song": features.index[rows[0]],
            "feature": names[top],
            "standard_score": scaled[rows[0], top],
            "weight": weights[top],
            "effect": effect[top],
            "fit": fit,
        })  # fmt: skip
        pooled = {name: own[inside].mean() - own[outside].mean() for name, own in patterns.items()}
        words.append((cluster, describe(dict(zip(names, difference, strict=True)) | pooled)))

    sample = clustered[draw_sample(len(clustered), settings)]
    return {
        "cluster_words": pd.DataFrame(words, columns=["cluster", "words"]),
        "cluster_features": pd.concat(map(pd.DataFrame, traits), ignore_index=True),
        "cluster_typical": pd.concat(map(pd.DataFrame, typical), ignore_index=True),
        "cluster_lime": pd.concat(map(pd.DataFrame, local), ignore_index=True),
        "cluster_importance": _importance(names, scaled[sample], partition[sample], settings),
    }


def _largest(values: Array) -> Rows:
    return np.argsort(-values, kind="stable")[:LISTED_FEATURES]


def _most_typical(points: Array, members: Rows) -> Rows:
    distances = np.linalg.norm(points[members] - np.median(points[members], axis=0), axis=1)
    return np.asarray(members[np.argsort(distances, kind="stable")[:TYPICAL_SONGS]])


def _log_odds(placer: Placer, output: int, scaled: Array) -> Array:
    """Around a typical song the probability itself is 1, and has no slope to explain."""
    scores = placer.scores(scaled)
    return np.asarray(scores[:, output] - logsumexp(np.delete(scores, output, axis=1), axis=1))


def _importance(names: Array, scaled: Array, partition: Rows, settings: Clusters) -> pd.DataFrame:
    table = pd.DataFrame(
        {"feature": names, "mutual_information": mutual_information(scaled, partition)}
    )
    if settings.uses_xgboost:
        table["xgboost"] = xgboost_importance(scaled, partition, settings.seed)
    return table.sort_values("mutual_information", ascending=False, kind="stable")
