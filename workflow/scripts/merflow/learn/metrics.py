"""Scores of predictions. `truth` and `predicted` are songs × classes for every kind of target.

A predicted class is a row with a single 1. A row of shares stands for a random guess, and is scored
by its expected counts. A ratio with nothing to count is 0, as in scikit-learn.
"""

import numpy as np

from merflow.learn.study import Array

HEADLINE = {"single": "f1", "multi": "micro_f1", "continuous": "r2"}
# The overall scores go under `all`, so a class of that name needs another.
_RENAMED = {"all": "all (class)"}


def headline(kind: str, truth: Array, predicted: Array) -> float:
    """Weighted F1, micro F1 or mean R²."""
    if kind == "continuous":
        return float(_r2(truth, predicted).mean())
    hits, actual, claimed = _counts(truth, predicted)
    if kind == "multi":
        return float(_ratio(2 * hits.sum(), actual.sum() + claimed.sum()))
    return float(_ratio(2 * hits, actual + claimed) @ actual / actual.sum())


def all_metrics(
    kind: str, classes: tuple[str, ...], truth: Array, predicted: Array
) -> dict[tuple[str, str], float]:
    """Scores by metric and class.

    A class that is neither present nor predicted is left out. One that is only predicted has no
    recall.
    """
    overall = {HEADLINE[kind]: headline(kind, truth, predicted)}
    if kind == "continuous":
        seen = np.ones(len(classes), bool)
        each = {"r2": _r2(truth, predicted), "rmse": np.sqrt(((truth - predicted) ** 2).mean(0))}
        overall["rmse"] = each["rmse"].mean()
    else:
        hits, actual, claimed = _counts(truth, predicted)
        seen = actual + claimed > 0
        each = {
            "f1": _ratio(2 * hits, actual + claimed),
            "precision": _ratio(hits, claimed),
            "recall": np.where(actual > 0, _ratio(hits, actual), np.nan),
        }
        overall["macro_f1"] = each["f1"].sum() / max(seen.sum(), 1)
        overall["recall"] = float(_ratio(hits.sum(), actual.sum()))
        if kind == "single":
            overall["accuracy"] = overall["recall"]
            overall["precision"] = each["precision"] @ actual / actual.sum()
        else:
            overall["precision"] = float(_ratio(hits.sum(), claimed.sum()))
            overall["hamming_loss"] = np.abs(truth - predicted).mean()
    by_class = {
        (metric, _RENAMED.get(classes[index], classes[index])): float(values[index])
        for metric, values in each.items()
        for index in np.flatnonzero(seen & ~np.isnan(values))
    }
    return {(metric, "all"): float(value) for metric, value in overall.items()} | by_class


def decide(kind: str, scores: Array, threshold: float) -> Array:
    """The highest class, the labels from the threshold up, or the values themselves."""
    if kind == "single":
        return np.asarray(np.eye(scores.shape[1])[scores.argmax(axis=1)])
    return (scores >= threshold).astype(np.float64) if kind == "multi" else scores


def best_threshold(truth: Array, scores: Array) -> float:
    """The one threshold for all labels that gives the highest micro F1."""
    order = np.argsort(-scores, axis=None, kind="stable")
    ordered = scores.ravel()[order]
    f1 = truth.ravel()[order].cumsum() / (truth.sum() + np.arange(1, len(order) + 1))
    # Equal scores cannot be told apart.
    f1[:-1][ordered[1:] == ordered[:-1]] = -1
    last = f1.argmax()
    return float(ordered[last : last + 2].mean())


def attainable(kind: str, truth: Array, scores: Array) -> float:
    """The headline of raw scores, at their best threshold. For comparing settings only."""
    threshold = best_threshold(truth, scores) if kind == "multi" else 0
    return headline(kind, truth, decide(kind, scores, threshold))


def guess(kind: str, training: Array, songs: int) -> Array:
    """What chance predicts from the training truth alone.

    That is each class at its rate, the commonest labels (as many as serves best), or the mean.
    """
    rates = training.mean(axis=0)
    if kind == "multi":
        threshold = best_threshold(training, np.tile(rates, (len(training), 1)))
        rates = (rates >= threshold).astype(np.float64)
    return np.tile(rates, (songs, 1))


def _counts(truth: Array, predicted: Array) -> tuple[Array, Array, Array]:
    return (truth * predicted).sum(axis=0), truth.sum(axis=0), predicted.sum(axis=0)


def _ratio(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.where(whole > 0, whole, 1))


def _r2(truth: Array, predicted: Array) -> Array:
    error = ((truth - predicted) ** 2).sum(axis=0)
    total = ((truth - truth.mean(axis=0)) ** 2).sum(axis=0)
    return np.where(np.ptp(truth, axis=0) > 0, 1 - _ratio(error, total), error == 0)
