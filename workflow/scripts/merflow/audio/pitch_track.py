"""The pitch of a signal through time: its melody, and every line that sounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from merflow.audio.signal import RATE

# 11.6 ms: ten frames to a cycle of the fastest vibrato.
HOP = 256
FRAME_RATE = RATE / HOP
# 58 ms: the longest window that still follows vibrato, for the most resolution in a mix.
WINDOW = 1280


class Contour(NamedTuple):
    """One unbroken line of pitch, with an entry a frame from frame `start` on."""

    start: int
    hz: NDArray[np.float32]
    salience: NDArray[np.float32]


@dataclass(frozen=True)
class Pitch:
    """Frame `n` is centred on sample `n * HOP`.

    Salience is a weighted sum of the amplitudes of a pitch's harmonics, with full scale at 1.
    """

    times: NDArray[np.float64]
    """Seconds, one entry a frame."""
    melody: NDArray[np.float32]
    """Hz of the predominant melody, 0 where there is none, one entry a frame."""
    salience: NDArray[np.float32]
    """Of the melody, 0 where there is none, one entry a frame."""
    contour_start: NDArray[np.int32]
    """The first frame of each multi-F0 contour, ascending."""
    contour_length: NDArray[np.int32]
    """The number of frames of each contour."""
    contour_hz: NDArray[np.float32]
    """The frames of all contours, one contour after another."""
    contour_salience: NDArray[np.float16]
    """Parallel to `contour_hz`."""

    @property
    def duration(self) -> float:
        """Seconds, to within a frame."""
        return self.times.size / FRAME_RATE

    def contours(self) -> Iterator[Contour]:
        """The multi-F0 contours, in order of onset. The melody is made of pieces of them."""
        salience = self.contour_salience.astype(np.float32)
        stops = np.cumsum(self.contour_length)
        for start, length, stop in zip(self.contour_start, self.contour_length, stops, strict=True):
            frames = slice(stop - length, stop)
            yield Contour(int(start), self.contour_hz[frames], salience[frames])

    def layers(self) -> NDArray[np.int64]:
        """How many contours sound in each frame."""
        edges = self.times.size + 1
        starting = np.bincount(self.contour_start, minlength=edges)
        ending = np.bincount(self.contour_start + self.contour_length, minlength=edges)
        return np.cumsum(starting - ending)[:-1]


def to_midi(hz: ArrayLike) -> NDArray[np.float64]:
    """Fractional MIDI note numbers of positive frequencies."""
    return np.asarray(69 + 12 * np.log2(np.asarray(hz, dtype=np.float64) / 440))


def to_hz(midi: ArrayLike) -> NDArray[np.float64]:
    """Frequencies of fractional MIDI note numbers."""
    return 440 * np.exp2((np.asarray(midi, dtype=np.float64) - 69) / 12)
