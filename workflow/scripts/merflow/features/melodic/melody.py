"""The predominant melody, as frames and as notes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from merflow.audio.pitch_track import FRAME_RATE, Pitch, to_midi
from merflow.audio.segmentation import Segments, segment, tuning
from merflow.features.melodic.sequence import Line


@dataclass(frozen=True)
class Melody:
    midi: NDArray[np.float64]
    """Fractional MIDI number of each frame, NaN in rests."""
    salience: NDArray[np.float64]
    """Of each frame, 0 in rests."""
    notes: Segments
    line: Line
    """The same notes, in seconds and whole semitones."""
    tuning: float
    """Semitones by which the song's notes lie above those of A = 440 Hz."""


def find_melody(pitch: Pitch) -> Melody:
    """Cuts the melody into notes, and names them by the song's own tuning."""
    notes = segment(pitch.melody, pitch.salience)
    offset = tuning(notes.midi, notes.stop - notes.start)
    line = Line(
        start=notes.start / FRAME_RATE,
        end=notes.stop / FRAME_RATE,
        pitch=np.rint(notes.midi - offset).astype(np.int64),
        intensity=notes.salience,
        seconds=pitch.duration,
    )
    midi = to_midi(np.where(pitch.melody > 0, pitch.melody, np.nan))
    return Melody(midi, pitch.salience.astype(np.float64), notes, line, offset)


def span_means(
    values: NDArray[np.float64], start: NDArray[np.int64], stop: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The mean of each `values[start:stop]`. NaN may lie between the spans, but not in them."""
    total = np.concatenate(([0], np.nancumsum(values)))
    return np.asarray((total[stop] - total[start]) / (stop - start))
