"""Notes on a grid of frames."""

import numpy as np
from numpy.typing import NDArray

from merflow.audio.notes import Notes
from merflow.audio.signal import RATE

FRAME_RATE = RATE / 128
"""The thesis's hop."""


def sounding(notes: Notes) -> NDArray[np.int64]:
    """How many notes sound in each frame of the piece."""
    frames = round(notes.duration * FRAME_RATE)

    def count(times: NDArray[np.float64]) -> NDArray[np.int64]:
        return np.bincount(np.rint(times * FRAME_RATE).astype(np.int64), minlength=frames)[:frames]

    return np.cumsum(count(notes.start) - count(notes.end))
