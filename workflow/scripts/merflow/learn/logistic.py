"""Logistic regression with a ridge penalty on the top X features. Linear for continuous targets."""

import numpy as np
from scipy.optimize import minimize

from merflow.learn.grid import descend
from merflow.learn.links import link, loss
from merflow.learn.predictors import Linear
from merflow.learn.study import Array
from merflow.learn.training import Outcome, Training

# scikit-learn's C.
COSTS = (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
FIRST_COST = COSTS.index(0.03)
# Neighbouring values of X differ by less than noise, which would stop a descent at once.
SIZE_RATIO = 1.7
MOST_ITERATIONS = 200
TOLERANCE = 1e-6


def fit_linear(values: Array, kind: str, truth: Array, cost: float) -> tuple[Array, Array]:
    """Coefficients (columns × classes) and unpenalised biases."""
    shape = (values.shape[1] + 1, truth.shape[1])
    # Class by class in memory, since NumPy is slow to reduce many short rows.
    truth = np.asfortranarray(truth)

    def objective(flat: Array) -> tuple[float, Array]:
        weights, bias = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
        scores = np.asfortranarray(values @ weights.astype(values.dtype)) + bias
        errors = link(kind, scores) - truth
        slopes = values.T @ errors.astype(values.dtype) + weights / cost
        penalty = (weights**2).sum() / (2 * cost)
        return loss(kind, truth, scores) + penalty, np.vstack([slopes, errors.sum(axis=0)]).ravel()

    options = {"maxiter": MOST_ITERATIONS, "ftol": TOLERANCE}
    start = np.zeros(shape).ravel()
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    return found.reshape(shape)[:-1], found.reshape(shape)[-1]


def spaced(sizes: list[int]) -> list[int]:
    """The largest of some rising sizes, and those below it that lie `SIZE_RATIO` apart."""
    kept: list[int] = []
    for size in reversed(sizes):
        if not kept or size * SIZE_RATIO <= kept[0]:
            kept.insert(0, size)
    return kept


def search_logistic(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Chooses X and the penalty by the loss on the folds."""
    kind, truth = training.kind, training.truth
    sizes = spaced(training.sizes(top_x))
    tried: dict[tuple[int, ...], list[Array]] = {}

    def held_out_loss(point: tuple[int, ...]) -> float:
        tried[point] = []
        for (train, test), order in zip(training.folds, training.fold_orders, strict=True):
            values = training.values.take(order[: sizes[point[1]]], axis=1)
            weights, bias = fit_linear(values[train], kind, truth[train], COSTS[point[0]])
            tried[point].append(values[test] @ weights + bias)
        return loss(kind, training.held_out_truth, np.vstack(tried[point]))

    best = descend(held_out_loss, (len(COSTS), len(sizes)), (FIRST_COST, 2 * len(sizes) // 3))
    by_size: dict[int, float] = {}
    for (_, place), held_out in tried.items():
        score = training.mean_score(held_out)
        by_size[sizes[place]] = max(score, by_size.get(sizes[place], score))
    cost, columns = COSTS[best[0]], training.order[: sizes[best[1]]]
    rows = training.rows
    weights, bias = fit_linear(training.values[np.ix_(rows, columns)], kind, truth[rows], cost)
    predictor = Linear(training.scaler.select(columns), weights, bias)
    return Outcome(predictor, tried[best], {"cost": cost, "top_x": len(columns)}, by_size)
