"""Rhythm without a tempo: local pulse, repetition by lag, and the spectrum of level changes."""

import numpy as np
from scipy import fft

from merflow.features.glossary import Term
from merflow.features.spectrum import mel
from merflow.features.spectrum.frames import Array, hann
from merflow.features.standard.analysis import FRAME_RATE, Analysis
from merflow.features.standard.onsets import Onsets
from merflow.features.standard.series import (
    autocorrelation,
    decibels,
    describe,
    divide,
    entropy,
    mean,
    named,
    shares,
    windows,
)
from merflow.features.standard.tempo import LEAST_ONSETS
from merflow.features.statistics import Features

# Windows of 6 s, as in Pampalk's fluctuation patterns.
_WINDOW, _STEP = 256, 32
_RATES = np.fft.rfftfreq(_WINDOW, 1 / FRAME_RATE)
_OCTAVE_STARTS = np.searchsorted(_RATES, (0.25, 0.5, 1, 2, 4, 8, 16))
_RHYTHMIC = slice(_OCTAVE_STARTS[1], _OCTAVE_STARTS[-1])
# The mel bands whose centres lie under 260 Hz, 1 kHz, 3.5 kHz, and above.
_REGISTERS = {"bass": slice(3), "low": slice(3, 12), "mid": slice(12, 27), "high": slice(27, None)}
# The sensation of fluctuation is strongest at 4 Hz (Fastl 1982).
_SENSITIVITY = 2 * 4 * _RATES / (_RATES**2 + 4**2)
# A level that is steady to a hundredth of a dB stands at this floor.
_STEADY = 1e-4
# 30 to 600 BPM, in Hz (Grosche and Müller 2009).
_PULSES = np.arange(30, 600, 2) / 60
_BEAT_LAGS = np.arange(round(0.2 * FRAME_RATE), round(4 * FRAME_RATE))

GLOSSARY = [
    Term(
        "rhythm.beat_spectrum",
        "cosine",
        "Mean similarity of standardised MFCCs at each lag from 0.2 to 4 s.",
        "3.2.4 (1)",
    ),
    Term("rhythm.plp", "0 to 1", "The predominant local pulse curve.", "3.2.4 (8)"),
    Term(
        "rhythm.fluctuation",
        "dB",
        "Variance of band levels in four registers, in octaves of rate from 0.25 Hz (0) to 16 Hz.",
    ),
    Term(
        "rhythm.fluctuation_strength",
        "dB",
        "Variance of band levels by window, weighted around 4 Hz.",
    ),
    Term("rhythm.fluctuation_centroid", "Hz", "Mean rate of fluctuation in each register."),
    Term("rhythm.fluctuation_entropy", "bits", "Spread over rates: low for a regular rhythm."),
    Term("rhythm.band_onset_strength", "dB", "Mean rise of a register's bands in each frame."),
    Term("rhythm.band_periodicity", "correlation", "Strongest repetition of a register's onsets."),
]


def features(analysis: Analysis, onsets: Onsets) -> Features:
    """The features of `GLOSSARY`."""
    spectra = _modulation(onsets.levels)[windows(analysis.sounding, _WINDOW, _STEP).any(axis=1)]
    series = {
        "beat_spectrum": _beat_spectrum(analysis),
        "plp": local_pulse(onsets.strength) if len(onsets.frames) >= LEAST_ONSETS else np.zeros(0),
        "fluctuation_strength": decibels(spectra.mean(axis=1) @ _SENSITIVITY + _STEADY),
    }
    rises = np.maximum(np.diff(onsets.levels, axis=0, prepend=onsets.levels[:1]), 0)
    values = {}
    for name, bands in _REGISTERS.items():
        spectrum = mean(spectra[:, bands].mean(axis=1))
        octaves = np.add.reduceat(spectrum, _OCTAVE_STARTS)[:-1]
        values[f"fluctuation.{name}"] = decibels(octaves + _STEADY)
        values[f"fluctuation_centroid.{name}"] = shares(spectrum[_RHYTHMIC]) @ _RATES[_RHYTHMIC]
        values[f"fluctuation_entropy.{name}"] = entropy(spectrum[_RHYTHMIC])
        rise = rises[:, bands].mean(axis=1)
        values[f"band_onset_strength.{name}"] = mean(rise[analysis.sounding])
        correlation = autocorrelation(rise - rise.mean(), _BEAT_LAGS[-1] + 1)
        values[f"band_periodicity.{name}"] = divide(correlation[_BEAT_LAGS].max(), correlation[0])
    return describe("rhythm", series) | named("rhythm", values)


def local_pulse(strength: Array) -> Array:
    """The sum of the sinusoids that best fit each window, half-wave rectified."""
    parts = windows(strength, _WINDOW, _STEP)
    size = parts.shape[1]
    window = hann(size)
    waves = np.exp(2j * np.pi * np.outer(np.arange(size), _PULSES) / FRAME_RATE)
    fits = ((parts - parts.mean(axis=1, keepdims=True)) * window) @ waves.conj()
    best = np.abs(fits).argmax(axis=1)
    phases = np.exp(1j * np.angle(fits[np.arange(len(fits)), best]))
    kernels = (waves[:, best] * phases).real.T * window
    frames = (_STEP * np.arange(len(parts))[:, None] + np.arange(size)).ravel()
    cover = np.bincount(frames, np.tile(window, len(parts)))
    result: Array = np.maximum(divide(np.bincount(frames, kernels.ravel()), cover), 0)
    return result


def _modulation(levels: Array) -> Array:
    """The variance of each band's level by rate, in dB squared, (windows, bands, rates)."""
    parts = windows(levels.astype(np.float32), _WINDOW, _STEP)
    window = np.hanning(parts.shape[-1] + 2)[1:-1].astype(np.float32)
    spectra = fft.rfft((parts - parts.mean(axis=-1, keepdims=True)) * window, _WINDOW)
    result: Array = np.abs(spectra) ** 2 * (2 / (_WINDOW * (window @ window)))
    return result


def _beat_spectrum(analysis: Analysis) -> Array:
    """The means of the similarity matrix's diagonals, which are autocorrelations."""
    vectors = analysis.on_timeline(mel.directions(analysis.mfcc), silence=0)
    lags = _BEAT_LAGS[-1] + 1
    pairs = np.rint(autocorrelation(analysis.sounding.astype(float), lags))
    return divide(autocorrelation(vectors.T, lags).sum(axis=0), pairs)[_BEAT_LAGS]
