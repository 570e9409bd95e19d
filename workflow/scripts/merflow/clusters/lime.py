"""LIME (Ribeiro, Singh and Guestrin, 2016): a linear model of a function around one song."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from merflow.learn.study import Array

# How far each feature is moved, in standard deviations.
STEP = 0.5
FEWEST_NEIGHBOURS = 1024
# Neighbours that are held in memory at once.
CHUNK = 512


class Local(NamedTuple):
    weights: Array
    """The function's change for one standard deviation of each feature."""
    fit: float
    """The share of the function's variance among the neighbours that the weights explain."""


def explain_locally(function: Callable[[Array], Array], song: Array, seed: int) -> Local:
    """`function` takes songs × scaled features to one number a song.

    Neighbours step up or down in every feature, by the columns of a Hadamard matrix and their
    opposites. All are then equally near, which settles LIME's weighting, and the features are
    uncorrelated among them, so that least squares needs no penalty however many features there are.
    """
    random = np.random.default_rng(seed)
    order = max(FEWEST_NEIGHBOURS, 1 << (len(song) - 1).bit_length())
    columns = random.permutation(order)[: len(song)].astype(np.uint32)
    first = random.choice(np.array([-STEP, STEP], np.float32), len(song))
    weights, values = np.zeros(len(song)), []
    for rows in np.arange(order, dtype=np.uint32).reshape(-1, CHUNK, 1):
        # An entry of Sylvester's Hadamard matrix is negative where its row and column share an odd
        # number of bits. The whole matrix would take 270 MB for the block-level features.
        steps = first * (1 - 2 * (np.bitwise_count(rows & columns) & 1).view(np.int8))
        up, down = function(song + steps), function(song - steps)
        weights += (up - down).astype(np.float32) @ steps / (2 * order * STEP**2)
        values += [up, down]
    variance = float(np.var(values))
    return Local(weights, float(np.square(STEP * weights).sum() / variance) if variance else 1.0)
