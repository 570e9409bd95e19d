"""A line of pitch cut into notes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from merflow.audio.pitch_track import FRAME_RATE, to_midi
from merflow.audio.spans import runs

# A new note must explain this many semitone-seconds of pitch. Half a cycle of a wide vibrato
# (±100 cents at 5 Hz) offers 0.04, and a neighbour note of 130 ms a semitone away 0.065 each way.
_NEW_NOTE_COST = 0.06 * FRAME_RATE
# Notes are fitted on a grid finer than the semitone, so that tuning does not matter.
_LEVEL_SEMITONES = 0.25
# A pitch that keeps moving this fast (semitones a frame; 4 a second) is on its way to a note.
SLIDE_STEP = 4 / FRAME_RATE
_SLIDE_SHARE = 0.75
# Salience that falls below this share of the peaks on both sides parts two notes of one pitch.
# Tremolo of ±50% stays above it.
_DIP = 0.3
# 58 ms, the analysis window.
_SHORTEST = 5


class Segments(NamedTuple):
    """Parallel arrays with one entry a note, in order of onset."""

    start: NDArray[np.int64]
    """Index of the first frame."""
    stop: NDArray[np.int64]
    """Index after the last frame."""
    midi: NDArray[np.float64]
    """Median pitch, as a fractional MIDI number."""
    salience: NDArray[np.float64]
    """Median salience."""


def segment(hz: NDArray[np.float32], salience: NDArray[np.float32]) -> Segments:
    """The notes of a contour or a melody, which has an entry a frame and 0 Hz in rests.

    Vibrato stays within its note, and a slide belongs to the note that it leads to.
    """
    voiced = hz > 0
    midi = to_midi(np.where(voiced, hz, 1))
    salience = np.ascontiguousarray(salience, dtype=np.float32)
    spans = []
    for first, last in runs(voiced).tolist():
        if last - first < _SHORTEST:
            continue
        dips = first + np.flatnonzero(_dips(salience[first:last]))
        for start, stop in pairwise([first, *dips.tolist(), last]):
            spans += [(start + a, start + b) for a, b in _notes(midi[start:stop])]
    starts, stops = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    return Segments(
        starts,
        stops,
        np.array([_median(midi[a:b]) for a, b in spans]),
        np.array([_median(salience[a:b]) for a, b in spans]),
    )


def tuning(midi: NDArray[np.float64], weights: ArrayLike) -> float:
    """Semitones, from -0.5 to 0.5, by which pitches lie above those of A = 440 Hz."""
    return float(np.angle(np.dot(weights, np.exp(2j * np.pi * midi))) / (2 * np.pi))


def _median(values: NDArray[np.floating]) -> float:
    """Several times as fast as NumPy's on the few frames of a note."""
    ordered = np.sort(values)
    return float(ordered[(values.size - 1) // 2] + ordered[values.size // 2]) / 2


def _notes(midi: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Start and stop of each note in an unbroken stretch of pitch."""
    steps = np.diff(midi)
    edges = [0, *np.flatnonzero(_level_changes(midi)).tolist(), midi.size]
    notes: list[tuple[int, int]] = []
    onset = 0
    for start, stop in pairwise(edges):
        within = steps[start : stop - 1]
        moving = max(np.count_nonzero(within > SLIDE_STEP), np.count_nonzero(within < -SLIDE_STEP))
        if stop - start >= _SHORTEST and moving < _SLIDE_SHARE * within.size:
            notes.append((onset, stop))
            onset = stop
    # What is left leads nowhere: it is the last note's fall, or a note that is all slide.
    if notes:
        notes[-1] = (notes[-1][0], midi.size)
    elif midi.size >= _SHORTEST:
        notes.append((0, midi.size))
    return notes


@njit(cache=True)
def _level_changes(midi: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Where the best fit of a staircase steps: least absolute error, at a cost for each step."""
    low = high = midi[0]
    for pitch in midi:
        low, high = min(low, pitch), max(high, pitch)
    levels = int((high - low) / _LEVEL_SEMITONES) + 2
    cost = np.zeros(levels)
    since = np.zeros(levels, dtype=np.int64)
    onset = np.zeros(midi.size, dtype=np.int64)
    least = 0.0
    for frame in range(midi.size):
        stepping, least = least + _NEW_NOTE_COST, np.inf
        for level in range(levels):
            if cost[level] > stepping:
                cost[level], since[level] = stepping, frame
            cost[level] += abs(midi[frame] - low - level * _LEVEL_SEMITONES)
            if cost[level] < least:
                least, onset[frame] = cost[level], since[level]
    changes = np.zeros(midi.size, dtype=np.bool_)
    frame = onset[-1]
    while frame > 0:
        changes[frame] = True
        frame = onset[frame - 1]
    return changes


@njit(cache=True)
def _dips(salience: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The lowest frame of each deep valley."""
    dips = np.zeros(salience.size, dtype=np.bool_)
    peak = valley = 0
    for frame in range(salience.size):
        if salience[valley] < _DIP * min(salience[peak], salience[frame]):
            dips[valley] = True
            peak = valley = frame
        elif salience[frame] > salience[peak]:
            peak = valley = frame
        elif salience[frame] < salience[valley]:
            valley = frame
    return dips
