"""A signal cut into frames. Frame `i` is centred on sample `i * hop`, with zeros past the ends."""

from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from merflow.audio.signal import RATE, Signal

Array: TypeAlias = NDArray[Any]

SILENCE = 2.0**-15
"""The RMS at or below which a frame is silent: one step of 16-bit audio, -90 dB."""

# This many frames and their spectra stay in the processor's cache.
_BLOCK = 128


def cut(signal: Signal, size: int, hop: int) -> Array:
    """A read-only view of shape (frames, size)."""
    return sliding_window_view(np.pad(signal, size // 2), size)[::hop]


def rms(frames: Array) -> Array:
    """The root mean square of each frame."""
    energy = np.einsum("ij,ij->i", frames, frames)
    result: Array = np.sqrt(energy / frames.shape[1], dtype=np.float64)
    return result


def hann(size: int) -> Array:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectrogram(frames: Array) -> Array:
    """Magnitudes under a Hann window, (frames, size / 2 + 1), unscaled as librosa's are."""
    count, size = frames.shape
    window = hann(size)
    magnitude = np.empty((count, size // 2 + 1), np.float32)
    for start in range(0, count, _BLOCK):
        block = slice(start, start + _BLOCK)
        np.abs(fft.rfft(frames[block] * window), out=magnitude[block])
    return magnitude


def bin_frequencies(bins: int) -> Array:
    """The frequency in Hz of each of a spectrum's bins."""
    return np.linspace(0, RATE / 2, bins)
