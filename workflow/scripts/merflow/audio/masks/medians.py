"""Medians of a spectrogram: along time, along frequency, and over frames that sound alike.

Each keeps a window in sorted order for many columns at once, with no branches, so that the
compiler turns the work into vector instructions.
"""

from typing import TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

Grid: TypeAlias = NDArray[np.float32]
"""Finite values of shape (frames, bins)."""

# Columns worked on together. Their sorted windows should stay in the processor's first cache.
_LANES = 128


def along_time(grid: Grid, width: int) -> Grid:
    """The running median of an odd number of frames, mirrored at the ends."""
    rows = np.pad(np.arange(len(grid)), width // 2, mode="reflect")
    result: Grid = _running_median(np.ascontiguousarray(grid), rows, width)
    return result


def along_frequency(grid: Grid, width: int) -> Grid:
    """The running median of an odd number of bins, mirrored at the ends."""
    return np.ascontiguousarray(along_time(grid.T, width).T)


def of_frames(grid: Grid, chosen: NDArray[np.int64]) -> Grid:
    """For each row of `chosen`, the median of the odd number of frames that it lists."""
    result: Grid = _chosen_median(np.ascontiguousarray(grid), np.ascontiguousarray(chosen))
    return result


@njit(cache=True)
def _running_median(grid: Grid, rows: NDArray[np.int64], width: int) -> Grid:
    result = np.empty_like(grid)
    ranked = np.empty((width + 1, _LANES), np.float32)
    carried = np.empty(_LANES, np.float32)
    for first in range(0, grid.shape[1], _LANES):
        stop = min(first + _LANES, grid.shape[1])
        ranked.fill(np.inf)
        for step in range(len(rows)):
            if step >= width:
                _remove(ranked, grid[rows[step - width], first:stop])
            _insert(ranked, width, grid[rows[step], first:stop], carried)
            if step >= width - 1:
                _copy(ranked[width // 2], result[step - width + 1, first:stop])
    return result


@njit(cache=True)
def _chosen_median(grid: Grid, chosen: NDArray[np.int64]) -> Grid:
    result = np.empty((len(chosen), grid.shape[1]), np.float32)
    # Ranks above the median are never needed.
    kept = chosen.shape[1] // 2 + 1
    ranked = np.empty((kept, grid.shape[1]), np.float32)
    carried = np.empty(grid.shape[1], np.float32)
    for frame in range(len(chosen)):
        ranked.fill(np.inf)
        for other in chosen[frame]:
            _insert(ranked, kept, grid[other], carried)
        _copy(ranked[kept - 1], result[frame])
    return result


@njit(cache=True, inline="always")
def _insert(ranked: Grid, ranks: int, values: Grid, carried: Grid) -> None:
    """Put a value into each ascending column. The largest of the first `ranks` drops out."""
    for lane in range(len(values)):
        carried[lane] = values[lane]
    for rank in range(ranks):
        row = ranked[rank]
        for lane in range(len(values)):
            held, new = row[lane], carried[lane]
            row[lane] = held if held < new else new
            carried[lane] = new if held < new else held


@njit(cache=True, inline="always")
def _remove(ranked: Grid, values: Grid) -> None:
    """Take a value out of each ascending column. The last row is infinite, and stays so."""
    for rank in range(len(ranked) - 1):
        row, above = ranked[rank], ranked[rank + 1]
        for lane in range(len(values)):
            held, following = row[lane], above[lane]
            row[lane] = held if held < values[lane] else following


@njit(cache=True, inline="always")
def _copy(source: Grid, target: Grid) -> None:
    for lane in range(len(target)):
        target[lane] = source[lane]
