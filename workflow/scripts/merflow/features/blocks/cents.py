"""The cent spectrum: levels in semitone bands, relative to the loudness of the passage."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from merflow.audio.signal import RATE, Signal
from merflow.features.spectrum.frames import SILENCE, Array, cut, rms, spectrogram

FRAME, HOP = 2048, 512
FRAME_RATE = RATE / HOP
NOTES = range(27, 125)
"""The MIDI note at the centre of each band: the 98 highest that fit, from 39 Hz to 10.5 kHz."""

# The mean level is taken over this many frames on either side: 2.3 s.
_REACH = 100
# 100 dB under the strongest band. A floor that follows the signal keeps gain out of the levels.
_FLOOR = 1e-5


@dataclass(frozen=True)
class CentSpectrum:
    """`levels` is (frames, bands) in dB, and `sounding` marks the frames that are not silent."""

    levels: Array
    sounding: Array


def cent_spectrum(signal: Signal) -> CentSpectrum:
    """Each band's level, less the mean level of all bands in the sounding frames nearby."""
    frames = cut(signal, FRAME, HOP)
    sounding = rms(frames) > SILENCE
    bands = spectrogram(frames) @ _semitones()
    levels = 20 * np.log10(np.maximum(bands, _FLOOR * max(bands.max(), SILENCE)))
    passage = _nearby(levels.mean(axis=1) * sounding) / np.maximum(_nearby(sounding), 1)
    return CentSpectrum(levels - passage[:, None].astype(np.float32), sounding)


def band_means(edges: Array, bins: int) -> Array:
    """Weights (bins, bands) that average a curve between neighbouring `edges`, given in bins.

    The curve runs straight from bin to bin, so a band narrower than a bin has its own value.
    """
    offset = np.clip(edges - np.arange(bins)[:, None], -1, 1)
    area = offset - offset * np.abs(offset) / 2
    return (np.diff(area, axis=1) / np.diff(edges)).astype(np.float32)


@cache
def _semitones() -> Array:
    edges = 440 * 2 ** ((np.arange(NOTES.start, NOTES.stop + 1) - 0.5 - 69) / 12)
    return band_means(edges * FRAME / RATE, FRAME // 2 + 1)


def _nearby(values: Array) -> Array:
    return np.convolve(values, np.ones(2 * _REACH + 1))[_REACH:-_REACH]
