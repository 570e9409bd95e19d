"""Signals brought to one length."""

import numpy as np

from merflow.audio.signal import Signal


def fit_length(signal: Signal, length: int) -> Signal:
    """The signal cut, or padded with silence, at its end."""
    return np.pad(signal[:length], (0, max(length - len(signal), 0)))
