"""Level, and how it is spread over time."""

import numpy as np
from scipy import fft

from merflow.audio.signal import RATE
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import SILENCE, Array
from merflow.features.standard.analysis import FRAME_RATE, MEAN_SQUARE, Analysis
from merflow.features.standard.series import decibels, describe, divide, mean, named, windows
from merflow.features.statistics import Features

_SECOND = round(FRAME_RATE)
# The analytic signal is read 700 times a second. A prime step favours no common period.
_INSTANT_STEP = 31
# Feng and others (2003) call a frame silent under half of its second's mean energy.
_QUIET = 0.5

GLOSSARY = [
    Term("dynamics.rms", "full scale", "Root mean square of each frame.", "3.2.5 (1)"),
    Term("dynamics.low_energy", "share", "Frames whose RMS is under the mean.", "3.2.5 (2)"),
    Term("dynamics.level", "dBFS", "Power sum of each spectrum.", "3.2.5 (3)"),
    Term("dynamics.level_step", "dB", "Change of level from frame to frame.", "3.2.5 (3)"),
    Term("dynamics.slow_level", "dBFS", "Level of each second.", "3.2.5 (3)"),
    Term("dynamics.level_range", "dB", "From the 10th to the 95th percentile of level."),
    Term("dynamics.crest", "dB", "The highest sample over the RMS of the whole."),
    Term("dynamics.instant_level", "dBFS", "Modulus of the analytic signal.", "3.2.5 (4)"),
    Term("dynamics.instant_frequency", "Hz", "Rate of turn of the analytic signal.", "3.2.5 (4)"),
    Term("dynamics.instant_phase", "rad", "Angle of the analytic signal.", "3.2.5 (4)"),
    Term(
        "dynamics.balance",
        "0 to 1",
        "Where the envelope's maximum, minimum and centroid lie, from the start to the end.",
        "3.2.5 (8)",
    ),
    Term(
        "expressivity.average_silence_ratio",
        "share",
        "Frames in each second with under half of its mean energy: high for staccato.",
        "3.2.7 (1)",
    ),
]


def features(analysis: Analysis) -> Features:
    """The features of `GLOSSARY`."""
    rms, heard = analysis.rms, analysis.sounding.any()
    level = decibels(analysis.power.sum(axis=1) * MEAN_SQUARE)
    seconds = windows(rms**2, _SECOND, _SECOND)
    seconds = seconds[seconds.mean(axis=1) > SILENCE**2]
    series = {
        "rms": rms,
        "level": level,
        "level_step": np.abs(np.diff(analysis.on_timeline(level))),
        "slow_level": decibels(seconds.mean(axis=1)),
        **_instantaneous(analysis),
    }
    position = np.linspace(0, 1, len(rms))
    values = {
        "low_energy": np.mean(rms < rms.mean()),
        "level_range": np.ptp(np.percentile(level, (10, 95))) if heard else np.nan,
        "crest": decibels(divide(np.abs(analysis.signal).max(initial=0) ** 2, mean(rms**2))),
        "balance.maximum": position[rms.argmax()],
        "balance.minimum": position[rms.argmin()],
        "balance.centroid": divide(position @ rms, rms.sum()),
    }
    silence = np.mean(seconds < _QUIET * seconds.mean(axis=1, keepdims=True), axis=1)
    return {
        **describe("dynamics", series),
        **named("dynamics", values if heard else dict.fromkeys(values, np.nan)),
        **describe("expressivity", {"average_silence_ratio": silence}),
    }


def _instantaneous(analysis: Analysis) -> dict[str, Array]:
    """Level, frequency and phase of the analytic signal, where the signal sounds."""
    signal = analysis.signal
    size = fft.next_fast_len(max(len(signal), 2), real=True)
    quadrature = fft.irfft(fft.rfft(signal, size) * np.complex64(-1j), size)
    at = np.arange(0, len(signal) - 1, _INSTANT_STEP)
    at = at[analysis.sounding[(at * FRAME_RATE / RATE).astype(int)]]
    now, after = signal[at] + 1j * quadrature[at], signal[at + 1] + 1j * quadrature[at + 1]
    return {
        "instant_level": 20 * np.log10(np.maximum(np.abs(now), SILENCE)),
        "instant_frequency": np.angle(after * now.conj()) * RATE / (2 * np.pi),
        "instant_phase": np.angle(now),
    }
