"""Whether two experiments, scored on the same songs, really differ."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from merflow.learn.metrics import headline
from merflow.learn.study import Array

CONFIDENCE = 0.95
RESAMPLES = 2000
# Scores that differ by less are equal but for rounding.
ROUNDING = 1e-12


class Comparison(NamedTuple):
    difference: float
    low: float
    high: float
    effect_size: float
    """The mean difference over its standard deviation. NaN if it never varies and is not 0."""
    p: float


def resampled_t_test(differences: Array, test_ratio: float) -> Comparison:
    """Nadeau and Bengio's (2003) test on the differences of each fold's scores.

    `test_ratio` is the number of test songs over that of training songs. It corrects for the
    overlap of the training folds: at 0 this is the plain paired t-test.
    """
    mean, deviation = float(differences.mean()), float(differences.std(ddof=1))
    error = deviation * (1 / len(differences) + test_ratio) ** 0.5
    return _student(mean, deviation, error, len(differences) - 1)


def bootstrap_scores(kind: str, truth: Array, predicted: Array, groups: Array, seed: int) -> Array:
    """The headline on resamples of one test set. The same seed pairs them between experiments.

    Whole groups are drawn, since one artist's songs are not independent.
    """
    group = _drawn_together(groups)
    count, songs = group.max() + 1, np.arange(len(group))
    random = np.random.default_rng(seed)
    scores = np.empty(RESAMPLES)
    for index in range(RESAMPLES):
        rows = songs.repeat(np.bincount(random.integers(count, size=count), minlength=count)[group])
        scores[index] = headline(kind, truth[rows], predicted[rows])
    return scores


def bootstrap_test(difference: float, resampled: Array, groups: Array) -> Comparison:
    """A t-test whose standard error is the spread of paired resampled differences.

    Counting the resamples beyond 0 would give no p under 2 / RESAMPLES, which Holm's adjustment
    lifts above 0.05 from 50 pairs on, and it would trust two groups as it trusts hundreds.
    """
    freedom = int(_drawn_together(groups).max())
    deviation = float(resampled.std(ddof=1))
    return _student(difference, deviation, deviation * (1 + 1 / freedom) ** 0.5, freedom)


def holm(p: Array) -> Array:
    """Holm's (1979) adjustment of a family of p-values."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _drawn_together(groups: Array) -> Array:
    """The groups numbered from 0, or the songs if they are all of one."""
    group = np.unique(groups, return_inverse=True)[1]
    return group if group.any() else np.arange(len(groups))


def _student(difference: float, deviation: float, error: float, freedom: int) -> Comparison:
    if deviation < ROUNDING:
        if abs(difference) < ROUNDING:
            return Comparison(0.0, 0.0, 0.0, 0.0, 1.0)
        return Comparison(difference, difference, difference, np.nan, 0.0)
    reach = error * stdtrit(freedom, (1 + CONFIDENCE) / 2)
    p = 2 * stdtr(freedom, -abs(difference) / error)
    return Comparison(difference, difference - reach, difference + reach, difference / deviation, p)
