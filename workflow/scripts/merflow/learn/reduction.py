"""The thesis's reduction: rank, drop the lower-ranked of correlated pairs, rank again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from merflow.learn.correlation import correlated_pairs, drop_correlated
from merflow.learn.relieff import manhattan, relieff
from merflow.learn.settings import Evaluation
from merflow.learn.study import Array, Rows

SKREBATE_RANKERS = {
    "surf": "SURF",
    "surfstar": "SURFstar",
    "multisurf": "MultiSURF",
    "multisurfstar": "MultiSURFstar",
}


@dataclass(frozen=True)
class Ranking:
    """The columns that survive, best first, and their weights."""

    columns: Rows
    weights: Array


@dataclass
class Reduction:
    """Ranks the columns of one scaled table for several subsets of its songs.

    What needs no labels (distances, correlations) is computed once. A ranking sees the labels of
    its own rows only.
    """

    values: Array
    targets: Array
    evaluation: Evaluation

    def rank(self, rows: Rows) -> Ranking:
        rows = np.unique(rows)
        first = self.weigh(rows)
        kept = drop_correlated(np.argsort(-first, kind="stable"), self._partners)
        weights = first
        if len(kept) < len(first):
            values = self.values[rows].take(kept, axis=1)
            weights = self._weigh(values, manhattan(values), self.targets[rows], None)
        order = np.argsort(-weights, kind="stable")
        return Ranking(kept[order], weights[order])

    def weigh(self, rows: Rows) -> Array:
        """The weight of every column, correlated or not."""
        rows = np.unique(rows)
        return self._weigh(self.values[rows], self._distances, self.targets[rows], rows)

    @cached_property
    def _distances(self) -> Array:
        return manhattan(self.values)

    @cached_property
    def _partners(self) -> list[Rows]:
        return correlated_pairs(self.values, self.evaluation.correlation)

    def _weigh(self, values: Array, distances: Array, targets: Array, rows: Rows | None) -> Array:
        if self.evaluation.ranker == "relieff":
            return relieff(values, distances, targets, self.evaluation.neighbours, rows)
        return _skrebate_weights(self.evaluation.ranker, values, targets)


def _skrebate_weights(ranker: str, values: Array, targets: Array) -> Array:
    """The mean over the labels or dimensions, since skrebate takes one target."""
    import skrebate

    varies = np.ptp(values, axis=0) > 0
    columns = [column for column in targets.reshape(len(values), -1).T if np.ptp(column) > 0]
    weights = np.zeros(values.shape[1])
    for target in columns if varies.any() else ():
        label_type = "multiclass" if targets.ndim == 1 else "continuous"
        if len(np.unique(target)) == 2:
            label_type = "binary"
        method = getattr(skrebate, SKREBATE_RANKERS[ranker])
        fitted = method(categorical_threshold=0, label_type=label_type).fit(
            values[:, varies].astype(np.float64), target
        )
        weights[varies] += fitted.feature_importances_ / len(columns)
    return weights
