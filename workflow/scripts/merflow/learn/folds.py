"""Who is tested when. Folds depend on the cohort and the seed, never on features or models."""

from typing import NamedTuple

import numpy as np

from merflow.learn.settings import Evaluation
from merflow.learn.study import Array, Cohort, Rows


class Fold(NamedTuple):
    train: Rows
    test: Rows


def outer_folds(cohort: Cohort, protocol: str, evaluation: Evaluation) -> list[list[Fold]]:
    """The folds of each repeat."""
    if protocol == "split":
        return [[Fold(cohort.part("train", "validate"), cohort.part("test"))]]
    rows = np.arange(len(cohort.songs))
    groups = cohort.groups if protocol == "nested" else rows
    return [
        _divide(cohort, rows, groups, evaluation.folds, (evaluation.seed, repeat))
        for repeat in range(evaluation.repeats)
    ]


def inner_folds(cohort: Cohort, rows: Rows, evaluation: Evaluation) -> list[Fold]:
    """Stratified and grouped folds of some training songs."""
    groups = cohort.groups[rows]
    if len(np.unique(groups)) < 2:
        groups = rows
    count = min(evaluation.inner_folds, len(np.unique(groups)))
    return _divide(cohort, rows, groups, count, (evaluation.seed, int(rows.sum())))


def strata(kind: str, truth: Array) -> Rows:
    """What to balance, as an integer a song.

    That is its class, its rarest label, or its side of the median in the first two dimensions.
    """
    if kind == "continuous":
        above = truth[:, :2] > np.median(truth[:, :2], axis=0)
        return np.asarray(above @ 2 ** np.arange(above.shape[1]))
    rarest = np.where(truth > 0, truth.sum(axis=0), np.inf).argmin(axis=1)
    return np.asarray(np.where(truth.any(axis=1), rarest, truth.shape[1]))


def resample(rows: Rows, kind: str, truth: Array, evaluation: Evaluation) -> Rows:
    """The rows with each stratum raised to the largest (up) or cut to the median one (down)."""
    if evaluation.sampling == "none":
        return rows
    random = np.random.default_rng(evaluation.seed)
    stratum = strata(kind, truth[rows])
    members = [random.permutation(rows[stratum == value]) for value in np.unique(stratum)]
    sizes = sorted(len(part) for part in members)
    if evaluation.sampling == "up":
        return np.sort(np.concatenate([np.resize(part, sizes[-1]) for part in members]))
    size = sizes[(len(sizes) - 1) // 2]
    return np.sort(np.concatenate([part[:size] for part in members]))


def _divide(
    cohort: Cohort, rows: Rows, groups: Array, count: int, seed: tuple[int, ...]
) -> list[Fold]:
    """Deals the groups, largest first, each to the fold that holds least of its strata."""
    stratum = np.unique(strata(cohort.kind, cohort.truth[rows]), return_inverse=True)[1]
    group = np.unique(groups, return_inverse=True)[1]
    content = np.zeros((group.max() + 1, stratum.max() + 1))
    np.add.at(content, (group, stratum), 1)
    shares = content / content.sum(axis=0)
    shuffled = np.random.default_rng(seed).permutation(len(content))
    held = np.zeros((count, content.shape[1]))
    fold_of = np.zeros(len(content), int)
    for member in shuffled[np.argsort(-content.sum(axis=1)[shuffled], kind="stable")]:
        # Among equals, the smallest fold.
        fold_of[member] = np.lexsort((held.sum(axis=1), held @ shares[member]))[0]
        held[fold_of[member]] += content[member]
    fold = fold_of[group]
    return [Fold(rows[fold != index], rows[fold == index]) for index in range(count)]
