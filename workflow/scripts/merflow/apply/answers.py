"""What a model says of one song."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from pandas import DataFrame

from merflow.apply.model_file import SavedModel
from merflow.datasets.songs import Song
from merflow.errors import InputError
from merflow.learn.fitted import Fitted
from merflow.learn.settings import LYRICS, TEXT
from merflow.learn.study import Array

# A kernel model holds several matrices of so many rows by its training songs.
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Analysis:
    """A song's features, or the reason why it has none."""

    song: Song
    problem: str = ""
    failed: bool = False
    """Whether the problem is merflow's or the machine's, and not the file's."""
    features: DataFrame | None = None
    """Windows × the columns that the model uses, with NaN for null."""
    spans: Array = field(default_factory=lambda: np.zeros((1, 2)))
    """Windows × (start, end), in seconds. Both are 0 for what has no length, such as lyrics."""
    remark: str = ""
    repeats: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """The start and end of each occurrence of the most repeated section, if it was sought."""


@dataclass(frozen=True)
class Answer:
    analysis: Analysis
    table: DataFrame
    by_window: Array
    """Windows × classes: probabilities, or values."""
    first_row: int = 0
    """Where its windows are in `table`. Cutting them out costs more than judging them."""

    @property
    def features(self) -> DataFrame:
        return self.table.iloc[self.first_row : self.first_row + len(self.by_window)]

    @property
    def values(self) -> Array:
        """For the whole song."""
        return np.asarray(self.by_window.mean(axis=0))


def predict(model: SavedModel, features: DataFrame) -> Array:
    """Rows × classes, from a table that has the columns of all views."""
    if len(features) > _ROWS_AT_ONCE:
        starts = range(0, len(features), _ROWS_AT_ONCE)
        return np.vstack([predict(model, features.iloc[at : at + _ROWS_AT_ONCE]) for at in starts])
    offered = [part.view for part in model.description.ingredients]
    views = dict.fromkeys([*offered, *model.fitted.columns], features)
    for part in model.description.ingredients:
        if part.view == LYRICS:
            views[LYRICS] = features[list(part.columns)].astype("str").set_axis([TEXT], axis=1)
    return model.fitted.predict(views)


def check_fit(model: SavedModel) -> None:
    """Refuse a model whose parts do not make a whole. One of text is too costly to try."""
    columns = list(model.description.columns)
    try:
        if LYRICS not in model.fitted.columns:
            with np.errstate(all="ignore"):
                values = predict(model, DataFrame(np.nan, index=[0], columns=columns))
            if values.shape != (1, len(model.fitted.classes)) or not np.isfinite(values).all():
                raise ValueError("it gives no number for each class")
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The model is damaged: its parts do not fit together ({error}). Copy it again."
        ) from None


def labels(fitted: Fitted, values: Array) -> list[list[str]]:
    """The class, or the labels, that each row of values stands for. Continuous values have none."""
    if fitted.kind == "continuous":
        return [[] for _ in values]
    return [list(compress(fitted.classes, row)) for row in fitted.decide(values).tolist()]


def note(result: Answer | Analysis) -> str:
    """What a user should hear about a song besides its answer, if anything."""
    if isinstance(result, Answer):
        return result.analysis.remark and f"{result.analysis.song.id}: {result.analysis.remark}."
    return f"{'Failed on' if result.failed else 'Skipped'} {result.song.id}: {result.problem}."
