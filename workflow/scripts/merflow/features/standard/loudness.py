"""A model of loudness along the Bark scale, and the sensations that follow from it."""

from functools import cache

import numpy as np

from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array, bin_frequencies
from merflow.features.standard.analysis import BIN_HZ, BINS, MEAN_SQUARE, Analysis
from merflow.features.standard.series import describe, shares
from merflow.features.statistics import Features

BARKS = np.arange(23) + 0.5
"""The centres of the critical bands under 11 kHz."""

FULL_SCALE_SPL = 90.0
"""A file has no playback level, so a full-scale sine is taken to be this many dB SPL."""

# Stevens's law: loudness doubles every 10 dB.
_EXPONENT = np.log10(2)
# Zwicker's weights, which make a narrow band at 1 kHz about one acum sharp.
_SHARPNESS = 0.11 * BARKS * np.maximum(1, 0.066 * np.exp(0.171 * BARKS))

GLOSSARY = [
    Term(
        "dynamics.loudness",
        "sone",
        "Perceived intensity.",
        "3.2.5 (5)",
        "A simplified Zwicker model, with a full-scale sine at 90 dB SPL.",
    ),
    Term("dynamics.timbral_width", "share", "Loudness outside the loudest band.", "3.2.5 (6)"),
    Term(
        "dynamics.volume_by_sharpness",
        "log2 sone/acum",
        "Perceived size, as loudness over sharpness.",
        "3.2.5 (7a)",
        "The plain ratio: the thesis does not give the model's weights.",
    ),
    Term(
        "dynamics.volume_by_centroid",
        "log2 sone/Bark",
        "Perceived size, as loudness over its centroid.",
        "3.2.5 (7b)",
        "The plain ratio: the thesis does not give the model's weights.",
    ),
    Term("harmony.sharpness", "acum", "From dull to sharp, after Zwicker.", "3.2.3 (8)"),
]


def bark(frequency: Array) -> Array:
    """Hz to Bark (Zwicker and Terhardt 1980)."""
    result: Array = 13 * np.arctan(0.00076 * frequency) + 3.5 * np.arctan((frequency / 7500) ** 2)
    return result


@cache
def _excitation() -> Array:
    """Weights of (BINS, bands) from power to excitation, scaled by the sone's definition."""
    frequency = np.maximum(bin_frequencies(BINS), BIN_HZ)
    khz = frequency / 1000
    # The outer and middle ear (Terhardt 1979), and the spread of masking (Schroeder 1979), in dB.
    ear = -3.64 * khz**-0.8 + 6.5 * np.exp(-0.6 * (khz - 3.3) ** 2) - 0.001 * khz**4
    distance = BARKS - bark(frequency)[:, None] + 0.474
    spread = 15.81 + 7.5 * distance - 17.5 * np.sqrt(1 + distance**2)
    weights = 10 ** ((ear[:, None] + spread) / 10)
    # One sone is a 1 kHz tone at 40 dB SPL.
    reference = 0.5 * 10 ** ((40 - FULL_SCALE_SPL) / 10) * weights[round(1000 / BIN_HZ)]
    scale = MEAN_SQUARE / np.sum(reference**_EXPONENT) ** (1 / _EXPONENT)
    # Weights this small change nothing, and their products would be slow subnormal numbers.
    result: Array = np.maximum(weights * scale, 1e-20).astype(np.float32)
    return result


def specific_loudness(analysis: Analysis) -> Array:
    """Sones in each critical band, (sounding frames, bands)."""
    result: Array = (analysis.power @ _excitation()) ** _EXPONENT
    return result


def features(analysis: Analysis, specific: Array) -> Features:
    """The features of `GLOSSARY`."""
    loudness, profile = specific.sum(axis=1), shares(specific)
    sharpness = profile @ _SHARPNESS
    series = {
        "loudness": analysis.on_timeline(loudness, silence=0),
        "timbral_width": 1 - profile.max(axis=1),
        "volume_by_sharpness": np.log2(loudness / sharpness),
        "volume_by_centroid": np.log2(loudness / (profile @ BARKS)),
    }
    return describe("dynamics", series) | describe("harmony", {"sharpness": sharpness})
