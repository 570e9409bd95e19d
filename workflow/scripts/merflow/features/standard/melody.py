"""Pitch and its salience, frame by frame, and what the partials say of a pitched sound."""

import numpy as np

from merflow.audio.signal import RATE
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.analysis import BIN_HZ, Analysis
from merflow.features.standard.series import (
    autocorrelation,
    decibels,
    describe,
    divide,
    is_peak,
    mean,
    named,
    shares,
    vertex,
)
from merflow.features.statistics import Features

# Frames overlap by three quarters, so every second one still covers the signal twice.
_EVERY = 2
_SHORTEST_PERIOD, _LONGEST_PERIOD = RATE // 2000, RATE // 50
# YIN takes the first dip under this (de Cheveigné and Kawahara 2002), or else the deepest.
_DIP = 0.1
# A frame has a pitch when most of its power is periodic.
_PITCHED = 0.5
# Essentia's range for the spacing of partials.
_SPACINGS = slice(int(100 / BIN_HZ), int(5000 / BIN_HZ))
# A partial is a harmonic within this share of the fundamental from a multiple of it.
_HARMONIC_TOLERANCE = 0.2
# Limits the odd-to-even ratio to 30 dB either way, as Essentia does upwards.
_LEAST_SHARE = 1e-3

GLOSSARY = [
    Term("melody.yin_pitch", "MIDI number", "YIN's pitch in pitched frames.", "3.2.2 (1)"),
    Term("melody.yin_aperiodicity", "share", "Power that YIN's period leaves over.", "3.2.2 (1)"),
    Term("melody.yin_pitched", "share", "Sounding frames that are mostly periodic.", "3.2.2 (1)"),
    Term(
        "melody.spectral_pitch_salience",
        "ratio",
        "Highest autocorrelation of the spectrum: near 0 for a pure tone, high for a rich one.",
        "3.2.2 (2)",
    ),
    Term(
        "harmony.inharmonicity",
        "0 to 1",
        "Distance of the partials from multiples of the fundamental, weighted by energy.",
        "3.2.3 (1)",
    ),
    Term(
        "timbre.tristimulus",
        "share",
        "Energy of the first harmonic (0), the next three (1) and the rest (2).",
        "3.2.6 (8)",
    ),
    Term("timbre.odd_to_even", "dB", "Energy of odd over even harmonics.", "3.2.6 (9)"),
]


def features(analysis: Analysis) -> Features:
    """The features of `GLOSSARY`."""
    pitch, aperiodicity = yin(analysis.frames[np.flatnonzero(analysis.sounding)[::_EVERY]])
    pitched = aperiodicity < _PITCHED
    correlation = autocorrelation(analysis.magnitude[::_EVERY], _SPACINGS.stop)
    series = {
        "yin_pitch": 69 + 12 * np.log2(pitch[pitched] / 440),
        "yin_aperiodicity": aperiodicity,
        "spectral_pitch_salience": divide(correlation[:, _SPACINGS].max(axis=1), correlation[:, 0]),
    }
    peaks = analysis.peaks
    return {
        **describe("melody", series),
        **named("melody", {"yin_pitched": mean(pitched)}),
        **_harmonics(peaks.frequency[::_EVERY] / pitch[:, None], peaks.amplitude[::_EVERY] ** 2),
    }


def yin(frames: Array) -> tuple[Array, Array]:
    """Each frame's fundamental in Hz, and the normalised difference at its period."""
    lags = np.arange(1, _LONGEST_PERIOD + 2, dtype=np.float32)
    frames = frames - frames.mean(axis=1, keepdims=True)
    correlation = autocorrelation(frames, len(lags) + 1)
    # At each lag, the frame's first and last samples have no partner.
    unpaired = np.cumsum(frames[:, : len(lags)] ** 2 + frames[:, : -len(lags) - 1 : -1] ** 2, 1)
    difference = np.maximum(2 * (correlation[:, :1] - correlation[:, 1:]) - unpaired, 0)
    difference /= frames.shape[1] - lags
    normalised = np.nan_to_num(divide(difference * lags, np.cumsum(difference, axis=1)), nan=1)
    curve = normalised[:, _SHORTEST_PERIOD - 2 :]
    dips = is_peak(-curve) & (curve < _DIP)
    best = np.where(dips.any(axis=1), dips.argmax(axis=1), curve[:, 1:-1].argmin(axis=1) + 1)
    rows = np.arange(len(curve))
    offset, depth = vertex(curve[rows, best - 1], curve[rows, best], curve[rows, best + 1])
    return RATE / (_SHORTEST_PERIOD - 1 + best + offset), np.clip(depth, 0, 1)


def _harmonics(multiple: Array, energy: Array) -> Features:
    """From each partial's frequency over the fundamental's, (frames, peaks), and its energy."""
    number = np.maximum(np.rint(multiple), 1).astype(np.int32)
    distance = np.minimum(np.abs(multiple - number), 0.5)
    harmonic = shares(energy * (distance < _HARMONIC_TOLERANCE))
    groups = (number == 1, (number > 1) & (number < 5), number >= 5)
    odd = np.clip((harmonic * (number & 1)).sum(axis=1), _LEAST_SHARE, 1 - _LEAST_SHARE)
    timbre = {
        "tristimulus": np.stack([(harmonic * group).sum(axis=1) for group in groups], axis=1),
        "odd_to_even": decibels(odd / (1 - odd)),
    }
    inharmonicity = 2 * (shares(energy) * distance).sum(axis=1)
    return describe("harmony", {"inharmonicity": inharmonicity}) | describe("timbre", timbre)
