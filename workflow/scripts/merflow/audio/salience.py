"""Pitch candidates of each frame, from the salience function of Salamon and Gómez (2012).

Harmonic summation also peaks at every multiple and fraction of a true pitch. So the peaks of a
frame compete for its partials, as in Klapuri (2006), and what each is left with says whether it is
a sound of its own.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from merflow.audio.pitch_track import HOP, to_midi
from merflow.audio.signal import RATE, Signal

# MELODIA's: bins of 10 cents, a semitone either side, harmonics weighted 0.8 ** (h - 1), and
# partials within 40 dB of the frame's strongest.
_BINS_PER_SEMITONE = 10
_HARMONICS = 16
_HARMONIC_WEIGHTS = 0.8 ** np.arange(_HARMONICS)
_HARMONIC_SEMITONES = 12 * np.log2(np.arange(1, _HARMONICS + 1))
_SPREAD = np.cos(np.linspace(-np.pi / 2, np.pi / 2, 2 * _BINS_PER_SEMITONE + 1)) ** 2
_PARTIAL_RANGE = 0.01

# -19 dB at 80 Hz, -7 dB at 220 Hz and -3 dB at 440 Hz.
_HIGH_PASS_HZ = 150.0
_SHELF_HZ = (180.0, 520.0)
# Above this, partials are mostly those of cymbals and consonants.
_HIGHEST_PARTIAL_HZ = 5000
# -120 dB. Keeps logarithms finite in digital silence.
_LEAST_POWER = 1e-12
# Six sounds, and as many echoes of them at other octaves and fifths.
_CANDIDATES = 12
# Semitones between a harmonic's place and a partial that is taken for it.
_HARMONIC_TOLERANCE = 0.5
# A harmonic this many times its neighbours and the fundamental is shared with another sound.
_SMOOTHNESS = 4.0
# The notes of a chord pass for harmonics of a pitch below them. A real one has its fundamental,
# or both its fifth and seventh harmonics, at this share of its strongest. Others count for less.
_WEAK_FUNDAMENTAL = 0.15
_MISSING_FUNDAMENTAL_WEIGHT = 0.7
# Semitones between those two harmonics. The tritone of a seventh chord is 0.17 wider.
_PURE_TRITONE = 12 * math.log2(7 / 5)
_TRITONE_TOLERANCE = 0.1
# Half an octave either side, which stops short of the peaks at the fifth and the octave.
_BACKGROUND_BINS = 6 * _BINS_PER_SEMITONE
# Frames transformed at once: few enough to stay in the processor's cache.
_BLOCK = 64


class Candidates(NamedTuple):
    """Arrays of frames × candidates. An unused place has salience 0."""

    midi: NDArray[np.float32]
    salience: NDArray[np.float32]
    own: NDArray[np.float32]
    """The part of the salience that no stronger candidate of the frame explains."""
    background: NDArray[np.float32]
    """The mean of the salience function in the octave around, which noise raises."""


def find_candidates(
    signal: Signal, *, lowest_hz: float, highest_hz: float, window: int, equal_loudness: bool
) -> Candidates:
    """The strongest peaks of the salience function in each frame."""
    count = -(-signal.size // HOP)
    frames = sliding_window_view(np.pad(signal, window // 2), window)[::HOP][:count]
    taper = np.hanning(window + 1)[:-1]
    taper = (2 * taper / taper.sum()).astype(np.float32)
    # Padding to twice the window keeps the error of parabolic interpolation under a cent.
    padded = np.zeros((_BLOCK, 2 * window), dtype=np.float32)
    bin_hz = RATE / (2 * window)
    hz = np.arange(int(_HIGHEST_PARTIAL_HZ / bin_hz), dtype=np.float64) * bin_hz
    gain = _loudness_gain(hz) if equal_loudness else np.ones_like(hz)
    lowest, highest = to_midi([lowest_hz, highest_hz])
    found = np.zeros((4, count, _CANDIDATES), dtype=np.float32)
    for first in range(0, count, _BLOCK):
        block = frames[first : first + _BLOCK]
        np.multiply(block, taper, out=padded[: len(block), :window])
        spectra = rfft(padded[: len(block)])
        _analyse(spectra, gain, float(to_midi(bin_hz)), lowest, highest, first, found)
    return Candidates(*found)


def _loudness_gain(hz: NDArray[np.float64]) -> NDArray[np.float64]:
    """The ear's loss of bass, as a second-order high-pass and a shelf. Near 1 above 1 kHz."""
    high_pass = hz**2 / np.sqrt(hz**4 + _HIGH_PASS_HZ**4)
    shelf = np.sqrt((hz**2 + _SHELF_HZ[0] ** 2) / (hz**2 + _SHELF_HZ[1] ** 2))
    return np.asarray(high_pass * shelf)


