"""Notes, as a transcriber gives them and a MIDI file holds them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Notes:
    """Parallel arrays with one entry a note, in order of onset."""

    start: NDArray[np.float64]
    """Seconds."""
    end: NDArray[np.float64]
    """Seconds."""
    pitch: NDArray[np.int64]
    """MIDI note number; for a drum, its General MIDI key."""
    velocity: NDArray[np.int64]
    """1 to 127."""
    program: NDArray[np.int64]
    """General MIDI program, 0 to 127."""
    is_drum: NDArray[np.bool_]
    duration: float
    """Seconds of music, including any silence after the last note."""
