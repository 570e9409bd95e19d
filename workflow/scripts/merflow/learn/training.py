"""What a model is given, and what it hands back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from pandas import DataFrame
from pandas.api.types import is_string_dtype

from merflow.learn.folds import Fold
from merflow.learn.metrics import attainable
from merflow.learn.predictors import Predictor
from merflow.learn.reduction import Ranking, Reduction
from merflow.learn.scaling import Scaler
from merflow.learn.settings import TEXT, Evaluation
from merflow.learn.study import Array, Rows

Chosen: TypeAlias = dict[str, str | float]


@dataclass
class Training:
    """One view of the training songs. No test song of the nested protocol is ever in here."""

    frame: DataFrame
    """The view as given. A model of text reads this; a numeric one reads `values`."""
    dense: bool
    kind: str
    truth: Array
    """Songs × classes. Continuous targets are standardised."""
    rows: Rows
    """The rows to fit the final predictor on. Like a fold's, they may repeat or leave out songs."""
    folds: list[Fold]
    """Where settings are compared."""
    optimistic: bool
    """Whether to follow the thesis: one ranking for all folds, and the single best trial."""
    evaluation: Evaluation
    classes: tuple[str, ...]
    origin: Array
    unit: Array
    """`truth * unit + origin` is on the scale of the labels."""

    @cached_property
    def scaler(self) -> Scaler:
        return Scaler.fit(self.frame.select_dtypes(["number", "bool"]))

    @property
    def varies(self) -> bool:
        """Whether the view holds any number or text that differs between songs."""
        if self.scaler.columns:
            return True
        text = self.frame.get(TEXT)
        return text is not None and is_string_dtype(text.dtype) and text.nunique() > 1

    @cached_property
    def values(self) -> Array:
        return self.scaler.transform(self.frame)

    @cached_property
    def reduction(self) -> Reduction:
        targets = self.truth.argmax(axis=1) if self.kind == "single" else self.truth
        return Reduction(self.values, targets, self.evaluation)

    @cached_property
    def ranking(self) -> Ranking:
        return self.reduction.rank(np.arange(len(self.truth)))

    @cached_property
    def order(self) -> Rows:
        """The columns of the final predictor, best first. A dense view keeps all of them."""
        return np.arange(self.values.shape[1]) if self.dense else self.ranking.columns

    @cached_property
    def fold_orders(self) -> list[Rows]:
        """The same for each fold, ranked without its test songs."""
        if self.dense or self.optimistic:
            return [self.order] * len(self.folds)
        return [self.reduction.rank(fold.train).columns for fold in self.folds]

    def sizes(self, top_x: tuple[int, ...]) -> list[int]:
        """The values of X that differ on this view."""
        width = len(self.order)
        return [width] if self.dense else sorted({min(size, width) for size in top_x})

    def fold_score(self, index: int, scores: Array) -> float:
        return attainable(self.kind, self.truth[self.folds[index].test], scores)

    def mean_score(self, held_out: list[Array]) -> float:
        return float(np.mean([self.fold_score(*entry) for entry in enumerate(held_out)]))

    @cached_property
    def held_out_truth(self) -> Array:
        """The truth of all folds' test songs, one fold after another."""
        return np.vstack([self.truth[fold.test] for fold in self.folds])


class Epoch(NamedTuple):
    """A point of a training curve. Losses are means over songs."""

    epoch: int
    training_loss: float
    validation_loss: float
    """After calibration on the same songs."""
    validation_score: float
    """The headline metric, for multi-label data at its best threshold."""


class TopicShare(NamedTuple):
    topic: int
    words: str
    of_class: str
    share: float
    """The topic's mean share of the words of that class's songs."""


@dataclass(frozen=True)
class Outcome:
    predictor: Predictor
    held_out: list[Array]
    """For each fold, the raw scores of its test songs under the chosen settings."""
    chosen: Chosen
    top_x: dict[int, float] = field(default_factory=dict)
    """The best score over the folds for each X that was tried."""
    curves: list[list[Epoch]] = field(default_factory=list)
    """For each fold, how a network trained under the chosen settings."""
    topics: list[TopicShare] = field(default_factory=list)
