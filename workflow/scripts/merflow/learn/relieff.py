"""ReliefF (Kononenko 1994), and RReliefF (Robnik-Šikonja and Kononenko 1997) for other targets.

Both are a weighted sum, over pairs of near neighbours, of each feature's absolute difference.
Every column counts as numeric, however few values it has.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from numba import njit

from merflow.learn.study import Array, Rows

Nearest: TypeAlias = Callable[[Rows, int], Rows]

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
    for start in range(0, count, BAND):
        rows = slice(start, start + BAND)
        below = np.tril(distances[rows, rows], -1)
        distances[rows, rows] = below + below.T
        distances[rows, start + BAND :] = distances[start + BAND :, rows].T
    return distances[:count, :count]


def relieff(
    values: Array, distances: Array, targets: Array, neighbours: int, rows: Rows | None = None
) -> Array:
    """Weighs each column of `values` (songs × features, float32, on comparable scales).

    `targets` is a class a song, or songs × dimensions of numbers or of 0/1 labels. If `distances`
    holds further songs, `rows` says which of its rows these are.
    """
    count = len(values)
    if count < 2:
        return np.zeros(values.shape[1])
    pairs = _class_pairs if targets.ndim == 1 else _graded_pairs
    nearest = partial(_nearest, distances, np.arange(count) if rows is None else rows)
    partners, shares = pairs(nearest, targets, neighbours)
    # A pair's difference is the same from both sides, so each is visited once.
    songs, found = np.arange(count)[:, None], partners >= 0
    pair = np.maximum(songs, partners) * count + np.minimum(songs, partners)
    pair, which = np.unique(pair[found], return_inverse=True)
    shares = np.bincount(which, shares[found]).astype(np.float32)
    first, second = np.divmod(pair, count)
    starts = np.searchsorted(first, np.arange(count + 1))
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


def _nearest(distances: Array, rows: Rows, classes: Rows, count: int) -> Rows:
    """Songs × classes × the `count` nearest others of that class, or -1 where they run out."""
    nearest = np.full((len(rows), classes.max() + 1, min(count, len(rows) - 1)), -1)
    kept = np.empty(nearest.shape[1:], np.float32)
    for start in range(0, len(rows), BAND):
        _find_nearest(distances[rows[start : start + BAND]], start, rows, classes, kept, nearest)
    return nearest


def _class_pairs(nearest: Nearest, targets: Array, neighbours: int) -> tuple[Rows, Array]:
    """Partners and their shares: misses count for a feature by their prior, and hits against."""
    _, classes, sizes = np.unique(targets, return_inverse=True, return_counts=True)
    partners = nearest(classes, neighbours)
    others = np.maximum(len(classes) - sizes[classes], 1)[:, None]
    shares = np.where(classes[:, None] == np.arange(len(sizes)), -1, sizes / others)
    shares /= np.maximum((partners >= 0).sum(axis=2), 1)
    return partners.reshape(len(classes), -1), shares.repeat(partners.shape[2], axis=1)


def _graded_pairs(nearest: Nearest, targets: Array, neighbours: int) -> tuple[Rows, Array]:
    """The same: a miss as far as the targets differ, and a hit as far as they agree."""
    # As many neighbours as two classes would have.
    partners = nearest(np.zeros(len(targets), np.intp), 2 * neighbours)[:, 0]
    spans = np.ptp(targets, axis=0)
    scaled = targets / np.where(spans > 0, spans, 1)
    differ = np.abs(scaled[partners] - scaled[:, None]).mean(axis=2)
    if not 0 < differ.mean() < 1:
        return partners, np.zeros_like(differ)
    return partners, (differ / differ.sum() - (1 - differ) / (1 - differ).sum()) * len(targets)


@njit(cache=True)
def _find_nearest(
    band: Array, start: int, rows: Rows, classes: Rows, kept: Array, nearest: Rows
) -> None:
    """For the songs from `start` on, given their distances. Of equally near ones, the first."""
    last = kept.shape[1] - 1
    for song in range(start, start + len(band)):
        kept[:] = np.inf
        for other in range(len(rows)):
            distance, own = band[song - start, np.uint64(rows[other])], np.uint64(classes[other])
            if distance < kept[own, last] and other != song:
                place = last
                while place and distance < kept[own, place - 1]:
                    kept[own, place] = kept[own, place - 1]
                    nearest[song, own, place] = nearest[song, own, place - 1]
                    place -= 1
                kept[own, place], nearest[song, own, place] = distance, other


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
