"""Finding the same recording under two ids, by the landmarks of its spectrogram.

A signature is a clip's spectral peaks, which outlast encoding and changes of level. Triplets of
nearby peaks are hashed, and sorting all hashes brings together the clips that share some. Such a
pair is a copy if, at the shift that the hashes agree on, enough of their peaks coincide.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import scipy.fft
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from merflow.audio.signal import RATE, Signal

Signature: TypeAlias = NDArray[np.uint32]
"""Peaks in order of time, each as frame × 256 + frequency bin."""
Integers: TypeAlias = NDArray[np.int64]

_RATE = RATE / 4  # every codec keeps what lies under 2.7 kHz
_WINDOW = 512  # 93 ms, in bins of 10.8 Hz
_HOP = 64  # 11.6 ms, so that a cut between two frames hardly moves a peak
_BINS = 256
_LOWEST, _HIGHEST = 6, 240  # 65 Hz to 2.6 kHz: above hum, below the resampler's slope
_FRAMES_A_SECOND = _RATE / _HOP
_PEAK_FRAMES, _PEAK_BINS = 20, 10  # a peak is the largest value this far to each side
_FLOOR = 1e-3  # 60 dB under the strongest peak lies the codec's noise
_PEAKS_A_SECOND = 25  # at most, on average
_BLOCK = 256  # frames, whose spectra stay in the processor's cache

_LOOK_AHEAD = 24  # peaks among which a triplet's second and third are sought
_ZONE_FRAMES, _ZONE_BINS = 127, 63  # what fits the hash's fields
_TIME_STEP = 4  # frames; a peak's time wavers by one or two between encodings
_NEIGHBOURS = 8  # comparisons for each hash, which keeps a common one from costing its square
_SHIFTS = 2**22  # frames: over six hours to each side
_PAGE = 256  # frames; each clip starts on a new page of the time line
_CHUNK = 2**20  # hashes compared at a time

MIN_OVERLAP_SECONDS = 4
MIN_SHARE = 0.3  # of the peaks in the overlap: copies have 0.45 and more, others under 0.1
_MIN_PEAKS = 25  # that coincide


def signature(signal: Signal) -> Signature:
    """The peaks of a signal's spectrogram: about 75 bytes a second, and none for silence."""
    low = soxr.resample(signal, RATE, _RATE)
    if len(low) < _WINDOW:
        return np.empty(0, np.uint32)
    frames = sliding_window_view(low, _WINDOW)[::_HOP]
    window = np.hanning(_WINDOW).astype(np.float32)
    starts = range(0, len(frames), _BLOCK)
    spectrum = np.zeros((len(frames), _BINS), np.float32)
    for start in starts:
        block = scipy.fft.rfft(frames[start : start + _BLOCK] * window)[:, _LOWEST:_HIGHEST]
        np.abs(block, out=spectrum[start : start + _BLOCK, _LOWEST:_HIGHEST])
    floor = _FLOOR * spectrum.max()
    peaks = np.concatenate([_peaks(spectrum, start, floor) for start in starts])
    strongest = np.argsort(-spectrum.ravel()[peaks], kind="stable")
    most = round(_PEAKS_A_SECOND * len(signal) / RATE)
    return np.sort(peaks[strongest[:most]]).astype(np.uint32)


def find_copies(signatures: Sequence[Signature]) -> list[tuple[int, int]]:
    """The sorted pairs (i, j), i < j, of clips that share a stretch of one recording.

    Among more than nine copies of a recording, the pairs connect all but do not list every two.
    """
    copies = set()
    for one, other, shift in _candidates(signatures):
        if (one, other) not in copies and (
            share_in_common(signatures[one], signatures[other], shift) >= MIN_SHARE
        ):
            copies.add((one, other))
    return sorted(copies)


def share_in_common(one: Signature, other: Signature, shift: int) -> float:
    """The share of peaks that coincide where `other`, delayed by `shift` frames, overlaps `one`.

    It is 0 if the overlap is too short, or the peaks too few, to tell.
    """
    first, second = one.astype(np.int64), other.astype(np.int64) + shift * _BINS
    start, end = max(first[0], second[0]), min(first[-1], second[-1])
    if (end - start) / _BINS < MIN_OVERLAP_SECONDS * _FRAMES_A_SECOND:
        return 0.0
    first, second = (peaks[(peaks >= start) & (peaks <= end)] for peaks in (first, second))
    if min(len(first), len(second)) < _MIN_PEAKS:
        return 0.0
    # Within two frames and one bin.
    centres = first[:, None] + _BINS * np.arange(-2, 3)
    near = np.searchsorted(second, centres + 1, "right") > np.searchsorted(second, centres - 1)
    common = int(near.any(axis=1).sum())
    return 2 * common / (len(first) + len(second)) if common >= _MIN_PEAKS else 0.0


