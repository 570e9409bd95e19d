"""The six block-level patterns (Quaranta 2025, 3.2.1.1), as named features."""

from functools import cache
from itertools import combinations

import numpy as np

from merflow.audio.signal import Signal
from merflow.features.blocks import patterns
from merflow.features.blocks.cents import NOTES, cent_spectrum
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.statistics import Features

_RATES = tuple(f"{tempo:.0f}bpm" for tempo in patterns.TEMPI)
_PAIRS = [
    f"texture.correlation_pattern.{low}.{high}"
    for low, high in combinations(range(patterns.CORRELATION_BANDS), 2)
]

GLOSSARY = [
    Term(
        "timbre.spectral_pattern",
        "dB",
        "A semitone's level in its loud moments, by MIDI note and rank among 10 frames.",
    ),
    Term(
        "timbre.delta_spectral_pattern",
        "dB",
        "The strength of a semitone's onsets, by MIDI note and rank among 14 frames.",
    ),
    Term(
        "timbre.variance_delta_spectral_pattern",
        "dB²",
        "How the strength of a semitone's onsets varies, by MIDI note and rank among 14 frames.",
    ),
    Term(
        "rhythm.fluctuation_pattern",
        "dB",
        "How strongly a semitone's level pulses, by MIDI note and rate in BPM.",
    ),
    Term(
        "texture.correlation_pattern",
        "correlation",
        "How far two of 52 bands, counted from the bass, rise and fall together.",
    ),
    Term(
        "timbre.spectral_contrast_pattern",
        "dB",
        "How far tones stand out from noise, by band (20, from the bass) and rank among 40 frames.",
    ),
]


def extract(signal: Signal) -> Features:
    """The 9,448 features of `GLOSSARY`."""
    spectrum = cent_spectrum(signal)
    delta, variance = patterns.delta_spectral(spectrum)
    return {
        **_ranked("spectral", NOTES, patterns.spectral(spectrum)),
        **_ranked("delta_spectral", NOTES, delta),
        **_ranked("variance_delta_spectral", NOTES[patterns.VARIANCE_BANDS], variance),
        **_cells(_names("rhythm.fluctuation", NOTES, _RATES), patterns.fluctuation(spectrum)),
        **_cells(_PAIRS, patterns.correlation(spectrum)),
        **_ranked("spectral_contrast", range(patterns.CONTRAST_BANDS), patterns.contrast(spectrum)),
    }


def _ranked(name: str, bands: range, pattern: Array) -> Features:
    return _cells(_names(f"timbre.{name}", bands, range(pattern.shape[1])), pattern)


@cache
def _names(name: str, rows: range, columns: range | tuple[str, ...]) -> list[str]:
    """Kept, since writing thousands of names takes as long as the spectrogram."""
    return [f"{name}_pattern.{row}.{column}" for row in rows for column in columns]


def _cells(names: list[str], pattern: Array) -> Features:
    values = pattern.astype(object)
    values[np.isnan(pattern)] = None
    return dict(zip(names, values.ravel().tolist(), strict=True))
