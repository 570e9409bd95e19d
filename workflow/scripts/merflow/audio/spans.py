"""Stretches of frames, or of notes, in which something holds."""

import numpy as np
from numpy.typing import NDArray


def runs(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A row (start, stop) for each stretch where `mask` holds."""
    bounded = np.concatenate(([False], mask, [False]))
    return np.flatnonzero(bounded[1:] != bounded[:-1]).reshape(-1, 2)
