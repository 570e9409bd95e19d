"""Each pattern describes every block of frames, then keeps one statistic of all the blocks."""

import numpy as np
from scipy import fft

from merflow.features.blocks.cents import FRAME_RATE, NOTES, CentSpectrum, band_means
from merflow.features.spectrum.frames import Array
from merflow.features.standard.series import divide, windows

TEMPI = 37.5 * 2 ** (np.arange(37) / 9)
"""The rates of the fluctuation pattern in BPM: nine to an octave, up to 600."""
CORRELATION_BANDS = 52
CONTRAST_BANDS = 20
VARIANCE_BANDS = slice(2, None)
"""The published size has room for 96 bands. The lowest two say least: they share their bins."""

# Frames in a block, and between the starts of blocks.
_SPECTRAL, _DELTA, _CONTRAST = (10, 5), (14, 5), (40, 20)
_FLUCTUATION, _CORRELATION = (512, 128), (256, 128)
# A rise is measured over this many frames, since an onset takes as long to fill the window.
_DELAY = 3
# A rate that does not come round twice in a clip cannot be told from a trend.
_LEAST_CYCLES = 2
# A band whose level varies by less than this many dB holds only rounding.
_STEADY = 1e-3


def spectral(spectrum: CentSpectrum) -> Array:
    """Levels in dB, (bands, ranks)."""
    return _quantile(_sorted_blocks(spectrum.levels, spectrum.sounding, *_SPECTRAL), 0.9)


def delta_spectral(spectrum: CentSpectrum) -> tuple[Array, Array]:
    """Rises of level in dB, (bands, ranks), and their variance over the blocks."""
    rises = np.maximum(spectrum.levels[_DELAY:] - spectrum.levels[:-_DELAY], 0)
    blocks = _sorted_blocks(rises, spectrum.sounding[_DELAY:], *_DELTA)
    variance = blocks.var(axis=0) if len(blocks) > 1 else np.full(blocks.shape[1:], np.nan)
    return _quantile(blocks, 0.9), variance[VARIANCE_BANDS]


def fluctuation(spectrum: CentSpectrum) -> Array:
    """The amplitude in dB with which each band's level swings at each rate, (bands, TEMPI)."""
    size = _FLUCTUATION[0]
    blocks = _centred_blocks(spectrum.levels, spectrum.sounding, *_FLUCTUATION)
    length = blocks.shape[-1]
    window = np.hanning(length + 2)[1:-1].astype(np.float32)
    amplitudes = np.abs(fft.rfft(blocks * (2 * window / window.sum()), size))
    half_step = np.sqrt(TEMPI[1] / TEMPI[0])
    edges = np.append(TEMPI / half_step, TEMPI[-1] * half_step) / 60 * size / FRAME_RATE
    pattern = _quantile(amplitudes @ band_means(edges, size // 2 + 1), 0.6)
    return np.where(TEMPI / 60 * length / FRAME_RATE >= _LEAST_CYCLES, pattern, np.nan)


def correlation(spectrum: CentSpectrum) -> Array:
    """Pearson's r between the levels of two wider bands, for each pair in `np.triu_indices`."""
    edges = np.linspace(0, len(NOTES) - 1, CORRELATION_BANDS + 1)
    levels = spectrum.levels @ band_means(edges, len(NOTES))
    blocks = _centred_blocks(levels, spectrum.sounding, *_CORRELATION).astype(np.float64)
    spread = blocks.std(axis=-1, keepdims=True)
    scores = divide(blocks, np.where(spread > _STEADY, spread, 0))
    matrices = scores @ scores.transpose(0, 2, 1) / blocks.shape[-1]
    return _quantile(matrices[:, *np.triu_indices(CORRELATION_BANDS, 1)], 0.5)


def contrast(spectrum: CentSpectrum) -> Array:
    """The strongest semitone less the weakest in dB, (CONTRAST_BANDS, ranks)."""
    starts = np.arange(CONTRAST_BANDS) * len(NOTES) // CONTRAST_BANDS
    peaks = np.maximum.reduceat(spectrum.levels, starts, axis=1)
    valleys = np.minimum.reduceat(spectrum.levels, starts, axis=1)
    return _quantile(_sorted_blocks(peaks - valleys, spectrum.sounding, *_CONTRAST), 0.1)


def _blocks(values: Array, sounding: Array, size: int, hop: int) -> Array:
    """The blocks that hold some sound, (blocks, bands, frames). A short clip is one block."""
    result: Array = windows(values, size, hop)[windows(sounding, size, hop).any(axis=1)]
    return result


def _sorted_blocks(values: Array, sounding: Array, size: int, hop: int) -> Array:
    """Each band's values in rising order. Ranks need a whole block."""
    if len(values) < size:
        return np.zeros((0, values.shape[1], size))
    return np.sort(_blocks(values, sounding, size, hop))


def _centred_blocks(values: Array, sounding: Array, size: int, hop: int) -> Array:
    blocks = _blocks(values, sounding, size, hop)
    result: Array = blocks - blocks.mean(axis=-1, keepdims=True)
    return result


def _quantile(blocks: Array, share: float) -> Array:
    """A quantile over the blocks in which a value is defined: `np.nanquantile`, without loops."""
    if not len(blocks):
        return np.full(blocks.shape[1:], np.nan)
    ordered = np.sort(blocks, axis=0)
    place = share * np.maximum(np.isfinite(blocks).sum(axis=0, keepdims=True) - 1, 0)
    below, above = (
        np.take_along_axis(ordered, whole(place).astype(int), axis=0)
        for whole in (np.floor, np.ceil)
    )
    result: Array = (below + (above - below) * (place % 1))[0]
    return result
