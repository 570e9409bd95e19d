"""Tone colour from the spectrum's shape, its bands and their change, and from the waveform."""

from itertools import pairwise

import numpy as np
from scipy import fft

from merflow.audio.signal import RATE
from merflow.features.glossary import Term
from merflow.features.spectrum import mel, shape
from merflow.features.spectrum.frames import Array, bin_frequencies
from merflow.features.standard.analysis import BIN_HZ, BINS, FRAME, FRAME_RATE, HOP, Analysis
from merflow.features.standard.loudness import bark
from merflow.features.standard.series import (
    decibels,
    describe,
    divide,
    mean,
    named,
    shares,
    windows,
)
from merflow.features.statistics import Features

_BAND_EDGES = (20, 250, 500, 1000, 2000, 4000, RATE / 2)
_BANDS = [slice(round(low / BIN_HZ), round(high / BIN_HZ)) for low, high in pairwise(_BAND_EDGES)]
# MIR Toolbox's cut-off for brightness.
_BRIGHT_BIN = round(1500 / BIN_HZ)
_ENERGY_BANDS = 10
# Periods of 1 to 20 ms, in samples: the pitches from 1 kHz down to 50 Hz.
_QUEFRENCIES = np.arange(RATE // 1000, RATE // 50)
# Marsyas's texture window is about a second.
_TEXTURE = round(FRAME_RATE)
_HIGUCHI_STEPS = np.arange(1, 11)

_OCTAVES = "in six bands that part at 250, 500, 1,000, 2,000 and 4,000 Hz"
GLOSSARY = [
    Term("timbre.zero_crossing_rate", "1/s", "Changes of the waveform's sign.", "3.2.6 (4)"),
    Term("timbre.flatness", "dB", "Geometric over arithmetic mean of power.", "3.2.6 (5)"),
    Term("timbre.band_flatness", "dB", f"Flatness {_OCTAVES}.", "3.2.6 (5)"),
    Term("timbre.crest", "dB", "The strongest bin over the mean power.", "3.2.6 (6)"),
    Term("timbre.band_crest", "dB", f"Crest {_OCTAVES}.", "3.2.6 (6)"),
    Term("timbre.centroid", "Hz", "Mean frequency of the magnitude spectrum.", "3.2.6 (10)"),
    Term("timbre.spread", "Hz", "Standard deviation about the centroid.", "3.2.6 (10)"),
    Term("timbre.spectral_skewness", "asinh", "Lean of the spectrum.", "3.2.6 (10)"),
    Term("timbre.spectral_kurtosis", "log2", "Weight of the spectrum's tails.", "3.2.6 (10)"),
    Term("timbre.entropy", "bits", "Shannon entropy of the power spectrum.", "3.2.6 (11)"),
    Term(
        "timbre.flux",
        "distance",
        "Euclidean distance between successive magnitude spectra, each of length 1.",
        "3.2.6 (12)",
    ),
    Term(
        "timbre.band_flux",
        "0 to 1",
        f"Change of magnitude over its sum in two successive frames, {_OCTAVES}.",
        "3.2.6 (12)",
    ),
    Term("timbre.rolloff", "Hz", "Frequency under which 85% of magnitude lies.", "3.2.6 (13)"),
    Term("timbre.brightness", "dB", "Share of energy above 1,500 Hz.", "3.2.6 (14)"),
    Term("timbre.cepstral_peak", "dB", "Highest cepstral value from 1 to 20 ms.", "3.2.6 (15)"),
    Term("timbre.cepstral_centroid", "ms", "Mean quefrency from 1 to 20 ms.", "3.2.6 (15)"),
    Term("timbre.mel_energy", "dB", "Mean share of energy in 10 mel bands.", "3.2.6 (16)"),
    Term("timbre.bark_energy", "dB", "Mean share of energy in 10 Bark bands.", "3.2.6 (16)"),
    Term("timbre.erb_energy", "dB", "Mean share of energy in 10 ERB bands.", "3.2.6 (16)"),
    Term("timbre.mfcc", "dB", "Cepstral coefficients 0 to 12 of 40 mel bands.", "3.2.6 (17)"),
    Term("timbre.mfcc_delta", "dB", "Mean change of each MFCC from frame to frame.", "3.2.6 (17)"),
    Term("timbre.mfcc_texture", "dB", "Mean spread of each MFCC within a second.", "3.2.6 (17)"),
    Term("timbre.mfcc_change", "dB", "Distance between successive frames' MFCCs.", "3.2.6 (17)"),
    Term("timbre.contrast", "dB", "Peaks over valleys in seven octave bands.", "3.2.6 (20)"),
    Term("timbre.fractal_dimension", "1 to 2", "Higuchi's dimension of the waveform."),
]


def features(analysis: Analysis) -> Features:
    """The features of `GLOSSARY`."""
    # Frames that do not overlap cover the waveform once.
    waveforms = analysis.frames[np.flatnonzero(analysis.sounding)[:: FRAME // HOP]]
    negative = waveforms < 0
    coefficients = analysis.on_timeline(analysis.mfcc)
    delta = np.abs(np.diff(coefficients, axis=0))
    series = {
        "zero_crossing_rate": np.mean(negative[:, 1:] != negative[:, :-1], axis=1) * RATE,
        "fractal_dimension": higuchi(waveforms),
        **_shape(analysis),
        **_flux(analysis),
        **_cepstrum(analysis.log_power[::2]),
        "mfcc": analysis.mfcc,
        "mfcc_change": np.linalg.norm(delta[:, 1:], axis=1),
    }
    frequency = bin_frequencies(BINS)
    # Glasberg and Moore's (1990) count of equivalent rectangular bandwidths.
    erb = 21.4 * np.log10(1 + 0.00437 * frequency)
    profiles = {
        "mel_energy": _band_shares(analysis.power, mel.mel_edges(_ENERGY_BANDS)),
        "bark_energy": _band_shares(analysis.power, _edges(bark(frequency))),
        "erb_energy": _band_shares(analysis.power, _edges(erb)),
        "mfcc_delta": mean(delta),
        "mfcc_texture": mean(windows(coefficients, _TEXTURE, _TEXTURE // 2).std(axis=-1)),
    }
    return describe("timbre", series) | named("timbre", profiles)


def higuchi(frames: Array) -> Array:
    """Each frame's fractal dimension: how its curve shortens as it is measured in longer steps."""
    lengths = [np.abs(frames[:, k:] - frames[:, :-k]).mean(axis=1) / k**2 for k in _HIGUCHI_STEPS]
    scale = decibels(1 / _HIGUCHI_STEPS)
    scale -= scale.mean()
    result: Array = scale @ decibels(np.array(lengths)) / (scale @ scale)
    return result


def _shape(analysis: Analysis) -> dict[str, Array]:
    magnitude, power, logarithm = analysis.magnitude, analysis.power, analysis.log_power
    centroid, spread, skewness, kurtosis = shape.moments(magnitude)
    parts = [slice(None), *_BANDS]
    flatness = np.stack([shape.flatness(power[:, b], logarithm[:, b]) for b in parts], axis=1)
    crest = np.stack([power[:, b].max(axis=1) / power[:, b].mean(axis=1) for b in parts], axis=1)
    return {
        "centroid": centroid,
        "spread": spread,
        "spectral_skewness": np.arcsinh(skewness),
        "spectral_kurtosis": np.log2(np.maximum(kurtosis, 1)),
        "flatness": decibels(flatness[:, 0]),
        "band_flatness": decibels(flatness[:, 1:]),
        "crest": decibels(crest[:, 0]),
        "band_crest": decibels(crest[:, 1:]),
        "entropy": shape.entropy(power, logarithm),
        "rolloff": shape.rolloff(magnitude),
        "brightness": decibels(power[:, _BRIGHT_BIN:].sum(axis=1) / power.sum(axis=1)),
        "contrast": shape.contrast(magnitude),
    }


def _flux(analysis: Analysis) -> dict[str, Array]:
    """Change between sounding frames that are neighbours in time."""
    magnitude = analysis.magnitude
    adjacent = np.diff(np.flatnonzero(analysis.sounding)) == 1
    length = np.sqrt(analysis.power.sum(axis=1))
    cosine = np.einsum("ij,ij->i", magnitude[1:], magnitude[:-1]) / (length[1:] * length[:-1])
    starts = [band.start for band in _BANDS]
    change = np.add.reduceat(np.abs(np.diff(magnitude, axis=0)), starts, axis=1)
    total = np.add.reduceat(magnitude, starts, axis=1)
    return {
        "flux": np.sqrt(2 * np.maximum(1 - cosine, 0))[adjacent],
        "band_flux": divide(change, total[1:] + total[:-1])[adjacent],
    }


def _cepstrum(log_power: Array) -> dict[str, Array]:
    cepstrum = fft.irfft(log_power)[:, _QUEFRENCIES] * (10 / np.log(10))
    return {
        "cepstral_peak": cepstrum.max(axis=1),
        "cepstral_centroid": shares(cepstrum**2) @ (_QUEFRENCIES * 1000 / RATE),
    }


def _edges(scale: Array) -> Array:
    """Corners in Hz of triangles that are evenly spaced on a scale given for each bin."""
    return np.interp(np.linspace(0, scale[-1], _ENERGY_BANDS + 2), scale, bin_frequencies(BINS))


def _band_shares(power: Array, edges: Array) -> Array:
    return mean(decibels(shares(power @ mel.triangles(edges, BINS))))
