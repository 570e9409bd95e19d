"""The shape of each spectrum in an array of (frames, bins). No frame may be all zeros."""

from itertools import pairwise

import numpy as np

from merflow.features.spectrum.frames import Array, bin_frequencies

CONTRAST_BANDS = 7
"""Below 200 Hz, five octaves up to 6,400 Hz, and the rest."""

_CONTRAST_EDGES = (0, 200, 400, 800, 1600, 3200, 6400, np.inf)
# Jiang and others (2002) take this share of a band's bins as its peak, and as its valley.
_CONTRAST_SHARE = 0.02
# librosa's floor under logarithms.
_FLOOR = 1e-10


def moments(magnitude: Array) -> tuple[Array, Array, Array, Array]:
    """Centroid (Hz), spread (Hz), skewness and plain kurtosis of magnitude over frequency."""
    powers = bin_frequencies(magnitude.shape[1])[:, None] ** np.arange(5)
    total, *sums = (magnitude @ powers).T
    mean, second, third, fourth = (value / total for value in sums)
    variance = np.maximum(second - mean**2, _FLOOR)
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
    return mean, np.sqrt(variance), skewness, kurtosis


def rolloff(magnitude: Array, share: float = 0.85) -> Array:
    """The frequency in Hz of the bin at which the running sum of magnitude reaches `share`."""
    running = np.cumsum(magnitude, axis=1)
    reached: Array = np.argmax(running >= share * running[:, -1:], axis=1)
    return bin_frequencies(magnitude.shape[1])[reached]


def log_power(power: Array) -> Array:
    """The natural logarithm that `flatness` and `entropy` share."""
    floored: Array = np.maximum(power, _FLOOR)
    np.log(floored, out=floored)
    return floored


def flatness(power: Array, logarithm: Array) -> Array:
    """Geometric over arithmetic mean of power: near 0 for a tone, 0.56 for white noise."""
    result: Array = np.exp(logarithm.mean(axis=1)) / np.maximum(power.mean(axis=1), _FLOOR)
    return result


def entropy(power: Array, logarithm: Array) -> Array:
    """The Shannon entropy in bits of power over frequency."""
    total = power.sum(axis=1)
    result: Array = (np.log(total) - np.einsum("ij,ij->i", power, logarithm) / total) / np.log(2)
    return result


def contrast(magnitude: Array) -> Array:
    """Peak over valley, (frames, CONTRAST_BANDS), with librosa's bins and its 10 log10 scale."""
    frequencies = bin_frequencies(magnitude.shape[1])
    result = np.empty((len(magnitude), CONTRAST_BANDS))
    for band, (low, high) in enumerate(pairwise(_CONTRAST_EDGES)):
        inside = np.flatnonzero((frequencies >= low) & (frequencies <= high))
        first, last = max(inside[0] - 1, 0), inside[-1]
        count = max(round(_CONTRAST_SHARE * (last + 1 - first)), 1)
        ordered = np.sort(magnitude[:, first : last if np.isfinite(high) else None], axis=1)
        peak = np.maximum(ordered[:, -count:].mean(axis=1), _FLOOR)
        valley = np.maximum(ordered[:, :count].mean(axis=1), _FLOOR)
        result[:, band] = 10 * np.log10(peak / valley)
    return result
