"""Tones whose pitch and level are known at every sample."""

import numpy as np

from merflow.audio.signal import RATE
from plain_sounds import clock, silence


def sing(midi, level=0.1, harmonics=8):
    """A harmonic tone that follows `midi` and `level`, given by sample, with 5 ms fades."""
    hz = 440 * 2 ** ((np.asarray(midi) - 69) / 12)
    phase = 2 * np.pi * np.cumsum(hz) / RATE
    wave = sum(np.sin(k * phase) / k * (k * hz < RATE / 2) for k in range(1, harmonics + 1))
    samples = np.arange(hz.size)
    fades = np.minimum(np.minimum(samples, samples[::-1]) / (0.005 * RATE), 1)
    return (level * fades * wave).astype(np.float32)


def held(midi, seconds):
    return np.full(clock(seconds).size, float(midi))


def slide(origin, target, seconds):
    return np.linspace(origin, target, clock(seconds).size)


def wobble(hz, depth, seconds):
    return depth * np.sin(2 * np.pi * hz * clock(seconds))


def join(*parts):
    return np.concatenate(parts)


def legato(pitches, seconds=0.3):
    return sing(join(*(held(pitch, seconds) for pitch in pitches)))


def detached(pitches, seconds=0.3, gap=0.15, levels=0.1):
    """Notes with a gap after each. Lengths and levels are one for all, or one a note."""
    notes = zip(*np.broadcast_arrays(pitches, seconds, levels), strict=True)
    return join(*(join(sing(held(p, length), level), silence(gap)) for p, length, level in notes))
