"""Teaches the placer the clusters, and measures it on songs that it has not seen."""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from merflow.clusters.placer import NONE, Placer
from merflow.clusters.reduction import principal_axes
from merflow.learn.scaling import Scaler
from merflow.learn.study import Array, Rows

# Quaranta's best network (7.2.1), and that thesis's share of held-out songs.
UNITS = 100
FOLDS = 5
# The first layer is learnt within this many principal components. With thousands of features and
# hundreds of songs, a free one learns the songs by heart.
RANK = 50
PENALTY = 0.1
LEARNING_RATE = 0.01
BATCH = 200
STEPS = 3000
# So many held-out songs give the accuracy to about one point, so further folds are left out.
ENOUGH_HELD_OUT = 2000


def fit_placer(features: pd.DataFrame, partition: Rows, seed: int) -> Placer:
    """Learns from the songs that are in a cluster."""
    clusters = np.setdiff1d(partition, NONE)
    if NONE in partition and len(clusters):
        features, partition = features[partition != NONE], partition[partition != NONE]
    scaler = Scaler.fit(features)
    if len(clusters) < 2 or not scaler.columns:
        hidden = np.zeros((len(scaler.columns), 0)), np.zeros(0)
        return Placer(scaler, *hidden, np.zeros((0, len(clusters))), 0.0 * clusters, clusters)
    centred = scaler.transform(features)
    centre = centred.mean(axis=0)
    centred -= centre
    axes = principal_axes(centred, RANK, seed)
    # One scale for all components, so that the faint ones stay faint.
    axes /= (centred @ axes[:, 0]).std()
    batch = min(BATCH, len(centred))
    network = MLPClassifier(
        (UNITS,),
        alpha=PENALTY,
        batch_size=batch,
        learning_rate_init=LEARNING_RATE,
        max_iter=max(STEPS * batch // len(centred), 1),
        random_state=seed,
    )
    with warnings.catch_warnings():
        # The number of steps is a budget.
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit((centred @ axes).astype(float), partition)
    (inner, outer), (inner_bias, outer_bias) = network.coefs_, network.intercepts_
    if len(clusters) == 2:  # scikit-learn then has one output, the log odds of the second.
        outer, outer_bias = outer * [0, 1], outer_bias * [0, 1]
    weights = (axes @ inner).astype(np.float32)
    return Placer(scaler, weights, inner_bias - centre @ weights, outer, outer_bias, clusters)


def held_out(features: pd.DataFrame, partition: Rows, groups: Array, seed: int) -> Rows:
    """Where each song is placed by a network that saw no song of its group. `NONE` if untested."""
    placed = np.full(len(partition), NONE)
    rows = np.flatnonzero(partition != NONE)
    if (folds := min(FOLDS, len(np.unique(groups[rows])))) < 2:
        return placed
    splitter = GroupKFold(folds, shuffle=True, random_state=seed)
    for train, test in splitter.split(rows, groups=groups[rows]):
        placer = fit_placer(features.iloc[rows[train]], partition[rows[train]], seed)
        placed[rows[test]] = placer.place(features.iloc[rows[test]])["cluster"]
        if np.count_nonzero(placed) >= ENOUGH_HELD_OUT:
            break
    return placed
