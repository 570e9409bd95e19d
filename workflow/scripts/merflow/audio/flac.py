"""Signals stored as 16-bit FLAC, with a gain for those that exceed full scale."""

import io
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from merflow.audio.signal import RATE, Signal

STEP = 2.0**-15
"""The distance between neighbouring 16-bit values."""

_INT16 = np.iinfo(np.int16)


def quantise(signal: Signal) -> Signal:
    """Round a signal to what `read` gives back after `write`. Nothing is clipped."""
    return _from_integers(*_to_integers(signal))


def write(path: Path, channels: Sequence[Signal], remark: str = "") -> None:
    """Store up to eight signals of one length, and a remark about them."""
    integers, gains = zip(*map(_to_integers, channels), strict=True)
    # Encoded in memory, because libsndfile does not report every failed write.
    encoded = io.BytesIO()
    with soundfile.SoundFile(encoded, "w", RATE, len(channels), "PCM_16", format="FLAC") as file:
        file.comment = json.dumps({"gains": gains, "remark": remark})
        file.write(np.stack(integers, axis=1))
    path.write_bytes(encoded.getbuffer())


def read(path: Path) -> tuple[list[Signal], str]:
    """The signals that `write` stored, at their own level, and the remark."""
    with path.open("rb") as encoded, soundfile.SoundFile(encoded) as file:
        about = json.loads(file.comment)
        integers = file.read(dtype="int16", always_2d=True).T
    signals = [_from_integers(*channel) for channel in zip(integers, about["gains"], strict=True)]
    return signals, about["remark"]


def _to_integers(signal: Signal) -> tuple[NDArray[np.int16], float]:
    """16-bit samples and their gain: a power of two, so that applying it is exact."""
    extent = max(float(signal.max()) / _INT16.max, float(signal.min()) / _INT16.min) / STEP
    if not np.isfinite(extent):
        raise ValueError("a signal to be stored has samples that are not finite")
    gain = float(2 ** np.ceil(np.log2(max(extent, 1.0))))
    return np.rint(signal / (gain * STEP)).astype(np.int16), gain


def _from_integers(integers: NDArray[np.int16], gain: float) -> Signal:
    return integers.astype(np.float32) * np.float32(gain * STEP)
