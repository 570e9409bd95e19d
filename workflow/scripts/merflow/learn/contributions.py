"""What each block of features adds: the score with it alone, and the score without it."""

from collections import defaultdict

import numpy as np
import pandas as pd

from merflow.learn.folds import Fold, outer_folds
from merflow.learn.metrics import decide, guess, headline
from merflow.learn.predictors import Kernel, Products
from merflow.learn.reduction import Reduction
from merflow.learn.ridge import USUAL_FOCUS, USUAL_GAMMA, USUAL_PENALTY, emphasis, fit_ridge
from merflow.learn.scaling import Scaler
from merflow.learn.settings import PROTOCOLS, Evaluation
from merflow.learn.study import Array, Cohort

COLUMNS = ["aspect", "block", "features", "alone", "alone_sd", "without", "without_sd", "full"]
# Less of the whole than this would be lost to rounding in a subtraction.
LEAST_SHARE = 0.01
# Multi-label: the best threshold on probabilities is half the best F1, which is often about 0.7.
THRESHOLD = 0.35


def contributions(
    cohort: Cohort,
    features: pd.DataFrame,
    blocks: dict[str, dict[str, list[str]]],
    evaluation: Evaluation,
) -> pd.DataFrame:
    """A row for each block (aspect → block → columns), on the most honest protocol's folds.

    A search for each of dozens of subsets would take longer than the study, so all are scored with
    the `kernel` model at its usual settings.
    """
    protocol = min(evaluation.protocols, key=PROTOCOLS.index)
    named = {(aspect, name): names for aspect in blocks for name, names in blocks[aspect].items()}
    scores: dict[object, list[float]] = defaultdict(list)
    for fold in (fold for repeat in outer_folds(cohort, protocol, evaluation) for fold in repeat):
        scaler = Scaler.fit(features.iloc[fold.train])
        values = scaler.transform(features)
        weights = Reduction(values[fold.train], cohort.targets[fold.train], evaluation).weigh(
            np.arange(len(fold.train))
        )
        everything = _inner_products(values, weights)
        scores["full"].append(_score(cohort, fold, everything))
        shares = emphasis(weights, USUAL_FOCUS) ** 2
        kept = pd.Index(scaler.columns)
        for block, names in named.items():
            inside = np.flatnonzero(kept.isin(names))
            own = _inner_products(values.take(inside, axis=1), weights[inside])
            scores[block, "alone"].append(_score(cohort, fold, own))
            share = shares[inside].sum()
            if 1 - share > LEAST_SHARE:
                rest = (everything - share * own) / (1 - share)
            else:
                rest = _inner_products(np.delete(values, inside, 1), np.delete(weights, inside))
            scores[block, "without"].append(_score(cohort, fold, rest))
    rows = [
        (
            *block,
            len(names),
            *pd.Series(scores[block, "alone"]).agg(["mean", "std"]),
            *pd.Series(scores[block, "without"]).agg(["mean", "std"]),
            np.mean(scores["full"]),
        )
        for block, names in named.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _inner_products(values: Array, weights: Array) -> Array:
    emphasised = values * emphasis(weights, USUAL_FOCUS)
    return np.asarray(emphasised @ emphasised.T)


def _score(cohort: Cohort, fold: Fold, inner: Array) -> float:
    truth = cohort.truth
    if not inner.diagonal().any():
        predicted = guess(cohort.kind, truth[fold.train], len(fold.test))
        return headline(cohort.kind, truth[fold.test], predicted)
    matrix = Kernel("rbf", USUAL_GAMMA).matrix(Products(inner, inner.diagonal(), inner.diagonal()))
    coefficients, bias = fit_ridge(matrix, fold.train, truth, USUAL_PENALTY)
    scores = matrix[fold.test] @ coefficients + bias
    return headline(cohort.kind, truth[fold.test], decide(cohort.kind, scores, THRESHOLD))
