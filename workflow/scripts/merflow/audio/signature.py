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

_LOOK_AHEAD = 24  # peaks among which a triplet's second and third are sought
_ZONE_FRAMES, _ZONE_BINS = 127, 63  # what fits the hash's fields
_TIME_STEP = 4  # frames; a peak's time wavers by one or two between encodings
_NEIGHBOURS = 8  # comparisons for each hash, which keeps a common one from costing its square
_VOTES = 3  # hashes that must agree on a shift before peaks are compared

MIN_OVERLAP_SECONDS = 4
MIN_SHARE = 0.3  # of the peaks in the overlap; see docs/datasets.md for what was measured
_MIN_PEAKS = 25  # that coincide


def signature(signal: Signal) -> Signature:
    """The peaks of a signal's spectrogram: about 80 bytes a second, and none for silence."""
    low = soxr.resample(signal, RATE, _RATE)
    if len(low) < _WINDOW:
        return np.empty(0, np.uint32)
    frames = sliding_window_view(low, _WINDOW)[::_HOP] * np.hanning(_WINDOW).astype(np.float32)
    spectrum = np.abs(scipy.fft.rfft(frames)[:, :_BINS])
    spectrum[:, :_LOWEST] = spectrum[:, _HIGHEST:] = 0
    largest = _running_maximum(_running_maximum(spectrum, _PEAK_FRAMES).T, _PEAK_BINS).T
    peaks = np.flatnonzero((spectrum == largest) & (spectrum > _FLOOR * spectrum.max()))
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


def _running_maximum(values: NDArray[np.float32], reach: int) -> NDArray[np.float32]:
    """The maximum over `reach` rows to each side, by doubling the rows that are covered."""
    result = np.pad(values, ((reach, reach), (0, 0)))
    covered = 1
    while step := min(covered, 2 * reach + 1 - covered):
        result = np.maximum(result[:-step], result[step:])
        covered += step
    return result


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
    # The clips lie end to end on one time line, so that a moment also tells its clip.
    starts = np.cumsum([0, *(int(p[-1]) // _BINS + 1 if len(p) else 0 for p in signatures)])
    early, late = _shared_moments(signatures, starts)
    one, other = (np.searchsorted(starts, moments, "right") - 1 for moments in (early, late))
    shifts = ((early - starts[one]) - (late - starts[other]))[one != other]
    pairs = (one * len(signatures) + other)[one != other]
    order = np.lexsort((shifts, pairs))
    pairs, shifts = pairs[order], shifts[order]
    is_new = (np.diff(pairs, prepend=-1) != 0) | (np.diff(shifts, prepend=0) > 1)
    firsts = np.flatnonzero(is_new)
    votes = np.diff(firsts, append=len(pairs))
    for middle in (firsts + votes // 2)[votes >= _VOTES]:
        yield *divmod(int(pairs[middle]), len(signatures)), int(shifts[middle])


def _shared_moments(signatures: Sequence[Signature], starts: Integers) -> tuple[Integers, Integers]:
    """The earlier and the later moment of each two that have the same hash."""
    index = np.empty(3 * sum(map(len, signatures)), "<u8")
    size = 0
    for peaks, start in zip(signatures, starts, strict=False):
        hashes, frames = _hashes(peaks)
        index[size : size + len(hashes)] = (hashes << 32 | frames + start).view(np.uint64)
        size += len(hashes)
    index[:size].sort()
    moments, codes = index[:size].view("<u4").reshape(-1, 2).T
    places = np.flatnonzero(codes[:-1] == codes[1:])
    early, late = [], []
    for distance in range(1, _NEIGHBOURS + 1):
        places = places[places + distance < size]
        places = places[codes[places] == codes[places + distance]]
        early.append(moments[places])
        late.append(moments[places + distance])
    return np.concatenate(early, dtype=np.int64), np.concatenate(late, dtype=np.int64)
