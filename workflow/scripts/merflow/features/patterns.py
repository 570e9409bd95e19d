"""Passages that recur: runs along the diagonals of a thresholded self-similarity matrix."""

import numpy as np
from numba import njit

from merflow.features.spectrum.frames import Array

# Rows of the matrix that exist at once: 2.6 MB for a 30 s clip at hop 128.
_BLOCK = 128


def pattern_lengths(vectors: Array, *, threshold: float, shortest: int, span: int) -> Array:
    """The length in frames of each stretch in which every frame resembles the one a lag later.

    `vectors` is (frames, dimensions), and two frames are alike when their product exceeds
    `threshold`. Lags and lengths under `shortest` are left out, and each pair counts once. A long
    recording is cut into equal parts of about `span` frames, each with a matrix of its own.
    """
    counts = np.zeros(len(vectors) + 1, np.int64)
    for part in np.array_split(vectors, max(round(len(vectors) / span), 1)):
        running = np.zeros(len(part), np.int32)
        for start in range(0, len(part) - shortest, _BLOCK):
            alike = part[start : start + _BLOCK] @ part[start + shortest :].T > threshold
            _follow_diagonals(alike, running, counts)
        np.add.at(counts, running, 1)
    return np.repeat(np.arange(shortest, len(counts)), counts[shortest:])


@njit(cache=True)
def _follow_diagonals(alike: Array, running: Array, counts: Array) -> None:
    """Extend the run on each diagonal through these rows, and count by length those that end."""
    for row in range(alike.shape[0]):
        later = alike[row, row:]
        for diagonal in range(len(later)):
            if later[diagonal]:
                running[diagonal] += 1
            elif running[diagonal]:
                counts[running[diagonal]] += 1
                running[diagonal] = 0