@njit(cache=True)
def _analyse(
    spectra: NDArray[np.complex64],
    gain: NDArray[np.float64],
    first_bin_midi: float,
    lowest: float,
    highest: float,
    first: int,
    found: NDArray[np.float32],
) -> None:
    """Fills the frames of `found` (the fields of `Candidates`) from `first` on."""
    power = np.empty(gain.size)
    partials = np.empty((3, gain.size))
    # One bin beyond each end, so that a pitch at the very limit is still a peak.
    origin = lowest - 1 / _BINS_PER_SEMITONE
    bins = int((highest - lowest) * _BINS_PER_SEMITONE) + 4
    votes = np.empty(bins + _SPREAD.size)
    salience = np.empty(bins)
    for row in range(spectra.shape[0]):
        for k in range(gain.size):
            value = spectra[row, k]
            power[k] = value.real * value.real + value.imag * value.imag + _LEAST_POWER
        count = _find_partials(power, gain, first_bin_midi, partials)
        _sum_harmonics(partials, count, origin, votes, salience)
        frame = first + row
        _pick_peaks(salience, origin, found[0, frame], found[1, frame])
        _share_partials(partials, count, found[0, frame], found[1, frame], found[2, frame])
        _measure_background(salience, origin, found[0, frame], found[3, frame])


@njit(cache=True)
def _find_partials(
    power: NDArray[np.float64],
    gain: NDArray[np.float64],
    first_bin_midi: float,
    partials: NDArray[np.float64],
) -> int:
    """Writes the pitch, amplitude and gain of each spectral peak, ascending. Returns how many."""
    loudest = 0.0
    for k in range(power.size):
        loudest = max(loudest, power[k] * gain[k] * gain[k])
    least = max(loudest * _PARTIAL_RANGE**2, 2 * _LEAST_POWER)
    count = 0
    for k in range(1, power.size - 1):
        if (power[k] > power[k - 1]) & (power[k] >= power[k + 1]) & (power[k] > least):
            fall_left = math.log(power[k] / power[k - 1])
            fall_right = math.log(power[k] / power[k + 1])
            shift = 0.5 * (fall_left - fall_right) / (fall_left + fall_right + _LEAST_POWER)
            partials[0, count] = first_bin_midi + 12 * math.log2(k + shift)
            # A Hann window's main lobe at twice the padding falls by this much off its centre.
            partials[1, count] = math.sqrt(power[k]) * (1 + 0.163 * shift * shift)
            partials[2, count] = gain[k]
            count += 1
    return count


@njit(cache=True, fastmath=True)
def _sum_harmonics(
    partials: NDArray[np.float64],
    count: int,
    origin: float,
    votes: NDArray[np.float64],
    salience: NDArray[np.float64],
) -> None:
    """Each partial votes for the pitches of which it is a harmonic. Votes are then spread once."""
    for k in range(votes.size):
        votes[k] = 0.0
    for partial in range(count):
        amplitude = partials[1, partial] * partials[2, partial]
        above = partials[0, partial] - origin + 1
        for harmonic in range(_HARMONICS):
            place = (above - _HARMONIC_SEMITONES[harmonic]) * _BINS_PER_SEMITONE
            if place < 0:
                break
            k = int(place)
            if k < votes.size - 1:
                vote = amplitude * _HARMONIC_WEIGHTS[harmonic]
                votes[k] += vote * (k + 1 - place)
                votes[k + 1] += vote * (place - k)
    for k in range(salience.size):
        total = 0.0
        for tap in range(2 * _BINS_PER_SEMITONE + 1):
            total += _SPREAD[tap] * votes[k + tap]
        salience[k] = total


