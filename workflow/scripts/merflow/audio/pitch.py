"""The predominant melody and the multi-F0 contours of a signal, from one salience function."""

import numpy as np

from merflow.audio.contour_tracking import trace_contours
from merflow.audio.melody_selection import select_melody
from merflow.audio.pitch_track import FRAME_RATE, WINDOW, Pitch, to_hz
from merflow.audio.salience import find_candidates
from merflow.audio.signal import Signal


def track(
    signal: Signal,
    *,
    lowest_hz: float = 80.0,
    highest_hz: float = 1760.0,
    window: int = WINDOW,
    equal_loudness: bool = True,
) -> Pitch:
    """Tracks pitches between `lowest_hz` and `highest_hz`.

    `window` is in samples, and must hold about four periods of the lowest pitch. The default, 58
    ms, follows vibrato; 2048 separates the notes of close chords; 4096 reaches the lowest bass.
    `equal_loudness` turns the bass down as the ear does, so that it is not taken for the melody.
    """
    candidates = find_candidates(
        signal,
        lowest_hz=lowest_hz,
        highest_hz=highest_hz,
        window=window,
        equal_loudness=equal_loudness,
    )
    frames = len(candidates.midi)
    contours = trace_contours(candidates)
    hz = to_hz(contours.midi).astype(np.float32)
    chosen = select_melody(contours, frames)
    melody, salience = np.zeros((2, frames), dtype=np.float32)
    melody[contours.frame[chosen]] = hz[chosen]
    salience[contours.frame[chosen]] = contours.salience[chosen]
    return Pitch(
        times=np.arange(frames) / FRAME_RATE,
        melody=melody,
        salience=salience,
        contour_start=contours.start,
        contour_length=contours.length,
        contour_hz=hz,
        contour_salience=contours.salience.astype(np.float16),
    )
