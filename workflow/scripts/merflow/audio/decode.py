"""A user's audio file as the mix that every other stage reads: 22,050 Hz, 16 bits, mono."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from merflow.audio.flac import STEP, quantise
from merflow.audio.reader import read_audio
from merflow.audio.signal import RATE, Signal
from merflow.errors import UnusableError

MIN_SECONDS = 1.0

# Dithered silence wanders a step or two either side of zero.
_SILENT_RANGE = 4 * STEP
# Resampling rings at both ends of a constant offset, for less than this many samples.
_RINGING = RATE // 50


@dataclass(frozen=True)
class Recording:
    """A decoded song. The remark says what was lost to damage, and is empty if nothing was."""

    signal: Signal
    remark: str


def decode(path: Path) -> Recording:
    """Decode a file to the mean of its channels. Raises `UnusableError` with the reason."""
    (samples,), remark = read_audio(path, rate=RATE)
    if len(samples) < MIN_SECONDS * RATE:
        reason = f"it is too short: {len(samples) / RATE:.3g} s, and {MIN_SECONDS:g} s is needed"
        raise UnusableError(f"{reason} ({remark})" if remark else reason)
    signal = quantise(samples)
    if np.ptp(signal[_RINGING:-_RINGING]) <= _SILENT_RANGE:
        raise UnusableError("it is silent, or its channels cancel each other")
    return Recording(signal, remark)
