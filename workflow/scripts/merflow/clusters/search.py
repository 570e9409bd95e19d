"""From a table of features to its best partition. No label is seen here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from merflow.clusters.methods import Candidate, Space, candidates, extend
from merflow.clusters.placer import NONE
from merflow.clusters.reduction import reduce
from merflow.clusters.scores import Silhouette, dispersion
from merflow.clusters.settings import Clusters, check_clusters
from merflow.clusters.stability import UNSTABLE, Evidence, Trial
from merflow.errors import InputError
from merflow.learn.fitted import has_view
from merflow.learn.scaling import Scaler
from merflow.learn.study import Array, Rows

_SCORED = (
    "method", "parameters", "clusters", "unclustered", "silhouette", "calinski_harabasz",
    "davies_bouldin",
)  # fmt: skip


@dataclass(frozen=True)
class Clustering:
    partition: Rows
    """Each song's cluster: 1 is the largest, and 0 is none."""
    points: Array
    """Songs × dimensions, as reduced. NaN for a song without features."""
    recurrence: Array
    """For each cluster, how much of it comes back in resamples, from 0 to 1."""
    candidates: pd.DataFrame
    """The scores of every setting that was tried, with 1 under `chosen` for the one used."""


def find_clusters(features: pd.DataFrame, settings: Clusters) -> Clustering:
    """Clusters songs × features, in which NaN is null."""
    present = has_view(features)
    check_clusters(settings, int(present.sum()))
    scaled = _scale(features if present.all() else features[present])
    points = reduce(scaled, settings, settings.seed)
    sample = draw_sample(len(points), settings)
    space = Space(points[sample], settings, settings.seed)
    partitions = {each: space.partition(each) for each in candidates(settings, len(sample))}
    silhouette = Silhouette(space.points)
    silhouettes = {each: silhouette(partition) for each, partition in partitions.items()}
    shortlist = _shortlist(partitions, silhouettes, settings)

    evidence: dict[Candidate, Evidence] = {}
    chosen, partition, recurrence = None, np.full(len(features), NONE), np.zeros(0)
    if shortlist:
        trial = Trial(scaled[sample], shortlist, settings)
        evidence = {each: trial.evidence(each) for each in shortlist}
        best = max(evidence, key=lambda each: evidence[each].merit)
        if settings.counts or evidence[best].verdict != UNSTABLE:
            chosen = best
            whole = extend(points, sample, partitions[best], best.method, settings)
            partition[present] = whole
            recurrence = trial.recurrence(best, whole[sample], whole.max())

    rows = [
        {
            "method": each.method,
            "parameters": each.text,
            "clusters": own.max(),
            "unclustered": np.mean(own == NONE),
            "silhouette": silhouettes[each] if own.any() else np.nan,
            **dispersion(space.points, own),
            **(evidence[each]._asdict() if each in evidence else {"verdict": ""}),
            "chosen": int(each == chosen),
        }
        for each, own in partitions.items()
    ]
    placed = np.full((len(features), points.shape[1]), np.nan)
    placed[present] = points
    table = pd.DataFrame(rows, columns=[*_SCORED, *Evidence._fields, "chosen"])
    return Clustering(partition, placed, recurrence, table)


def draw_sample(songs: int, settings: Clusters) -> Rows:
    """At most `sample` rows, in random order."""
    return np.random.default_rng(settings.seed).permutation(songs)[: settings.sample]


def _scale(features: pd.DataFrame) -> Array:
    scaler = Scaler.fit(features)
    if len(scaler.columns) < 2:
        raise InputError(
            f"Clustering needs two features that vary, and the set has {len(scaler.columns)}. "
            "Choose another `clusters.feature_set`."
        )
    return scaler.transform(features)


def _shortlist(
    partitions: dict[Candidate, Rows], silhouettes: dict[Candidate, float], settings: Clusters
) -> dict[Candidate, int]:
    """Each method's best candidate for each number of clusters, with that number."""
    best: dict[tuple[str, int], Candidate] = {}
    for each, partition in partitions.items():
        count = int(partition.max())
        if count in settings.counts if settings.counts else count:
            rival = best.setdefault((each.method, count), each)
            if silhouettes[each] > silhouettes[rival]:
                best[each.method, count] = each
    return {each: count for (_, count), each in best.items()}
