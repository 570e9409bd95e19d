"""Puts heavy-tailed features with nulls on one scale."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from merflow.learn.study import Array, Rows

if TYPE_CHECKING:
    from pandas import DataFrame

# The scale is linear within about this many interquartile ranges of the median, and logarithmic
# beyond.
LINEAR_RANGE = 1.5
# Standard deviations. Without a limit, one song with a rare instrument is far from all others.
LIMIT = 5.0
# A column that varies by less than this share of its size holds only rounding errors.
ROUNDING = 1e-12
LARGEST = 1e30


@dataclass(frozen=True)
class Scaler:
    """Fills nulls with the median, compresses the tails and standardises. One entry a column."""

    columns: list[str]
    median: Array
    spread: Array
    mean: Array
    deviation: Array

    @classmethod
    def fit(cls, frame: "DataFrame") -> Self:
        """Learns the scale of every column that varies, and leaves out the rest."""
        values = _numbers(frame)
        least, low, median, high, most = quantiles(values, (0, 0.25, 0.5, 0.75, 1))
        noise = ROUNDING * np.maximum(np.abs(least), np.abs(most))
        varies = np.flatnonzero(most - least > noise)
        spread = LINEAR_RANGE * np.where(high - low > noise, high - low, (most - least) / 4)
        median, spread = median[varies], spread[varies]
        compressed = _compress(values[:, varies], median, spread)
        names = frame.columns[varies].tolist()
        return cls(names, median, spread, compressed.mean(axis=0), compressed.std(axis=0))

    def transform(self, frame: "DataFrame") -> Array:
        """Songs × columns, float32."""
        compressed = _compress(_numbers(frame[self.columns]), self.median, self.spread)
        scaled = np.clip((compressed - self.mean) / self.deviation, -LIMIT, LIMIT)
        return np.ascontiguousarray(scaled, np.float32)

    def select(self, kept: Rows) -> "Scaler":
        """The scaler of some columns, in the order given."""
        arrays = (self.median, self.spread, self.mean, self.deviation)
        return Scaler([self.columns[index] for index in kept], *(part[kept] for part in arrays))


def quantiles(values: Array, levels: tuple[float, ...]) -> Array:
    """Levels × columns, ignoring NaN. Many times faster than `np.nanquantile`, and silent."""
    ordered = np.sort(values, axis=0)
    last = np.maximum(len(values) - np.isnan(values).sum(axis=0) - 1, 0)
    positions = np.outer(levels, last)
    below, above = (
        np.take_along_axis(ordered, rounded(positions).astype(np.intp), axis=0)
        for rounded in (np.floor, np.ceil)
    )
    return np.asarray(below + (above - below) * (positions % 1))


def _numbers(frame: "DataFrame") -> Array:
    values = frame.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.abs(values) < np.finfo(np.float64).max / 8, values, np.nan)


def _compress(values: Array, median: Array, spread: Array) -> Array:
    with np.errstate(over="ignore"):
        offsets = np.clip((values - median) / spread, -LARGEST, LARGEST).astype(np.float32)
    offsets[np.isnan(offsets)] = 0
    return np.asarray(np.arcsinh(offsets))
