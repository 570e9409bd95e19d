"""Finds the features that repeat each other."""

import numpy as np
from numba import njit

from merflow.learn.scaling import quantiles
from merflow.learn.study import Array, Rows

# Tukey's fences, in interquartile ranges beyond the quartiles.
FENCE = 1.5
# A matrix product with zeros for outliers understates a correlation by about the share of songs
# that are outliers in only one column. Pairs above this part of the threshold are computed exactly.
SCREEN = 0.7
# Columns screened at a time.
BLOCK = 512


def correlated_pairs(values: Array, threshold: float) -> list[Rows]:
    """For each column, the others whose |Pearson's r| with it is above the threshold.

    A song that is an outlier in either column is left out of that pair. A column that is mostly one
    value has no outliers, or nothing would be left of it.
    """
    width = values.shape[1]
    columns = np.ascontiguousarray(values.T, np.float32)
    low, high = quantiles(columns.T, (0.25, 0.75))[:, :, None]
    reach = np.where(high > low, FENCE * (high - low), np.inf)
    usual = ((columns >= low - reach) & (columns <= high + reach)).astype(np.float32)
    mean = (columns * usual).sum(axis=1, keepdims=True) / usual.sum(axis=1, keepdims=True)
    columns = (columns - mean) * usual
    columns /= np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), np.float32(1e-20))

    found = [np.empty((2, 0), np.intp)]
    for start in range(0, width, BLOCK):
        rough = np.abs(columns[start : start + BLOCK] @ columns[start:].T)
        pairs = start + np.array(
            np.divmod(np.flatnonzero(rough > SCREEN * threshold), width - start)
        )
        pairs = np.ascontiguousarray(pairs[:, pairs[0] < pairs[1]])
        found.append(pairs[:, _correlations(columns, usual, pairs) > threshold])
    pairs = np.hstack(found)
    column, partner = np.hstack([pairs, pairs[::-1]])
    order = np.argsort(column)
    return np.split(partner[order], np.searchsorted(column[order], np.arange(1, width)))


def drop_correlated(order: Rows, partners: list[Rows]) -> Rows:
    """Goes down a ranking, and keeps each column unless a partner of it was kept."""
    dropped = np.zeros(len(order), bool)
    for column in order:
        if not dropped[column]:
            dropped[partners[column]] = True
    return np.flatnonzero(~dropped)


@njit(cache=True, fastmath=True)
def _correlations(columns: Array, usual: Array, pairs: Rows) -> Array:
    """|r| of each pair over the songs usual in both. `columns` is 0 where it is not usual."""
    result = np.zeros(pairs.shape[1], np.float32)
    for pair in range(len(result)):
        a, b = pairs[0, pair], pairs[1, pair]
        count = sum_x = sum_y = sum_xx = sum_yy = sum_xy = np.float32(0)
        for k in range(columns.shape[1]):
            x, y = columns[a, k] * usual[b, k], columns[b, k] * usual[a, k]
            count += usual[a, k] * usual[b, k]
            sum_x += x
            sum_y += y
            sum_xx += x * x
            sum_yy += y * y
            sum_xy += x * y
        variances = (count * sum_xx - sum_x * sum_x) * (count * sum_yy - sum_y * sum_y)
        if variances > 1e-6 * count * count:
            result[pair] = min(abs(count * sum_xy - sum_x * sum_y) / np.sqrt(variances), 1.0)
    return result
