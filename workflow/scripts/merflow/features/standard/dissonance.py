"""How partials beat against each other, and how unevenly strong they are."""

from functools import cache

import numpy as np

from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array, bin_frequencies
from merflow.features.standard.analysis import BINS, PEAK_BINS, Analysis, Peaks
from merflow.features.standard.series import decibels, describe, divide
from merflow.features.statistics import Features

# Sethares's (1993) fit to Plomp and Levelt's curve, and its height, which we scale to 1.
_SLOW_DECAY, _FAST_DECAY, _HEIGHT = 3.5, 5.75, 0.1808
# Beyond this the curve is under 1e-12, and its exponentials would be slow subnormal numbers.
_FAR = 9.0
# A lone tone has no roughness. In dB it stands at this floor.
_SMOOTH = 1e-10

GLOSSARY = [
    Term(
        "timbre.irregularity",
        "0 to 2",
        "Squared differences of neighbouring partials' amplitudes over their energy (Jensen).",
        "3.2.6 (7)",
    ),
    Term(
        "timbre.roughness",
        "dBFS",
        "Beating of all pairs of partials, each weighted by the product of its amplitudes.",
        "3.2.6 (21)",
    ),
    Term("timbre.tonal_dissonance", "ratio", "Roughness over the partials' energy.", "3.2.6 (22)"),
    Term(
        "timbre.spectral_dissonance",
        "ratio",
        "Roughness over energy, with every bin up to 5 kHz as a partial.",
        "3.2.6 (22)",
    ),
]


def features(analysis: Analysis) -> Features:
    """The features of `GLOSSARY`, from every second frame."""
    peaks = Peaks(analysis.peaks.frequency[::2], analysis.peaks.amplitude[::2])
    amplitude = peaks.amplitude
    energy = (amplitude**2).sum(axis=1)
    beating = roughness(peaks)
    bins = analysis.magnitude[::2, PEAK_BINS]
    all_pairs = ((bins @ _bin_pairs()) * bins).sum(axis=1)
    series = {
        "irregularity": divide((np.diff(amplitude, axis=1, append=0) ** 2).sum(axis=1), energy),
        "roughness": decibels(np.maximum(beating, _SMOOTH)),
        "tonal_dissonance": divide(beating, energy),
        "spectral_dissonance": divide(all_pairs, (bins**2).sum(axis=1)),
    }
    return describe("timbre", series)


def roughness(peaks: Peaks) -> Array:
    """Each frame's sum over pairs of partials of their amplitudes times their dissonance."""
    frequency, amplitude = peaks.frequency.T.copy(), peaks.amplitude.T.copy()
    total = np.zeros(frequency.shape[1])
    for lower in range(len(frequency) - 1):
        curve = _plomp_levelt(frequency[lower], frequency[lower + 1 :])
        total += amplitude[lower] * (amplitude[lower + 1 :] * curve).sum(axis=0)
    return total


def _plomp_levelt(lower: Array, upper: Array) -> Array:
    """The dissonance of two sinusoids: 1 about a quarter of a critical band apart."""
    distance = np.clip((upper - lower) * (0.24 / (0.021 * lower + 19)), 0, _FAR)
    result: Array = (np.exp(-_SLOW_DECAY * distance) - np.exp(-_FAST_DECAY * distance)) / _HEIGHT
    return result


@cache
def _bin_pairs() -> Array:
    """The dissonance of each bin with each higher one."""
    frequency = bin_frequencies(BINS)[PEAK_BINS]
    return _plomp_levelt(frequency[:, None], frequency).astype(np.float32)
