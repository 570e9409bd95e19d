"""The one spectrogram, and the one set of spectral peaks, that a stem's features share."""

from dataclasses import dataclass

import numpy as np

from merflow.audio.signal import RATE, Signal
from merflow.features.spectrum import mel, shape
from merflow.features.spectrum.frames import SILENCE, Array, cut, hann, rms, spectrogram
from merflow.features.standard.series import is_peak, vertex

# 93 ms resolves the partials of chords, and 23 ms steps still follow a fast rhythm.
FRAME, HOP = 2048, 512
BINS = FRAME // 2 + 1
BIN_HZ = RATE / FRAME
FRAME_RATE = RATE / HOP

MEAN_SQUARE = 2 / (FRAME * float(np.sum(hann(FRAME) ** 2)))
"""Turns a sum of power over bins into the signal's mean square (Parseval)."""

PEAK_BINS = slice(round(35 / BIN_HZ), round(5000 / BIN_HZ))
"""Where partials are sought. Above 5 kHz they carry no sense of pitch."""

_PEAKS = 48
# A peak more than 60 dB under the frame's strongest is masked.
_PEAK_RANGE = 1e-3
# What lies 100 dB under a frame's strongest bin is rounding, and depends on the file's format.
_SPECTRUM_RANGE = 1e-5


@dataclass(frozen=True)
class Peaks:
    """Each frame's strongest partials by rising frequency, as arrays of (frames, peaks)."""

    frequency: Array
    """Hz."""
    amplitude: Array
    """Of the sinusoid, with full scale at 1. Unused places come last, and hold 0."""


@dataclass(frozen=True)
class Analysis:
    """Spectra exist only for the sounding frames. `on_timeline` puts their series back in time."""

    signal: Signal
    frames: Array
    """(all frames, FRAME)."""
    rms: Array
    """(all frames,)."""
    sounding: Array
    """Marks the frames that are not silent, (all frames,)."""
    magnitude: Array
    """(sounding frames, BINS), as are `power` and its natural logarithm."""
    power: Array
    log_power: Array
    mel: Array
    """dB, (sounding frames, mel bands)."""
    mfcc: Array
    peaks: Peaks

    @property
    def seconds(self) -> float:
        return len(self.signal) / RATE

    def on_timeline(self, values: Array, silence: float = np.nan) -> Array:
        """A series of the sounding frames as one of all frames."""
        result = np.full((len(self.sounding), *values.shape[1:]), silence, values.dtype)
        result[self.sounding] = values
        return result


def analyse(signal: Signal) -> Analysis:
    """Frame the signal, and transform it once."""
    frames = cut(signal, FRAME, HOP)
    level = rms(frames)
    magnitude = spectrogram(frames)
    strongest = magnitude.max(axis=1, keepdims=True)
    sounding = (level > SILENCE) & (strongest[:, 0] > SILENCE)
    np.maximum(magnitude, strongest * _SPECTRUM_RANGE, out=magnitude)
    if not sounding.all():
        magnitude = magnitude[sounding]
    power = magnitude * magnitude
    levels = mel.mel_levels(power)
    return Analysis(
        signal=signal,
        frames=frames,
        rms=level,
        sounding=sounding,
        magnitude=magnitude,
        power=power,
        log_power=shape.log_power(power),
        mel=levels,
        mfcc=mel.mfcc(levels),
        peaks=_find_peaks(magnitude, strongest[sounding] * _PEAK_RANGE),
    )


def _find_peaks(magnitude: Array, floor: Array) -> Peaks:
    """Local maxima above `floor`, refined by a parabola through the log magnitudes."""
    band = magnitude[:, PEAK_BINS]
    heights = band * (is_peak(band) & (band > floor))
    # Ties aside, the peaks above the first one left out are those to keep.
    rows, columns = np.nonzero(heights > np.sort(heights, axis=1)[:, -_PEAKS - 1, None])
    offset, height = vertex(*(np.log(band[rows, columns + step]) for step in (-1, 0, 1)))
    places = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(band)))[rows]
    frequency = np.full((len(band), _PEAKS), RATE / 2, np.float32)
    amplitude = np.zeros_like(frequency)
    frequency[rows, places] = (PEAK_BINS.start + columns + offset) * BIN_HZ
    # The nearest bin misses a peak by at most 1.5 dB. A parabola beside a null overshoots that.
    amplitude[rows, places] = np.minimum(np.exp(height), 1.2 * band[rows, columns]) * 4 / FRAME
    return Peaks(frequency, amplitude)