@njit(cache=True)
def _pick_peaks(
    function: NDArray[np.float64],
    origin: float,
    midi: NDArray[np.float32],
    salience: NDArray[np.float32],
) -> None:
    """Writes the highest peaks of the salience function, highest first."""
    for k in range(1, function.size - 1):
        height = function[k]
        fall_left, fall_right = height - function[k - 1], height - function[k + 1]
        if (fall_left > 0) & (fall_right >= 0) & (height > salience[_CANDIDATES - 1]):
            place = _CANDIDATES - 1
            while place > 0 and salience[place - 1] < height:
                midi[place], salience[place] = midi[place - 1], salience[place - 1]
                place -= 1
            shift = 0.5 * (fall_left - fall_right) / (fall_left + fall_right)
            midi[place], salience[place] = origin + (k + shift) / _BINS_PER_SEMITONE, height


@njit(cache=True)
def _measure_background(
    function: NDArray[np.float64],
    origin: float,
    midi: NDArray[np.float32],
    background: NDArray[np.float32],
) -> None:
    """Writes the mean of `function` around each pitch, and leaves `function` as its running sum."""
    for k in range(1, function.size):
        function[k] += function[k - 1]
    for place in range(_CANDIDATES):
        centre = max(int((midi[place] - origin) * _BINS_PER_SEMITONE), 0)
        low = max(centre - _BACKGROUND_BINS, 0)
        high = min(centre + _BACKGROUND_BINS, function.size - 1)
        background[place] = (function[high] - function[low]) / (high - low)


@njit(cache=True)
def _share_partials(
    partials: NDArray[np.float64],
    count: int,
    midi: NDArray[np.float32],
    salience: NDArray[np.float32],
    own: NDArray[np.float32],
) -> None:
    """Lets candidates take their harmonics out of `partials`, the best supported first."""
    # Index `count` is a silent partial, which stands for a harmonic that is absent.
    partials[0, count] = partials[1, count] = partials[2, count] = 0.0
    series = np.empty((_CANDIDATES, _HARMONICS + 1), dtype=np.int64)
    bound = np.empty(_CANDIDATES)
    for candidate in range(_CANDIDATES):
        bound[candidate] = salience[candidate]
        partial = 0
        series[candidate, _HARMONICS] = count
        for harmonic in range(_HARMONICS):
            place = midi[candidate] + _HARMONIC_SEMITONES[harmonic]
            match = count
            while partial < count and partials[0, partial] < place + _HARMONIC_TOLERANCE:
                near = partials[0, partial] > place - _HARMONIC_TOLERANCE
                if near and partials[1, partial] > partials[1, match]:
                    match = partial
                partial += 1
            series[candidate, harmonic] = match

    # Support only falls as partials are taken, so a stale value bounds it, and only the leading
    # candidate needs measuring again.
    claim = np.empty(_HARMONICS)
    measured = -1
    while True:
        best = 0
        for candidate in range(_CANDIDATES):
            if bound[candidate] > bound[best]:
                best = candidate
        if bound[best] <= 0:
            return
        if best == measured:
            own[best], bound[best] = bound[best], 0.0
            for harmonic in range(_HARMONICS):
                partials[1, series[best, harmonic]] -= claim[harmonic]
        else:
            bound[best] = min(bound[best], _support(partials, series[best], claim))
            measured = best


@njit(cache=True)
def _support(
    partials: NDArray[np.float64], series: NDArray[np.int64], claim: NDArray[np.float64]
) -> float:
    """The salience of one series of harmonics. Writes the amplitude that it claims from each."""
    fundamental = below = partials[1, series[0]]
    total = strongest = 0.0
    for harmonic in range(_HARMONICS):
        amplitude = partials[1, series[harmonic]]
        above = partials[1, series[harmonic + 1]]
        claim[harmonic] = min(amplitude, _SMOOTHNESS * max(fundamental, max(below, above)))
        total += claim[harmonic] * partials[2, series[harmonic]] * _HARMONIC_WEIGHTS[harmonic]
        strongest = max(strongest, amplitude)
        below = amplitude
    fifth, seventh = series[4], series[6]
    evidence = fundamental
    if abs(partials[0, seventh] - partials[0, fifth] - _PURE_TRITONE) < _TRITONE_TOLERANCE:
        evidence = max(evidence, min(partials[1, fifth], partials[1, seventh]))
    if evidence >= _WEAK_FUNDAMENTAL * strongest:
        return total
    absence = 1 - evidence / (_WEAK_FUNDAMENTAL * strongest)
    return float(total * (1 - absence * (1 - _MISSING_FUNDAMENTAL_WEIGHT)))
