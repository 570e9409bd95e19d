"""Tones, chords, noise and drum hits whose features are known in advance."""

import numpy as np

from merflow.audio.signal import RATE


def clock(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def partials(amplitudes, seconds=2.0):
    """Steady sinusoids, given as {Hz: amplitude}."""
    waves = (a * np.sin(2 * np.pi * hz * clock(seconds)) for hz, a in amplitudes.items())
    return sum(waves).astype(np.float32)


def noise(seconds=2.0, sd=0.1, seed=0):
    return np.random.default_rng(seed).normal(0, sd, round(seconds * RATE)).astype(np.float32)


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def chord(notes, seconds=1.0, overtones=6):
    """MIDI notes played together, each with harmonics that fall as a sawtooth's do."""
    return sum(
        partials(
            {n * 440 * 2 ** ((note - 69) / 12): 0.1 / n for n in range(1, overtones + 1)}, seconds
        )
        for note in notes
    )


def progression(chords, seconds_each=1.0, transpose=0.0):
    return np.concatenate([chord(np.add(notes, transpose), seconds_each) for notes in chords])


def hits(times, seconds, gains=(1.0,)):
    """One burst of decaying noise at each time, cycling through the gains."""
    burst = noise(0.08, sd=0.3) * np.exp(-clock(0.08) / 0.015)
    signal = silence(seconds + 0.1)
    for index, time in enumerate(times):
        start = round(time * RATE)
        signal[start : start + len(burst)] += gains[index % len(gains)] * burst
    return signal[: round(seconds * RATE)]


def beats(bpm, seconds=12.0, gains=(1.0,)):
    return hits(np.arange(0.25, seconds - 0.2, 60 / bpm), seconds, gains)


def band(seconds=4.0):
    """Chords and drums over a little noise: no frame is silent, and no two are the same."""
    chords = progression([(48, 60, 64, 67), (45, 57, 60, 64)], seconds / 2)
    return chords + beats(120, seconds) + noise(seconds, sd=0.003, seed=1)
