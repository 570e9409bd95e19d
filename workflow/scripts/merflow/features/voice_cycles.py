"""A voice cut into glottal cycles by matching each cycle's waveform with the next one's."""

import math
from typing import NamedTuple

import numpy as np
import soxr
from numba import njit
from numpy.typing import NDArray

from merflow.audio.pitch_track import HOP
from merflow.audio.signal import RATE, Signal
from merflow.audio.spans import runs

# At the standard rate, interpolating between samples would itself look like jitter and noise.
_OVERSAMPLING = 2
# How far a cycle's length may be from the tracked pitch's.
_SEARCH = 0.1


class Cycles(NamedTuple):
    """An entry a cycle. A NaN stands between voiced stretches, and where no match was found."""

    period: NDArray[np.float64]
    """Seconds."""
    amplitude: NDArray[np.float64]
    """Root mean square."""
    likeness: NDArray[np.float64]
    """Normalised correlation with the next cycle."""


def find_cycles(signal: Signal, melody: NDArray[np.float32]) -> Cycles:
    """The cycles of the stretches where `melody` (Hz, an entry a frame) is above 0."""
    rate, hop = RATE * _OVERSAMPLING, HOP * _OVERSAMPLING
    fine = soxr.resample(signal, RATE, rate)
    tables = [np.zeros((0, 3))]
    for first, stop in runs(melody > 0):
        periods = rate / melody[first:stop].astype(np.float64)
        samples = fine[first * hop : (stop - 1) * hop]
        table = np.full((int(samples.size / (periods.min() * (1 - 2 * _SEARCH))) + 2, 3), np.nan)
        tables.append(table[: _match(samples, periods, hop, table) + 1])
    period, amplitude, likeness = np.concatenate(tables).T
    return Cycles(period / rate, amplitude, likeness)


@njit(cache=True)
def _match(
    samples: NDArray[np.float32], periods: NDArray[np.float64], hop: int, table: NDArray[np.float64]
) -> int:
    """Fills rows of `table` with period, amplitude and likeness. Returns how many."""
    # Cycles begin a little before a pulse, where the voice is quietest, so that each holds one.
    pulse = 0
    for index in range(min(int(periods[0]), samples.size)):
        if abs(samples[index]) > abs(samples[pulse]):
            pulse = index
    position = pulse + 0.75 * periods[0]
    count = 0
    while position < samples.size:
        start = int(position)
        expected = periods[(start + hop // 2) // hop]
        size, reach = int(expected + 0.5), int(_SEARCH * expected) + 1
        if start + 2 * size + reach > samples.size:
            break
        cycle = samples[start : start + size]
        energy = _dot(cycle, cycle)
        earlier = middle = height = -2.0
        period = expected
        for lag in range(size - reach, size + reach + 1):
            following = samples[start + lag : start + lag + size]
            later = _dot(cycle, following) / math.sqrt(energy * _dot(following, following) + 1e-30)
            if -2 < earlier < middle >= later and middle > height:
                shift = 0.5 * (later - earlier) / (2 * middle - earlier - later)
                period, height = lag - 1 + shift, middle + 0.25 * (later - earlier) * shift
            earlier, middle = middle, later
        if height > 0:
            table[count, 0], table[count, 1] = period, math.sqrt(energy / size)
            table[count, 2] = height
        position += period
        count += 1
    return count


@njit(cache=True, fastmath=True)
def _dot(left: NDArray[np.float32], right: NDArray[np.float32]) -> float:
    total = np.float32(0)
    for index in range(left.size):
        total += left[index] * right[index]
    return float(total)
