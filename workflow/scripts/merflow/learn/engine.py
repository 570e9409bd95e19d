"""Runs one unit of an experiment under its protocol."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from merflow.learn.folds import Fold, inner_folds, outer_folds
from merflow.learn.metrics import headline
from merflow.learn.models import Trainer
from merflow.learn.predictions import to_table
from merflow.learn.settings import TOP_X_MODELS, TOP_X_PER_UNIT, Evaluation, units
from merflow.learn.study import Array, Cohort, Views
from merflow.learn.training import Chosen, Epoch

COLUMNS = {
    "settings": ["repeat", "fold", "parameter", "value"],
    "top_x": ["top_x", "score"],
    "ranking": ["rank", "feature", "weight"],
    "curves": ["repeat", "fold", *Epoch._fields],
    "topics": ["topic", "words", "class", "share"],
}


def run_unit(
    cohort: Cohort,
    views: Views,
    *,
    protocol: str,
    model: str,
    unit: str,
    evaluation: Evaluation,
    dense: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """The table `predictions` and those in `COLUMNS`, for `summarise`.

    `unit` is one of `units(protocol, model, evaluation)`. `dense` names the views that are
    embeddings or text. Any table may be empty.
    """
    position = units(protocol, model, evaluation).index(unit)
    repeats = outer_folds(cohort, protocol, evaluation)
    trainer = partial(Trainer, cohort, views, model=model, evaluation=evaluation, dense=dense)
    everyone = np.arange(len(cohort.songs))
    log = _Log(cohort)
    if protocol == "published":
        folds = [fold for repeat in repeats for fold in repeat]
        whole = trainer(everyone, folds, optimistic=True)
        _run_published(log, whole, folds, _sizes(whole, model, position, evaluation), evaluation)
    else:
        validate = cohort.part("validate") if protocol == "split" else ()
        for index, (train, test) in enumerate(repeats[position]):
            if len(validate):
                folds = [Fold(cohort.part("train"), cohort.part("validate"))]
            else:
                folds = inner_folds(cohort, train, evaluation)
            tuned = trainer(train, folds).fit(evaluation.top_x)
            predicted = tuned.fitted.predict(
                {name: view.iloc[test] for name, view in views.items()}
            )
            log.fold(
                position, index, Fold(train, test), tuned.fitted.decide(predicted), tuned.chosen
            )
            log.curves([(position, index)], tuned.curves)
            log.rows["top_x"] += [
                (_nominal(size, evaluation), score) for size, score in tuned.top_x.items()
            ]
    if position == 0:
        if protocol != "published":
            whole = trainer(everyone, inner_folds(cohort, everyone, evaluation))
        log.ranking(whole)
        if model == "lda":
            # Each fold finds other topics, so those that are shown come from all songs.
            log.rows["topics"] += whole.fit(evaluation.top_x).topics
    return log.tables()


class _Log:
    """Collects the rows of a unit's tables."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
        self._predictions: list[pd.DataFrame] = []

    def fold(self, repeat: int, index: int, fold: Fold, predicted: Array, chosen: Chosen) -> None:
        table = to_table(self.cohort, fold.test, predicted)
        table.insert(0, "fold", index)
        table.insert(0, "repeat", repeat)
        self._predictions.append(table)
        self.rows["settings"] += [
            (repeat, index, name, f"{value:.6g}" if isinstance(value, float) else str(value))
            for name, value in chosen.items()
        ]

    def curves(self, places: list[tuple[int, int]], curves: list[list[Epoch]]) -> None:
        """`places` has the repeat and the fold of each curve. Only networks have curves."""
        self.rows["curves"] += [
            (*place, *epoch)
            for place, curve in zip(places, curves, strict=False)
            for epoch in curve
        ]

    def ranking(self, trainer: Trainer) -> None:
        """Ranks the features of all views but the dense ones, each in the first that has it."""
        entries: list[tuple[str, float]] = []
        earlier: set[str] = set()
        for training in (own for own in trainer.trainings.values() if not own.dense):
            names, ranking = training.scaler.columns, training.ranking
            entries += [
                (names[column], float(weight))
                for column, weight in zip(ranking.columns, ranking.weights, strict=True)
                if names[column] not in earlier
            ]
            earlier.update(names)
        entries.sort(key=lambda entry: -entry[1])
        self.rows["ranking"] = [(rank, *entry) for rank, entry in enumerate(entries, 1)]

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            name: pd.DataFrame(rows, columns=COLUMNS[name]) for name, rows in self.rows.items()
        }
        tables["predictions"] = pd.concat(self._predictions or [pd.DataFrame()], ignore_index=True)
        return tables


def _nominal(size: int, evaluation: Evaluation) -> int:
    """The configured X that gave `size` columns. They differ where the features run out."""
    return min(top_x for top_x in evaluation.top_x if top_x >= size)


def _sizes(whole: Trainer, model: str, position: int, evaluation: Evaluation) -> list[int | None]:
    """This unit's values of X, up to the first that takes every feature. None stands for no X."""
    ranked = [training for training in whole.trainings.values() if not training.dense]
    if model not in TOP_X_MODELS or not ranked:
        return [] if position else [None]
    widest = max(len(training.order) for training in ranked)
    last = _nominal(min(widest, evaluation.top_x[-1]), evaluation)
    own = evaluation.top_x[position * TOP_X_PER_UNIT :][:TOP_X_PER_UNIT]
    return [size for size in own if size <= last]


def _run_published(
    log: _Log, whole: Trainer, folds: list[Fold], sizes: list[int | None], evaluation: Evaluation
) -> None:
    """A search for each X on the very folds that are scored. Keeps the best X's predictions."""
    kind, truth = log.cohort.kind, log.cohort.truth
    results = []
    for size in sizes:
        tuned = whole.fit((size,) if size else evaluation.top_x)
        decided = [tuned.fitted.decide(predicted) for predicted in tuned.held_out]
        scores = [
            headline(kind, truth[fold.test], predicted)
            for fold, predicted in zip(folds, decided, strict=True)
        ]
        log.rows["top_x"] += [(size, score) for score in scores if size]
        results.append((np.mean(scores), decided, tuned))
    if results:
        _, decided, tuned = max(results, key=lambda result: result[0])
        places = [divmod(number, evaluation.folds) for number in range(len(folds))]
        for place, fold, predicted in zip(places, folds, decided, strict=True):
            log.fold(*place, fold, predicted, tuned.chosen)
        log.curves(places, tuned.curves)
