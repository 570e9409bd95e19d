"""Fits a support vector machine for any kind of target, on a precomputed kernel."""

from itertools import combinations

import numpy as np

from merflow.learn.smo import solve
from merflow.learn.study import Array, Rows

# A useful machine takes one to five steps a song. One that needs more than this fails.
STEPS_PER_SONG = 25
LEAST_STEPS = 2000
# The half-width of regression's tube, in standard deviations of the target. libsvm's default.
TUBE = 0.1


def fit_svm(
    matrix: Array, rows: Rows, kind: str, truth: Array, cost: float, patience: int = 1
) -> tuple[Array, Array] | None:
    """Coefficients (songs × decisions) and biases, or None if the solver does not converge.

    There is a decision for each pair of classes, for each label, or for each dimension.
    `patience` multiplies the limit on steps.
    """
    if not np.isfinite(matrix.diagonal()).all():
        return None
    problems = _problems(rows, kind, truth)
    coefficients = np.zeros((len(problems), len(matrix)), np.float32)
    bias = np.zeros(len(problems))
    for index, (members, goal, sign) in enumerate(problems):
        if abs(sign.sum()) == len(sign):
            bias[index] = np.sign(sign.sum())
            continue
        lower, upper = np.minimum(cost * sign, 0), np.maximum(cost * sign, 0)
        steps = patience * max(STEPS_PER_SONG * len(members), LEAST_STEPS)
        done, bias[index] = solve(matrix, members, goal, lower, upper, steps, coefficients[index])
        if not done:
            return None
    return coefficients.T, bias


def _problems(rows: Rows, kind: str, truth: Array) -> list[tuple[Rows, Array, Array]]:
    """For each decision: its songs, their goals, and the signs of their coefficients."""
    targets = np.ascontiguousarray(truth[rows].T, np.float64)
    if kind == "multi":
        return [(rows, sign, sign) for sign in 2 * targets - 1]
    if kind == "continuous":
        sign = np.repeat([1.0, -1.0], len(rows))
        return [(np.tile(rows, 2), np.tile(target, 2) - TUBE * sign, sign) for target in targets]
    problems = []
    for first, second in combinations(targets, 2):
        sign = first - second
        involved = sign != 0
        problems.append((rows[involved], sign[involved], sign[involved]))
    return problems
