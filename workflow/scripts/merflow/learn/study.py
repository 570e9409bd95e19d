"""What a study learns from, and whether that is enough for the evaluation asked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from merflow.errors import InputError
from merflow.learn.settings import Evaluation

if TYPE_CHECKING:
    from pandas import DataFrame

# Tables by name, with rows in the cohort's order and NaN for null.
Views: TypeAlias = "dict[str, DataFrame]"
Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = NDArray[np.intp]

# A kernel matrix of this many songs takes 1.6 GB.
MOST_SONGS = 20_000


@dataclass(frozen=True)
class Cohort:
    """The labelled songs of one study."""

    songs: list[str]
    kind: str
    """`single`, `multi` or `continuous`."""
    classes: tuple[str, ...]
    """The names of the classes, labels or dimensions."""
    targets: Array
    """A class index a song; songs × labels, 0 or 1; or songs × dimensions."""
    groups: Array
    """An integer a song. Songs that share one share a fold."""
    split: list[str]
    """`train`, `validate`, `test` or nothing, for each song."""

    @property
    def truth(self) -> Array:
        """The targets as songs × classes, whatever their kind."""
        if self.kind == "single":
            return np.eye(len(self.classes))[self.targets]
        return np.asarray(self.targets, np.float64).reshape(len(self.songs), len(self.classes))

    def part(self, *names: str) -> Rows:
        """The rows of the songs in the named parts of the split."""
        return np.flatnonzero([name in names for name in self.split])


def check_cohort(cohort: Cohort, evaluation: Evaluation) -> None:
    """Raises InputError if the songs cannot be evaluated as asked."""
    if len(cohort.songs) > MOST_SONGS:
        raise InputError(
            f"There are {len(cohort.songs):,} labelled songs, and a study learns from at most "
            f"{MOST_SONGS:,}. Train on a sample (`limit`), and label the rest with its model."
        )
    _check_variety(cohort, np.arange(len(cohort.songs)), "labelled songs")
    if {"nested", "published"} & set(evaluation.protocols):
        _check_fold_sizes(cohort, evaluation.folds)
    if "nested" in evaluation.protocols:
        _check_groups(cohort, evaluation.folds)
    if "split" in evaluation.protocols:
        _check_split(cohort)
    if cohort.kind == "continuous" and evaluation.sampling != "none":
        raise InputError("Continuous labels have no classes to balance. Remove `sampling`.")


def _check_variety(cohort: Cohort, rows: Rows, songs: str) -> None:
    truth = cohort.truth[rows]
    if not len(truth):
        raise InputError(f"There are no {songs}. Check `labels`, `columns` and `split`.")
    varies = np.ptp(truth, axis=0) > 0
    if not varies.any():
        raise InputError(
            f"All {len(truth)} {songs} have the same label, so there is only one class and "
            "nothing to learn. Check `labels` and `columns.label`."
        )
    if cohort.kind == "continuous" and not varies.all():
        raise InputError(
            f"All {songs} have the same '{cohort.classes[varies.argmin()]}'. "
            "Remove it from `columns.label`."
        )


def _check_fold_sizes(cohort: Cohort, folds: int) -> None:
    if cohort.kind == "single":
        counts = dict(zip(cohort.classes, cohort.truth.sum(axis=0), strict=True))
        if rare := [f"'{name}' has {count:.0f}" for name, count in counts.items() if count < folds]:
            raise InputError(
                f"Each class needs at least as many songs as there are folds ({folds}), but "
                f"{', '.join(rare)}. Add songs, merge classes or lower `evaluation.folds`."
            )
    elif len(cohort.songs) < 2 * folds:
        raise InputError(
            f"{len(cohort.songs)} songs are too few for {folds} folds of at least two. "
            "Add songs or lower `evaluation.folds`."
        )


def _check_groups(cohort: Cohort, folds: int) -> None:
    # Even with two folds, the training songs must be divisible once more.
    needed = max(folds, 4)
    if (count := len(np.unique(cohort.groups))) < needed:
        raise InputError(
            f"The nested protocol keeps each artist or group in one fold and needs {needed} of "
            f"them, but the songs form {count}. Add artists, lower `evaluation.folds`, or set "
            "`group` to another column."
        )
    for index, name in enumerate(cohort.classes if cohort.kind == "single" else ()):
        if len(np.unique(cohort.groups[cohort.targets == index])) < 2:
            raise InputError(
                f"All songs of class '{name}' are by one artist or group, so it can never be both "
                "learned and tested. Add artists, or set `group` to another column."
            )


def _check_split(cohort: Cohort) -> None:
    if len(cohort.part("test")) < 2:
        raise InputError(
            "The `split` protocol needs test songs, two at least. Give the dataset a `split` "
            "that has them."
        )
    train = cohort.part("train")
    _check_variety(cohort, train, "training songs")
    if not len(cohort.part("validate")) and len(np.unique(cohort.groups[train])) < 2:
        raise InputError(
            "The training songs are by one artist or group, so none can be held out for tuning. "
            "Add a validate part to `split`, or set `group` to another column."
        )
