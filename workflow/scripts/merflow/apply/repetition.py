"""A song's most repeated section, which in popular music is usually its chorus.

Repeats are diagonal stripes in the matrix of likeness between moments (Goto 2006).
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from merflow.audio.signal import Signal
from merflow.features.spectrum.frames import Array
from merflow.features.standard.analysis import analyse
from merflow.features.standard.chroma import STEP_RATE, chromagram
from merflow.features.standard.series import windows

# Moments of 0.93 s, 0.46 s apart, so that a repeat between two of them still matches.
_SPAN, _HOP = 10, 5
_RATE = STEP_RATE / _HOP
# Each moment is taken against the 4 s around it, or any even stretch would seem to repeat itself.
_CONTEXT = 9
_LENGTHS_SECONDS = range(8, 33, 2)
# The mean likeness from which two stretches are the same music. Unrelated ones are near 0.
_ALIKE = 0.3
_MOST_REPEATS = 16
# The next occurrence may begin this many moments early, since lengths are tried in steps.
_OVERLAP = 2


def most_repeated(signal: Signal) -> Array:
    """Occurrences × (start, end) in seconds, in order. None if nothing of 8 s or more returns."""
    points = _moments(signal)
    # Running sums along the diagonals give any stripe's sum as one difference.
    sums = np.pad(points @ points.T, (1, 0))
    for row in range(1, len(sums)):
        sums[row, 1:] += sums[row - 1, :-1]
    best, spans = 0.0, np.zeros((0, 2))
    for length in (round(seconds * _RATE) for seconds in _LENGTHS_SECONDS):
        if 2 * length - _OVERLAP > len(points):
            break
        excess = (sums[length:, length:] - sums[:-length, :-length]) / length - _ALIKE
        starts, strength = _occurrences(excess, length)
        # By the root, a longer section wins among equals, but not over one that returns more often.
        if (score := strength * np.sqrt(length)) > best:
            best, spans = score, np.stack([starts, starts + length], axis=1)
    spans[:-1, 1] = np.minimum(spans[:-1, 1], spans[1:, 0])
    return np.asarray((spans + (_SPAN / _HOP - 1) / 2) / _RATE)


def _moments(signal: Signal) -> Array:
    """Moments × features, of unit length, with harmony and timbre counting alike. Silence is 0."""
    analysis = analyse(signal)
    if not analysis.sounding.any():
        return np.zeros((0, 1), np.float32)
    chroma = chromagram(analysis).classes
    frames = round(len(analysis.sounding) / len(chroma))
    timbre = analysis.on_timeline(analysis.mfcc, silence=0)
    views = [
        windows(chroma, _SPAN, _HOP).mean(axis=-1),
        windows(timbre, frames * _SPAN, frames * _HOP).mean(axis=-1),
    ]
    heard = windows(analysis.sounding, frames * _SPAN, frames * _HOP).mean(axis=-1) > 0.5
    count = min(map(len, views))
    heard = heard[:count]
    if not heard.any():
        return np.zeros((0, 1), np.float32)
    halves = [_unit(_standardised(view[:count], heard)) for view in views]
    points = _unit(np.hstack(halves)) * heard[:, None]
    points -= uniform_filter1d(points, _CONTEXT, axis=0)
    return np.asarray(_unit(points) * heard[:, None], np.float32)


def _standardised(view: Array, heard: Array) -> Array:
    """Without this, any two moments of one song are alike."""
    spread = view[heard].std(axis=0)
    return np.asarray((view - view[heard].mean(axis=0)) / np.where(spread > 0, spread, 1))


def _unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def _occurrences(excess: Array, length: int) -> tuple[Array, float]:
    """The starts of the stretch whose repeats have the most excess likeness, and that sum.

    Every stretch takes its best matches one by one, and each match rules out those that overlap it.
    """
    rows = np.arange(len(excess))
    reach = np.arange(1 + _OVERLAP - length, length - _OVERLAP)
    picks, gains = [rows], [np.zeros(len(rows))]
    for _ in range(_MOST_REPEATS):
        excess[rows[:, None], (picks[-1][:, None] + reach).clip(0, len(rows) - 1)] = 0
        picks.append(excess.argmax(axis=1))
        gains.append(excess[rows, picks[-1]].clip(0))
        if not gains[-1].any():
            break
    winner = int(np.sum(gains, axis=0).argmax())
    found = [pick[winner] for pick, gain in zip(picks, gains, strict=True) if gain[winner] > 0]
    return np.sort([winner, *found]), float(np.sum(gains, axis=0)[winner])
