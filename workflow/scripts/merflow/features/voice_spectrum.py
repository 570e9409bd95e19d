"""Measures of a voice's spectrum, one value a voiced frame. A NaN is undefined."""

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, rfft

from merflow.audio.signal import RATE

WINDOW = 1024
FORMANTS = 3

_Values = NDArray[np.float64]

# Spectra stop at a quarter of the rate, 5.5 kHz: formants lie below, and codecs differ above.
_BINS = WINDOW // 2 + 1
_HZ = np.arange(_BINS) * RATE / (2 * WINDOW)
_BAND_RATE = RATE / 2
# 80 dB under the frame's peak, so that empty bands do not rule logarithms.
_FLOOR = 1e-8
_HARMONICS = 10
# Five resonances in 5.5 kHz, as is usual for adult voices.
_ORDER = 10
_PRE_EMPHASIS = np.abs(1 - 0.97 * np.exp(-2j * np.pi * _HZ / _BAND_RATE)) ** 2
_LOWEST_FORMANT, _WIDEST_FORMANT = 150.0, 700.0
# The cepstrum's trend is fitted from 1 ms to half the window.
_QUEFRENCIES = np.arange(round(0.001 * _BAND_RATE), WINDOW // 4)


def measure(frames: NDArray[np.float32], pitch_hz: _Values) -> dict[str, _Values]:
    """From frames × `WINDOW` samples, and each frame's pitch."""
    taper = np.hanning(WINDOW).astype(np.float32)
    power = np.abs(rfft(frames * taper, 2 * WINDOW)[:, :_BINS]).astype(np.float64) ** 2
    power += _FLOOR * power.max(axis=1, keepdims=True) + np.finfo(np.float32).tiny
    levels = _decibels(power)
    return (
        {"cepstral_peak_prominence": _cepstral_peak(levels, pitch_hz)}
        | _harmonic_measures(power, pitch_hz)
        | _balance(power, levels)
        | _formants(power)
    )


def _decibels(power: _Values) -> _Values:
    return 10 * np.log10(power)


def _band(low: float, high: float) -> slice:
    return slice(*np.searchsorted(_HZ, [low, high]))


def _slopes(values: _Values, axis: _Values) -> _Values:
    centred = axis - axis.mean()
    return np.asarray(values @ centred / (centred @ centred))


def _cepstral_peak(levels: _Values, pitch_hz: _Values) -> _Values:
    cepstrum = _decibels(irfft(levels) ** 2 + 1e-12)
    period = np.rint(_BAND_RATE / pitch_hz).astype(np.int64)
    peak = np.take_along_axis(cepstrum, period[:, None] + np.arange(-1, 2), axis=1).max(axis=1)
    fitted = cepstrum[:, _QUEFRENCIES]
    slope = _slopes(fitted, _QUEFRENCIES.astype(np.float64))
    return np.asarray(peak - fitted.mean(axis=1) - slope * (period - _QUEFRENCIES.mean()))


def _harmonic_measures(power: _Values, pitch_hz: _Values) -> dict[str, _Values]:
    def near(multiples: _Values) -> _Values:
        """The greatest power within a bin of each multiple of the pitch."""
        bins = np.rint(pitch_hz[:, None] * multiples / _HZ[1]).astype(np.int64)
        found = [
            np.take_along_axis(power, np.clip(bins + step, 0, _BINS - 1), axis=1)
            for step in (-1, 0, 1)
        ]
        return np.where(bins < _BINS, np.max(found, axis=0), np.nan)

    numbers = np.arange(1.0, _HARMONICS + 1)
    harmonics, between = near(numbers), near(numbers - 0.5)
    levels = _decibels(harmonics)
    octaves = np.where(np.isnan(levels), np.nan, np.log2(numbers))
    octaves -= np.nanmean(octaves, axis=1, keepdims=True)
    return {
        "h1_h2": levels[:, 0] - levels[:, 1],
        "h2_h4": levels[:, 1] - levels[:, 3],
        "harmonic_richness": _decibels(np.nansum(harmonics[:, 1:], axis=1)) - levels[:, 0],
        "harmonic_slope": np.nansum(octaves * levels, axis=1) / np.nansum(octaves**2, axis=1),
        "subharmonics": _decibels(np.nansum(between, axis=1) / np.nansum(harmonics, axis=1)),
    }


def _balance(power: _Values, levels: _Values) -> dict[str, _Values]:
    """The measures of spectral balance of GeMAPS (Eyben et al. 2016)."""
    low, middle = _band(50, 500), _band(500, 1500)
    above, below = power[:, _band(1000, 5000)], power[:, _band(50, 1000)]
    return {
        "alpha_ratio": _decibels(above.sum(axis=1) / below.sum(axis=1)),
        "hammarberg_index": levels[:, _band(0, 2000)].max(axis=1)
        - levels[:, _band(2000, 5000)].max(axis=1),
        "slope_low": _slopes(levels[:, low], _HZ[low] / 1000),
        "slope_middle": _slopes(levels[:, middle], _HZ[middle] / 1000),
    }


def _formants(power: _Values) -> dict[str, _Values]:
    """The lowest sharp poles of a linear predictor."""
    correlation = irfft(power * _PRE_EMPHASIS)[:, : _ORDER + 1]
    lags = np.arange(_ORDER)
    companion = np.zeros((len(power), _ORDER, _ORDER))
    companion[:, 1:, :-1] = np.eye(_ORDER - 1)
    companion[:, 0] = np.linalg.solve(
        correlation[:, np.abs(lags - lags[:, None])], correlation[:, 1:, None]
    )[..., 0]
    poles = np.linalg.eigvals(companion)
    hz = np.angle(poles) * _BAND_RATE / (2 * np.pi)
    width = -np.log(np.abs(poles) + 1e-12) * _BAND_RATE / np.pi
    sharp = (poles.imag > 0) & (hz > _LOWEST_FORMANT) & (width < _WIDEST_FORMANT)
    hz, width = np.where(sharp, hz, np.nan), np.where(sharp, width, np.nan)
    order = np.argsort(hz, axis=1)
    return {
        f"formant_{index + 1}_{name}": np.take_along_axis(values, order, axis=1)[:, index]
        for index in range(FORMANTS)
        for name, values in (("frequency", hz), ("bandwidth", width))
    }
