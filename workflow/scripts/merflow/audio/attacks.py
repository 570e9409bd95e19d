"""The moments at which new sound begins, for the transcriber."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from merflow.audio.signal import RATE, Signal

_WINDOW = 512
_HOP = 128
_BLOCK = 512
# Bands about a third of an octave wide, in bins.
_EDGES = np.unique(np.geomspace(1, _WINDOW // 2, 26).round().astype(np.int64))[:-1]
# Magnitudes are compressed from 35 dB under the loud frames' strongest band up.
_KNEE = 0.018
# A frame is compared with the greatest of the frames from 4 to 2 before it, so that beating
# partials and low tones, which flicker in so short a window, give no rise.
_LAGS = (2, 3, 4)
# Two attacks within 35 ms are one.
_REACH = 6
# An attack stands this far above the mean rise of the 0.3 s around it.
_SURROUNDINGS = 51
_PROMINENCE = 0.07
# Frames by which the peak of the rise precedes the attack, as the window's edge meets it first.
_LEAD = 0.3


def find_attacks(signal: Signal) -> NDArray[np.float64]:
    """Seconds, ascending: the peaks of the spectral flux of compressed bands."""
    frames = sliding_window_view(np.pad(signal, _WINDOW // 2), _WINDOW)[::_HOP]
    taper = np.hanning(_WINDOW).astype(np.float32)
    bands = np.empty((len(frames), _EDGES.size), dtype=np.float32)
    for first in range(0, len(frames), _BLOCK):
        power = np.abs(rfft(frames[first : first + _BLOCK] * taper)) ** 2
        bands[first : first + _BLOCK] = np.sqrt(np.add.reduceat(power, _EDGES, axis=1))
    strongest = bands.max(axis=1)
    # The second term serves a stem with a few hits in much silence.
    loud = max(np.percentile(strongest, 98), 0.1 * strongest.max())
    if not loud:
        return np.zeros(0)
    levels = np.log1p(bands / (_KNEE * loud))
    padded = np.pad(levels, ((max(_LAGS), 0), (0, 0)))
    earlier = np.max([padded[max(_LAGS) - lag : -lag] for lag in _LAGS], axis=0)
    rise = np.maximum(levels - earlier, 0).mean(axis=1)

    def around(reach: int) -> NDArray[np.float32]:
        return sliding_window_view(np.pad(rise, reach), 2 * reach + 1)

    highest = around(_REACH).argmax(axis=1) == _REACH
    prominent = rise > around(_SURROUNDINGS // 2).mean(axis=1) + _PROMINENCE
    return (np.flatnonzero(highest & prominent) + _LEAD) * _HOP / RATE
