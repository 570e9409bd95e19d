"""A short-time Fourier transform that can be inverted. Spectra have the shape (frames, bins)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from merflow.audio.signal import Signal

OVERLAP = 4
"""Frames to a window."""


def stft(signal: Signal, size: int) -> NDArray[np.complex64]:
    """Hann windows of `size` samples. Frame `n` is centred on sample `n * size / OVERLAP`."""
    hop = size // OVERLAP
    padded = np.pad(signal, (size // 2, size // 2 + hop - 1))
    return np.asarray(fft.rfft(sliding_window_view(padded, size)[::hop] * _window(size)))


def istft(spectra: NDArray[np.complex64], length: int) -> Signal:
    """The signal of `length` samples whose `stft` is nearest to `spectra`."""
    frames, size = len(spectra), 2 * (spectra.shape[1] - 1)
    window = _window(size)
    pieces = (fft.irfft(spectra) * window).reshape(frames, OVERLAP, -1)
    summed, weight = np.zeros((2, frames + OVERLAP - 1, size // OVERLAP), np.float32)
    for place, part in enumerate(window.reshape(OVERLAP, -1)):
        summed[place : place + frames] += pieces[:, place]
        weight[place : place + frames] += part**2
    inside = slice(size // 2, size // 2 + length)
    return np.asarray(summed.ravel()[inside] / weight.ravel()[inside])


def _window(size: int) -> NDArray[np.float32]:
    return np.hanning(size + 1)[:-1].astype(np.float32)
