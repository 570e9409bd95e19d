"""Mel bands and their cepstrum, on Slaney's scale as in librosa."""

import numpy as np
from scipy import fft

from merflow.audio.signal import RATE
from merflow.features.spectrum.frames import Array, bin_frequencies

MEL_BANDS = 40
COEFFICIENTS = 13

# The scale is linear up to 1 kHz, which is 15 mel, and rises by 27 mel for each factor of 6.4.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000.0, 15.0, np.log(6.4) / 27
_RANGE_DB = 80.0
_FLOOR = 1e-10


def mel_edges(bands: int) -> Array:
    """The `bands + 2` corners in Hz of overlapping triangles that are evenly spaced in mel."""
    mel = np.linspace(0, _KNEE_MEL + np.log(RATE / 2 / _KNEE_HZ) / _LOG_STEP, bands + 2)
    above = _KNEE_HZ * np.exp(_LOG_STEP * (mel - _KNEE_MEL))
    return np.where(mel < _KNEE_MEL, mel * _KNEE_HZ / _KNEE_MEL, above)


def triangles(edges: Array, bins: int) -> Array:
    """Weights of shape (bins, len(edges) - 2), each rising to 1 between its neighbours' peaks."""
    frequencies = bin_frequencies(bins)
    bands = [np.interp(frequencies, edges[i : i + 3], (0, 1, 0)) for i in range(len(edges) - 2)]
    return np.stack(bands, axis=1).astype(np.float32)


def mel_levels(power: Array) -> Array:
    """Power per Hz in dB, (frames, MEL_BANDS), no lower than 80 dB under the largest."""
    edges = mel_edges(MEL_BANDS)
    density = (power @ triangles(edges, power.shape[1])) * (2 / (edges[2:] - edges[:-2]))
    return within_range(10 * np.log10(np.maximum(density, _FLOOR)))


def within_range(levels: Array) -> Array:
    """Levels raised to 80 dB under the largest."""
    result: Array = np.maximum(levels, levels.max(initial=-np.inf) - _RANGE_DB)
    return result


def mfcc(levels: Array) -> Array:
    """The first coefficients of the orthonormal cosine transform, (frames, COEFFICIENTS)."""
    result: Array = fft.dct(levels, norm="ortho")[:, :COEFFICIENTS]
    return result


def directions(coefficients: Array) -> Array:
    """Coefficients standardised over time, as unit vectors whose products are cosines."""
    if not len(coefficients):
        return coefficients
    spread = np.maximum(coefficients.std(axis=0), _FLOOR)
    scores = (coefficients - coefficients.mean(axis=0)) / spread
    result: Array = scores / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), _FLOOR)
    return result
