"""Gradient boosting on histograms (Friedman 2001; Ke and others 2017), one booster a class."""

from dataclasses import replace

import numpy as np

from merflow.learn.links import link, loss
from merflow.learn.predictors import Trees
from merflow.learn.scaling import Scaler, quantiles
from merflow.learn.study import Array, Rows
from merflow.learn.training import Outcome, Training
from merflow.learn.tree import BINS, DEPTH, NODES, grow

# Trees choose among features themselves, so X only bounds the time. Embeddings are not cut.
MOST_FEATURES = 200
ROUNDS = (10, 20, 40, 60, 80, 100)
RATE = 0.1
# Each level of a tree chooses among this share of the features, which decorrelates the trees.
FEATURE_SHARE = 0.3
LEAF_SONGS = 10
# The log odds given to a class that the training songs always or never have.
CERTAIN = 5.0


def fit_trees(
    scaler: Scaler, values: Array, kind: str, truth: Array, rounds: int, seed: int
) -> Trees:
    """Boosts each column of `truth` on scaled `values`."""
    (songs, width), classes = values.shape, truth.shape[1]
    edges = _edges(values)
    bins = np.array([*map(np.searchsorted, edges, values.T)], np.uint8)
    bias = truth.mean(axis=0)
    if kind != "continuous":
        certain = (bias == 0) | (bias == 1)
        shares = np.where(certain, 0.5, bias)
        bias = np.where(certain, CERTAIN * (2 * bias - 1), np.log(shares / (1 - shares)))

    random, offered = np.random.default_rng(seed), int(np.ceil(FEATURE_SHARE * width))
    column, last_left = np.zeros((2, rounds, classes, NODES), np.intp)
    value = np.zeros(column.shape)
    scores, leaves = np.tile(bias, (songs, 1)).T.copy(), np.empty(songs, np.uint8)
    leaf_songs = min(LEAF_SONGS, songs // LEAF_SONGS + 1)
    varying = np.flatnonzero(np.ptp(truth, axis=0))
    for step in range(rounds):
        expected = link("continuous" if kind == "continuous" else "multi", scores)
        slopes = expected - truth.T
        curvatures = np.ones_like(scores) if kind == "continuous" else expected * (1 - expected)
        offers = random.random((classes, DEPTH, width)).argpartition(offered - 1)[..., :offered]
        for index in varying:
            tree = column[step, index], last_left[step, index], value[step, index]
            given = slopes[index], curvatures[index], np.sort(offers[index])
            grow(bins, *given, leaf_songs, leaves, *tree)
            scores[index] += RATE * value[step, index, leaves]

    # All trees are whole. A node that does not split sends every song to the left.
    threshold = np.pad(edges, ((0, 0), (0, 1)), constant_values=np.inf)[column, last_left]
    roots = NODES * np.arange(rounds * classes).reshape(rounds, classes)
    node = np.arange(NODES)
    left, right = (
        (roots[..., None] + np.where(node < NODES // 2, 2 * node + side, node)).ravel()
        for side in (1, 2)
    )
    nodes = column.ravel(), threshold.ravel(), left, right, RATE * value.ravel()
    return Trees(scaler, roots, *nodes, bias, DEPTH)


def _edges(values: Array) -> Array:
    """Columns × the highest value of each bin but the last.

    A value that many songs share gets a bin of its own, or the few below it could not be split off.
    """
    edges = quantiles(values, tuple(np.arange(1, BINS) / BINS)).T
    steps = np.diff(edges, prepend=-np.inf, append=np.inf)
    opens_a_tie = (steps[:, :-1] > 0) & (steps[:, 1:] == 0)
    return np.where(opens_a_tie, np.nextafter(edges.astype(values.dtype), -np.inf), edges)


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
