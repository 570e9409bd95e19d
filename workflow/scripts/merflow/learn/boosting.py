"""scikit-learn's histogram gradient boosting, one booster for each class, kept as arrays."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from merflow.learn.links import loss
from merflow.learn.predictors import Trees
from merflow.learn.scaling import Scaler
from merflow.learn.study import Array, Rows
from merflow.learn.training import Outcome, Training

# Trees choose among features themselves, so X only bounds the time. Embeddings are not cut.
MOST_FEATURES = 200
ROUNDS = (10, 20, 40, 60, 80, 100)
DEPTH = 3
# Small, decorrelated trees suit a few hundred to a few thousand songs.
BOOSTER = {"max_depth": DEPTH, "max_bins": 32, "max_features": 0.3, "l2_regularization": 1.0}
LEAF_SONGS = 10
# The log odds given to a class that the training songs always or never have.
CERTAIN = 5.0
NODE_FIELDS = ("value", "feature_idx", "num_threshold", "left", "right", "is_leaf")


def fit_trees(
    scaler: Scaler, values: Array, kind: str, truth: Array, rounds: int, seed: int
) -> Trees:
    """Boosts each column of `truth` on scaled `values`."""
    method = (
        HistGradientBoostingRegressor if kind == "continuous" else HistGradientBoostingClassifier
    )
    # Node 0 is an empty leaf, the tree of every class that needs none.
    tables = [np.array([[0.0, 0, 0, 0, 0, 1]])]
    roots = np.zeros((rounds, truth.shape[1]), np.intp)
    bias = truth[0] * 1.0 if kind == "continuous" else CERTAIN * (2.0 * truth[0] - 1)
    count = 1
    for index in np.flatnonzero(np.ptp(truth, axis=0)):
        booster = method(
            max_iter=rounds,
            min_samples_leaf=min(LEAF_SONGS, len(values) // LEAF_SONGS + 1),
            early_stopping=False,
            random_state=seed,
            **BOOSTER,
        ).fit(values, truth[:, index])
        # scikit-learn has no public way to read these trees. A test compares the predictions.
        bias[index] = booster._baseline_prediction.item()
        for step, (tree,) in enumerate(booster._predictors):
            table = np.column_stack([tree.nodes[name] for name in NODE_FIELDS])
            own = np.arange(len(table))[:, None]
            table[:, 3:5] = count + np.where(table[:, 5:], own, table[:, 3:5])
            roots[step, index] = count
            tables.append(table)
            count += len(table)
    value, column, threshold, left, right, _ = np.vstack(tables).T
    column, left, right = (part.astype(np.intp) for part in (column, left, right))
    return Trees(scaler, roots, column, threshold, left, right, value, bias, DEPTH)


def search_boosting(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Chooses the number of rounds by the loss on the folds."""
    size = training.sizes((min(max(top_x), MOST_FEATURES),))[0]

    def fit(rows: Rows, order: Rows, rounds: int) -> Trees:
        values = training.values[np.ix_(rows, order[:size])]
        scaler, seed = training.scaler.select(order[:size]), training.evaluation.seed
        return fit_trees(scaler, values, training.kind, training.truth[rows], rounds, seed)

    held_out: dict[int, list[Array]] = {rounds: [] for rounds in ROUNDS}
    for (train, test), order in zip(training.folds, training.fold_orders, strict=True):
        trees = fit(train, order, max(ROUNDS))
        songs = training.frame.iloc[test]
        for rounds, scores in held_out.items():
            scores.append(replace(trees, roots=trees.roots[:rounds]).scores(songs))
    kind = "continuous" if training.kind == "continuous" else "multi"
    best = min(ROUNDS, key=lambda n: loss(kind, training.held_out_truth, np.vstack(held_out[n])))
    predictor = fit(training.rows, training.order, best)
    return Outcome(predictor, held_out[best], {"rounds": best, "top_x": size})