def _peaks(spectrum: NDArray[np.float32], start: int, floor: float) -> Integers:
    """Where in the whole spectrum the peaks of one block of frames lie."""
    own = spectrum[start : start + _BLOCK]
    first = max(start - _PEAK_FRAMES, 0)
    around = spectrum[first : start + _BLOCK + _PEAK_FRAMES]
    largest = np.zeros((len(own) + 2 * _PEAK_FRAMES, _BINS), np.float32)
    largest[first - start + _PEAK_FRAMES :][: len(around)] = around
    # The empty bins at both ends of a frame are more than a peak's reach, so frames can be joined.
    flat = np.pad(_running_maximum(largest, _PEAK_FRAMES).ravel(), _PEAK_BINS)
    is_peak = (own.ravel() == _running_maximum(flat, _PEAK_BINS)) & (own.ravel() > floor)
    return np.flatnonzero(is_peak) + start * _BINS


def _running_maximum(values: NDArray[np.float32], reach: int) -> NDArray[np.float32]:
    """The maximum over each 2 × `reach` + 1 rows, by doubling the rows that are covered."""
    covered = 1
    while step := min(covered, 2 * reach + 1 - covered):
        values = np.maximum(values[:-step], values[step:])
        covered += step
    return values


def _hashes(peaks: Signature) -> tuple[Integers, Integers]:
    """The 32-bit hashes of each peak with two of the next three near it, and their frames."""
    frames, bins = np.divmod(peaks.astype(np.int64), _BINS)
    ahead = np.arange(len(peaks))[:, None] + np.arange(1, _LOOK_AHEAD + 1)
    exists = ahead < len(peaks)
    ahead[~exists] = 0
    delays, leaps = frames[ahead] - frames[:, None], bins[ahead] - bins[:, None]
    # Peaks of one chord come in an order that encoding changes.
    in_zone = exists & (delays >= _TIME_STEP) & (delays <= _ZONE_FRAMES)
    in_zone &= np.abs(leaps) <= _ZONE_BINS
    anchors = np.flatnonzero(in_zone.sum(axis=1) >= 3)
    nearest = anchors[:, None], np.argsort(~in_zone[anchors], axis=1, kind="stable")[:, :3]
    targets = (leaps[nearest] + _ZONE_BINS) << 5 | delays[nearest] // _TIME_STEP
    left, right = targets[:, [0, 0, 1]], targets[:, [1, 2, 2]]
    hashes = bins[anchors, None] << 24 | np.minimum(left, right) << 12 | np.maximum(left, right)
    return hashes.ravel(), np.repeat(frames[anchors], 3)


def _candidates(signatures: Sequence[Signature]) -> Iterator[tuple[int, int, int]]:
    """(i, j, shift in frames) wherever several hashes of two clips agree on the shift."""
    votes = np.concatenate([np.empty(0, np.int64), *_votes(signatures)])
    votes.sort()
    agreed = votes[1:-1][votes[2:] - votes[:-2] <= 2]  # three votes within two frames
    firsts = np.flatnonzero(np.diff(agreed, prepend=-2) > 1)
    for vote in agreed[firsts + np.diff(firsts, append=len(agreed)) // 2].tolist():
        pair, shift = divmod(vote, _SHIFTS)
        yield *divmod(pair, len(signatures)), shift - _SHIFTS // 2


def _votes(signatures: Sequence[Signature]) -> Iterator[Integers]:
    """For each hash that two clips share, the pair and its shift, packed into one number."""
    # The clips lie end to end on one time line, so that a moment also tells its clip.
    pages = [int(peaks[-1]) // _BINS // _PAGE + 1 if len(peaks) else 0 for peaks in signatures]
    starts = _PAGE * np.cumsum([0, *pages])
    clip_of_page = np.repeat(np.arange(len(signatures)), pages)
    moments, codes = _index(signatures, starts).view("<u4").reshape(-1, 2).T
    for first in range(0, len(codes), _CHUNK):
        places = np.arange(first, min(first + _CHUNK, len(codes)))
        for distance in range(1, _NEIGHBOURS + 1):
            places = places[places + distance < len(codes)]
            places = places[codes[places] == codes[places + distance]]
            early, late = moments[places], moments[places + distance]
            one, other = clip_of_page[early // _PAGE], clip_of_page[late // _PAGE]
            shifts = (early - starts[one]) - (late - starts[other])
            yield ((one * len(signatures) + other) * _SHIFTS + shifts + _SHIFTS // 2)[one != other]


def _index(signatures: Sequence[Signature], starts: Integers) -> NDArray[np.uint64]:
    """All hashes in order, each in the upper half of a number whose lower half is its moment."""
    index = np.empty(3 * sum(map(len, signatures)), "<u8")
    size = 0
    for peaks, start in zip(signatures, starts, strict=False):
        hashes, frames = _hashes(peaks)
        index[size : size + len(hashes)] = (hashes << 32 | frames + start).view(np.uint64)
        size += len(hashes)
    index[:size].sort()
    return index[:size]
