"""A pitch track, as NumPy's archive of arrays."""

from pathlib import Path

import numpy as np

from merflow.audio.pitch_track import Pitch


def write(path: Path, pitch: Pitch) -> None:
    with path.open("wb") as file:
        np.savez(file, **vars(pitch))


def read(path: Path) -> Pitch:
    with np.load(path) as arrays:
        return Pitch(**arrays)
