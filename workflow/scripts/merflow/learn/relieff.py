"""ReliefF (Kononenko 1994), and RReliefF (Robnik-Šikonja and Kononenko 1997) for other targets.

Both are a weighted sum, over pairs of near neighbours, of each feature's absolute difference.
Every column counts as numeric, however few values it has.
"""

import numpy as np
from numba import njit

from merflow.learn.study import Array, Rows

# Columns a tile: four rows of it stay in the first-level cache, and BAND rows in the second.
TILE = 1024
BAND = 128
# Columns summed at a time over all pairs, so that every song's share stays in cache.
STRIP = 256


def manhattan(values: Array) -> Array:
    """The distances (rows × rows) between the rows of a float32 matrix."""
    count = len(values)
    padded_count = -(-count // 4) * 4
    distances = np.zeros((padded_count, padded_count), np.float32)
    for start in range(0, values.shape[1], TILE):
        _add_distances(_padded(values[:, start : start + TILE], padded_count), distances)
    below = np.tril(distances[:count, :count], -1)
    return np.asarray(below + below.T)


def relieff(values: Array, distances: Array, targets: Array, neighbours: int) -> Array:
    """Weighs each column of `values` (songs × features, float32, on comparable scales).

    `targets` is a class a song, or songs × dimensions of numbers or of 0/1 labels.
    """
    if len(values) < 2:
        return np.zeros(values.shape[1])
    distances = distances.copy()
    np.fill_diagonal(distances, np.inf)
    pairs = _class_pairs if targets.ndim == 1 else _graded_pairs
    shares = pairs(distances, targets, neighbours)
    # A pair's difference is the same from both sides, so each is visited once.
    shares = np.tril(shares + shares.T)
    first, second = np.divmod(np.flatnonzero(shares != 0), len(shares))
    starts = np.searchsorted(first, np.arange(len(values) + 1))
    shares = shares[first, second]
    weights = np.zeros(-(-values.shape[1] // STRIP) * STRIP)
    for start in range(0, values.shape[1], STRIP):
        strip = _padded(values[:, start : start + STRIP], len(values))
        _add_differences(strip, starts, second, shares, weights[start:])
    return weights[: values.shape[1]] / len(values)


def _padded(values: Array, rows: int) -> Array:
    """A copy with zeros up to `rows` rows and whole blocks of vector registers."""
    padded = np.zeros((rows, -(-values.shape[1] // 64) * 64), np.float32)
    padded[: len(values), : values.shape[1]] = values
    return padded


def _nearest(distances: Array, count: int) -> Rows:
    count = min(count, distances.shape[1])
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


def _class_pairs(distances: Array, targets: Array, neighbours: int) -> Array:
    """Each pair's share: misses count for a feature by their class's prior, and hits against."""
    _, classes, sizes = np.unique(targets, return_inverse=True, return_counts=True)
    songs = np.arange(len(classes))[:, None]
    others = np.maximum(len(classes) - sizes[classes], 1)
    shares = np.zeros_like(distances)
    for index, size in enumerate(sizes):
        members = np.flatnonzero(classes == index)
        nearest = members[_nearest(distances.take(members, axis=1), neighbours)]
        hit = -1 / max(min(neighbours, size - 1), 1)
        miss = size / others / nearest.shape[1]
        shares[songs, nearest] = np.where(classes == index, hit, miss)[:, None]
    return shares


def _graded_pairs(distances: Array, targets: Array, neighbours: int) -> Array:
    """Each pair's share: a miss as far as the targets differ, and a hit as far as they agree."""
    # As many neighbours as two classes would have.
    nearest = _nearest(distances, min(2 * neighbours, len(targets) - 1))
    spans = np.ptp(targets, axis=0)
    scaled = targets / np.where(spans > 0, spans, 1)
    differ = np.abs(scaled[nearest] - scaled[:, None]).mean(axis=2)
    shares = np.zeros_like(distances)
    if 0 < differ.mean() < 1:
        balance = differ / differ.sum() - (1 - differ) / (1 - differ).sum()
        np.put_along_axis(shares, nearest, balance * len(targets), axis=1)
    return shares


@njit(cache=True, fastmath=True)
def _add_distances(tile: Array, distances: Array) -> None:
    """Adds to the lower triangle, 4 × 2 pairs at a time so that each load serves several."""
    count = len(tile)
    for band in range(0, count, BAND):
        for i in range(band, count, 4):
            for j in range(band, min(band + BAND, i + 4), 2):
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = np.float32(0)
                for k in range(tile.shape[1]):
                    a, b = tile[j, k], tile[j + 1, k]
                    x0, x1, x2, x3 = tile[i, k], tile[i + 1, k], tile[i + 2, k], tile[i + 3, k]
                    a0 += abs(x0 - a)
                    a1 += abs(x1 - a)
                    a2 += abs(x2 - a)
                    a3 += abs(x3 - a)
                    b0 += abs(x0 - b)
                    b1 += abs(x1 - b)
                    b2 += abs(x2 - b)
                    b3 += abs(x3 - b)
                for offset, sums in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3))):
                    distances[i + offset, j] += sums[0]
                    distances[i + offset, j + 1] += sums[1]


@njit(cache=True, fastmath=True)
def _add_differences(
    strip: Array, starts: Rows, partners: Rows, shares: Array, weights: Array
) -> None:
    """Song i is paired with `partners[starts[i] : starts[i + 1]]`."""
    sums = np.zeros(strip.shape[1], np.float32)
    for i in range(len(strip)):
        for pair in range(starts[i], starts[i + 1]):
            j, share = partners[pair], shares[pair]
            for k in range(len(sums)):
                sums[k] += share * abs(strip[i, k] - strip[j, k])
        for k in range(len(sums)):
            weights[k] += sums[k]
            sums[k] = 0
