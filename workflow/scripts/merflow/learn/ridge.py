"""Kernel ridge regression on all columns of a view, with a Gaussian kernel."""

from functools import cache, lru_cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from merflow.learn.grid import descend
from merflow.learn.predictors import Expansion, Kernel, KernelMachine, Products
from merflow.learn.study import Array, Rows
from merflow.learn.training import Chosen, Outcome, Training

# Gamma, for rows whose mean squared length is 1.
GAMMAS = (0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0)
PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
# A column's share of the distance is its ReliefF weight to this power.
FOCUSES = (0, 1, 2, 3, 4, 6)
USUAL_GAMMA, USUAL_PENALTY, USUAL_FOCUS = 0.5, 0.3, 2
# Of inner products kept between settings: all ten matrices up to 9,000 songs, and two at 20,000.
CACHE_BYTES = 33 * 10**8


def emphasis(weights: Array, focus: int) -> Array:
    """Factors for standardised columns that give rows a mean squared length of 1."""
    shares = np.maximum(weights, 0) ** focus if (weights > 0).any() else np.ones(len(weights))
    return np.asarray(np.sqrt(shares / shares.sum()), np.float32)


def fit_ridge(matrix: Array, rows: Rows, truth: Array, penalty: float) -> tuple[Array, Array]:
    """Coefficients (all songs × classes) and biases, from the kernel between all songs."""
    system = matrix[rows].take(rows, axis=1)
    system[np.diag_indices_from(system)] += penalty
    factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
    goals = np.column_stack([truth[rows], np.ones(len(rows))]).astype(system.dtype)
    solved = cho_solve(factor, goals, check_finite=False)
    # The bias goes unpenalised, which makes the coefficients sum to 0.
    bias = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
    coefficients = np.zeros((len(matrix), truth.shape[1]), np.float32)
    np.add.at(coefficients, rows, solved[:, :-1] - np.outer(solved[:, -1], bias))
    return coefficients, bias


def search_ridge(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Chooses gamma, the penalty and the focus by the squared error on the folds. X is not used."""
    shared = training.optimistic

    @cache
    def weights(fold: int | None) -> Array:
        rows = training.rows if fold is None else training.folds[fold].train
        return training.reduction.weigh(rows)

    fitting = max(CACHE_BYTES // (training.values.itemsize * len(training.truth) ** 2), 1)

    @lru_cache(min(2 * (1 if shared else len(training.folds)), fitting))
    def products(fold: int | None, focus: int) -> Products:
        values = training.values * emphasis(weights(fold), focus)
        return Products.between(values, values)

    tried: dict[tuple[int, ...], list[Array]] = {}

    def held_out_error(point: tuple[int, ...]) -> float:
        penalty, gamma, focus = settings(point)
        tried[point] = []
        for index, (train, test) in enumerate(training.folds):
            if not index or not shared:
                matrix = Kernel("rbf", gamma).matrix(products(None if shared else index, focus))
            coefficients, bias = fit_ridge(matrix, train, training.truth, penalty)
            tried[point].append(matrix[test] @ coefficients + bias)
        return float(((np.vstack(tried[point]) - training.held_out_truth) ** 2).sum())

    def settings(point: tuple[int, ...]) -> tuple[float, float, int]:
        return PENALTIES[point[0]], GAMMAS[point[1]], FOCUSES[point[2]]

    lengths = (len(PENALTIES), len(GAMMAS), len(FOCUSES))
    start = (PENALTIES.index(USUAL_PENALTY), GAMMAS.index(USUAL_GAMMA), FOCUSES.index(USUAL_FOCUS))
    best = descend(held_out_error, lengths, start)
    penalty, gamma, focus = settings(best)

    kernel = Kernel("rbf", gamma)
    matrix = kernel.matrix(products(None, focus))
    solution = fit_ridge(matrix, training.rows, training.truth, penalty)
    factors = emphasis(weights(None), focus)
    used = np.flatnonzero(factors)
    support = (training.values * factors).take(used, axis=1)
    member = Expansion(kernel, len(used), *solution, contests=0)
    machine = KernelMachine(training.scaler.select(used), factors[used], support, [member], [1.0])
    chosen: Chosen = {"penalty": penalty, "gamma": gamma, "focus": focus}
    return Outcome(machine, tried[best], chosen)
