"""Notes in the forms that the audio features read: a melody, a chromagram and onsets."""

import numpy as np
from numpy.typing import NDArray

from merflow.audio.notes import Notes
from merflow.features.melodic.sequence import Line
from merflow.features.standard.analysis import FRAME_RATE
from merflow.features.standard.chroma import NOTES, STEP_RATE, Chroma
from merflow.features.standard.onsets import Onsets

# A pianist's chord spreads over about this long.
_TOGETHER_SECONDS = 0.035
# A note more than a fifth under a melody note that still sounds is accompaniment.
_ACCOMPANIMENT_SEMITONES = 7
_MIDDLE_C = 60


def event_starts(notes: Notes) -> NDArray[np.int64]:
    """The index of the first note of each event: the notes that are struck together."""
    return np.flatnonzero(np.diff(notes.start, prepend=-np.inf) > _TOGETHER_SECONDS)


def event_tops(notes: Notes) -> NDArray[np.int64]:
    """The index of each event's highest note."""
    firsts = event_starts(notes)
    sizes = np.diff(firsts, append=notes.start.size)
    return np.lexsort((-notes.pitch, np.repeat(firsts, sizes)))[firsts]


def skyline(notes: Notes) -> Line:
    """The highest line (Uitdenbogerd and Zobel 1999). Each of its notes ends by the next."""
    kept: list[int] = []
    for top in event_tops(notes).tolist():
        covered = (
            bool(kept)
            and notes.end[kept[-1]] > notes.start[top] + _TOGETHER_SECONDS
            and notes.pitch[kept[-1]] - notes.pitch[top] > _ACCOMPANIMENT_SEMITONES
        )
        if not covered:
            kept.append(top)
    start = notes.start[kept]
    end = np.minimum(notes.end[kept], np.append(start[1:], np.inf))
    return Line(start, end, notes.pitch[kept], notes.velocity[kept].astype(float), notes.duration)


def chromagram(notes: Notes) -> Chroma:
    """The sounding pitch classes by velocity, and the class of the lowest note under middle C."""
    steps = int(notes.duration * STEP_RATE) + 1
    first = np.minimum(np.rint(notes.start * STEP_RATE), steps - 1).astype(np.int64)
    stop = np.clip(np.rint(notes.end * STEP_RATE), first + 1, steps).astype(np.int64)
    changes = np.zeros((steps + 1, 128), dtype=np.int32)
    np.add.at(changes, (first, notes.pitch), notes.velocity)
    np.subtract.at(changes, (stop, notes.pitch), notes.velocity)
    roll = np.cumsum(changes[:-1], axis=0, dtype=np.int32)
    classes = np.stack([roll[:, place::12].sum(axis=1) for place in range(12)], axis=1)
    low = roll[:, :_MIDDLE_C] > 0
    bass = np.eye(12)[low.argmax(axis=1) % 12] * low.any(axis=1, keepdims=True)
    return Chroma(
        classes=classes / np.maximum(classes.sum(axis=1, keepdims=True), 1),
        bass=bass,
        notes=roll[:, NOTES].astype(np.float64),
        sustained=np.ones(steps),
        tuning=0.0,
        tuning_strength=1.0,
    )


def onsets(notes: Notes) -> Onsets:
    """An onset an event, as strong as the root of the sum of its notes' velocities."""
    firsts = event_starts(notes)
    times = notes.start[firsts]
    weights = np.sqrt(np.add.reduceat(notes.velocity, firsts))
    size = int(notes.duration * FRAME_RATE) + 2
    # Sharing each onset between its two frames keeps a steady pulse steady.
    late, frame = np.modf(times * FRAME_RATE)
    frames = frame.astype(np.int64)
    strength = np.zeros(size)
    np.add.at(strength, frames, weights * (1 - late))
    np.add.at(strength, frames + 1, weights * late)
    return Onsets(levels=np.zeros((size, 0)), strength=strength, frames=frames, times=times)
