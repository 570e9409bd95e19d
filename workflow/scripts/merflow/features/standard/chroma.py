"""Pitch classes from spectral peaks, with the tuning corrected and overtones explained away."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from merflow.features.spectrum.frames import Array
from merflow.features.standard.analysis import FRAME_RATE, Analysis
from merflow.features.standard.series import divide, pool, shares

NAMES = ("c", "cs", "d", "ds", "e", "f", "fs", "g", "gs", "a", "as", "b")

_POOL = 4
STEP_RATE = FRAME_RATE / _POOL
"""Chroma vectors a second."""

# MIDI numbers, in whole octaves from a C: partials from 33 Hz to 4 kHz, and notes up to 2 kHz.
_PARTIALS, NOTES = np.arange(24, 108), np.arange(24, 96)
# Under this the bins are wider than a semitone, and say little of the tuning.
_TUNING_FROM_HZ = 180
# Peaks that last under three frames of five are drums and noise.
_PERSISTENCE = 5
# A held note outlasts two windows that do not overlap: 0.2 s.
_HELD = 9
# Each overtone's strength over the one before, as in Mauch and Dixon's (2010) NNLS chroma.
_OVERTONES, _OVERTONE_DECAY = 8, 0.7
_ITERATIONS = 30
# Chords are mostly voiced from C2 to C6. The bass fades out over the octave under middle C.
_HARMONY_WEIGHT = np.interp(NOTES, (28, 48, 79, 96), (0, 1, 1, 0))
_BASS_WEIGHT = np.interp(NOTES, (48, 60), (1, 0))
_TINY = 1e-9


@dataclass(frozen=True)
class Chroma:
    """Pitch classes from C, (steps, 12). A step sums to 1, or to 0 where nothing is pitched."""

    classes: Array
    bass: Array
    notes: Array
    """The strength of each of `NOTES` before the octaves are folded, (steps, notes)."""
    sustained: Array
    """The share of each step's peaks that last, as notes do and drums do not, (steps,)."""
    tuning: float
    """Semitones from A = 440 Hz."""
    tuning_strength: float
    """1 when every partial lies on the tuned semitones, and 0 when they lie anywhere."""


def chromagram(analysis: Analysis) -> Chroma:
    """Gather the peaks into semitones, find the notes behind them, and fold the octaves."""
    peaks = analysis.peaks
    pitch = 69 + 12 * np.log2(peaks.frequency / 440)
    # The root keeps a loud bass or voice from hiding the chord.
    weight = np.sqrt(peaks.amplitude)
    tuning, strength = _tuning(pitch, peaks.amplitude * (peaks.frequency > _TUNING_FROM_HZ))
    semitones = analysis.on_timeline(_semitones(pitch - np.nan_to_num(tuning), weight), silence=0)
    lasting = ndimage.median_filter(semitones, size=(_PERSISTENCE, 1))
    notes = _notes(pool(lasting, _POOL))
    held = ndimage.grey_opening(semitones, size=(_HELD, 1)).sum(axis=1)
    return Chroma(
        classes=_fold(notes * _HARMONY_WEIGHT),
        bass=_fold(notes * _BASS_WEIGHT),
        notes=notes,
        sustained=divide(pool(held, _POOL), pool(semitones.sum(axis=1), _POOL)),
        tuning=tuning,
        tuning_strength=strength,
    )


def _tuning(pitch: Array, weight: Array) -> tuple[float, float]:
    """Angle and length of the circular mean of the peaks' places within a semitone."""
    angle = np.float32(2 * np.pi) * pitch
    x, y = (float(divide((weight * wave(angle)).sum(), weight.sum())) for wave in (np.cos, np.sin))
    return float(np.arctan2(y, x) / (2 * np.pi)), float(np.hypot(x, y))


def _semitones(pitch: Array, weight: Array) -> Array:
    """(frames, partials). A peak counts less the further it lies from its semitone."""
    nearest = np.rint(pitch)
    index = nearest.astype(np.int64) - _PARTIALS[0]
    inside = (index >= 0) & (index < len(_PARTIALS))
    cells = index + len(_PARTIALS) * np.arange(len(pitch))[:, None]
    tapered = weight * np.cos(np.pi * (pitch - nearest))
    sums = np.bincount(cells[inside], tapered[inside], len(pitch) * len(_PARTIALS))
    return sums.reshape(-1, len(_PARTIALS)).astype(np.float32)


@cache
def _dictionary() -> Array:
    """The partials of each note, (notes, partials)."""
    result = np.zeros((len(NOTES), len(_PARTIALS)))
    for overtone in range(_OVERTONES):
        interval = round(12 * np.log2(overtone + 1))
        result += _OVERTONE_DECAY**overtone * np.eye(*result.shape, k=interval)
    return result


def _notes(semitones: Array) -> Array:
    """The non-negative mix of notes that best gives each spectrum, by multiplicative updates.

    Without this step a note's fifth harmonic, a major third, makes every chord lean to major.
    """
    dictionary = _dictionary()
    target, overlap = semitones @ dictionary.T, dictionary @ dictionary.T
    # A note whose fundamental is absent starts at zero, and stays there.
    notes: Array = semitones[:, : len(NOTES)].astype(np.float64)
    for _ in range(_ITERATIONS):
        notes *= target / (notes @ overlap + _TINY)
    return notes


def _fold(notes: Array) -> Array:
    classes = notes.reshape(len(notes), -1, 12).sum(axis=1)
    result: Array = np.nan_to_num(shares(classes))
    return result
