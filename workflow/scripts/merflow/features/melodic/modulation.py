"""Vibrato and tremolo: regular swings of a note's pitch, and of its salience."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from merflow.audio.pitch_track import FRAME_RATE, WINDOW, to_hz
from merflow.audio.signal import RATE
from merflow.audio.spans import runs
from merflow.features.glossary import Term
from merflow.features.melodic.melody import Melody, span_means
from merflow.features.statistics import Features, ratio, summarise

# 5 to 8 Hz, and the error of measuring a rate from two cycles.
_RATE_HZ = (4.75, 8.25)
# What a single swing may stray to, and how many in a row make an oscillation.
_SWING_RATE_HZ = (3.5, 11.0)
_LEAST_SWINGS = 4
# A swing this many times its neighbour is a move to another note, or an attack.
_UNEVENNESS = 2.5
# Either side of the mean, and about the least that a listener notices.
_LEAST_VIBRATO_CENTS = 10.0
_LEAST_TREMOLO_DB = 0.5
# The Hann window smooths pitch and level much as a Gaussian of this deviation would.
_SMOOTHING_SECONDS = 0.17 * WINDOW / RATE
_MIDDLE_C = 60


class Oscillations(NamedTuple):
    """Parallel arrays with one entry for each stretch of a note that oscillates."""

    note: NDArray[np.int64]
    seconds: NDArray[np.float64]
    rate: NDArray[np.float64]
    """Hz."""
    extent: NDArray[np.float64]
    """Either side of the mean: cents for vibrato, dB for tremolo."""


def find_vibrato(melody: Melody) -> Oscillations:
    """Oscillations of pitch."""
    return _oscillations(melody, 100 * melody.midi, _LEAST_VIBRATO_CENTS)


def find_tremolo(melody: Melody) -> Oscillations:
    """Oscillations of salience."""
    level = 20 * np.log10(np.where(melody.salience > 0, melody.salience, np.nan))
    return _oscillations(melody, level, _LEAST_TREMOLO_DB)


def oscillation_features(kind: str, found: Oscillations, melody: Melody) -> Features:
    """The features of `kind`, which is "vibrato" or "tremolo"."""
    name, line = f"expressivity.{kind}", melody.line
    notes = np.unique(found.note)
    high = line.pitch >= _MIDDLE_C
    return {
        f"{name}_presence": float(notes.size > 0),
        f"{name}_notes": ratio(notes.size, line.pitch.size),
        f"{name}_per_second": ratio(notes.size, line.seconds),
        f"{name}_coverage": ratio(found.seconds.sum(), line.durations.sum()),
        f"{name}_high_coverage": ratio(
            found.seconds[high[found.note]].sum(), line.durations[high].sum()
        ),
        **summarise(f"{name}_rate", found.rate),
        **summarise(f"{name}_extent", found.extent),
        **summarise(f"{name}_duration", found.seconds),
        **summarise(f"{name}_base_frequency", to_hz(melody.notes.midi[notes])),
    }


def _oscillations(melody: Melody, series: NDArray[np.float64], least: float) -> Oscillations:
    """Runs of even swings, from one turning point of `series` to the next."""
    note, frame, value = _turning_points(series, melody.notes.start, melody.notes.stop, least)
    rate, extent = FRAME_RATE / (2 * np.abs(np.diff(frame))), np.abs(np.diff(value)) / 2
    swing = (np.diff(note) == 0) & (rate >= _SWING_RATE_HZ[0]) & (rate <= _SWING_RATE_HZ[1])
    even = np.maximum(extent[1:], extent[:-1]) < _UNEVENNESS * np.minimum(extent[1:], extent[:-1])
    # A run of linked pairs of swings from `first` spans the turning points `first` to `last`.
    first, last = (runs(swing[1:] & swing[:-1] & even) + np.array([0, 1])).T
    swings = last - first
    rate = swings * FRAME_RATE / (2 * (frame[last] - frame[first]))
    kept = (swings >= _LEAST_SWINGS) & (rate >= _RATE_HZ[0]) & (rate <= _RATE_HZ[1])
    first, last, rate = first[kept], last[kept], rate[kept]
    smoothing = np.exp(-0.5 * (2 * np.pi * rate * _SMOOTHING_SECONDS) ** 2)
    return Oscillations(
        note=note[first].astype(np.int64),
        # A quarter of a cycle leads up to the first turning point, and one follows the last.
        seconds=(last - first + 1) / (2 * rate),
        rate=rate,
        extent=span_means(extent, first, last) / smoothing,
    )


@njit(cache=True)
def _turning_points(
    series: NDArray[np.float64], start: NDArray[np.int64], stop: NDArray[np.int64], least: float
) -> NDArray[np.float64]:
    """Rows of note, fractional frame and value, for the peaks and troughs inside notes.

    A turn counts once the series has come back from it by `2 * least`.
    """
    points = np.empty((3, series.size))
    count = 0
    for note in range(start.size):
        high = low = start[note]
        direction = 0
        for frame in range(start[note], stop[note]):
            if series[frame] > series[high]:
                high = frame
            if series[frame] < series[low]:
                low = frame
            if direction >= 0 and series[high] - series[frame] > 2 * least:
                turn, direction = high, -1
            elif direction <= 0 and series[frame] - series[low] > 2 * least:
                turn, direction = low, 1
            else:
                continue
            high = low = frame
            if turn > start[note]:
                before, after = series[turn] - series[turn - 1], series[turn] - series[turn + 1]
                points[0, count] = note
                points[1, count] = turn + 0.5 * (before - after) / (before + after)
                points[2, count] = series[turn]
                count += 1
    return points[:, :count]


def _terms(kind: str, item: str, unit: str, detection: str) -> list[Term]:
    name = f"expressivity.{kind}"
    return [
        Term(f"{name}_presence", "0 or 1", f"Whether any note has {kind}.", item, detection),
        Term(f"{name}_notes", "share", f"Notes with {kind}, among all notes.", item),
        Term(f"{name}_per_second", "1/s", f"Notes with {kind}.", item),
        Term(f"{name}_coverage", "share", f"Note time with {kind}.", item),
        Term(f"{name}_high_coverage", "share", f"Time with {kind} in notes from C4 up.", item),
        Term(f"{name}_rate", "Hz", f"Speed of {kind}.", item),
        Term(f"{name}_extent", unit, f"Depth of {kind}, either side of the mean.", item),
        Term(f"{name}_duration", "s", f"Length of each stretch of {kind}.", item),
        Term(f"{name}_base_frequency", "Hz", f"Pitch of the notes with {kind}.", item),
    ]


GLOSSARY = [
    *_terms("vibrato", "3.2.7 (5)", "cents", "Two cycles or more at 5 to 8 Hz, over ±10 cents."),
    *_terms("tremolo", "3.2.7 (6)", "dB", "Two cycles or more at 5 to 8 Hz, over ±0.5 dB."),
]
