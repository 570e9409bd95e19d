"""Pitch candidates joined through time into contours (Salamon and Gómez 2012)."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from merflow.audio.salience import Candidates

# -54 dB of full scale. What a separator leaves in the vocals of an instrumental lies below it.
_SILENCE = 0.002
# A candidate is strong with this share of its frame's strongest, and of the loud frames' strongest.
_SHARE_OF_FRAME = 0.25
_SHARE_OF_LOUD_FRAMES = 0.04
_LOUD_PERCENTILE = 90
# MELODIA's 80 cents from one frame to the next.
_STEP_SEMITONES = 0.8
# Frames for which a contour may follow weak candidates (93 ms), and its least length (81 ms).
_BRIDGE = 8
_SHORTEST = 7
# Contours in white and pink noise reach 1.4 times their background, and the notes of a close
# chord in the tenor range 1.9.
_LEAST_CONTRAST = 1.5


class Contours(NamedTuple):
    """Contours in order of onset. The last four arrays hold their frames, end to end."""

    start: NDArray[np.int32]
    length: NDArray[np.int32]
    frame: NDArray[np.int64]
    midi: NDArray[np.float32]
    salience: NDArray[np.float32]
    own: NDArray[np.float32]


def trace_contours(candidates: Candidates) -> Contours:
    """Grows contours forwards and backwards from the strongest candidates still unused."""
    strongest = candidates.own.max(axis=1)
    loud = np.percentile(strongest, _LOUD_PERCENTILE) if strongest.size else 0.0
    least = np.maximum(_SHARE_OF_FRAME * strongest, max(_SILENCE, _SHARE_OF_LOUD_FRAMES * loud))
    strong = candidates.own >= least[:, None]
    seeds = np.flatnonzero(strong)
    seeds = seeds[np.argsort(-candidates.own.ravel()[seeds], kind="stable")]
    free = candidates.salience >= least[:, None]
    owner = _grow(candidates.midi, strong, free, seeds)

    frame, place = np.nonzero(owner)
    order = np.argsort(owner[frame, place], kind="stable")
    frame, place = frame[order], place[order]
    first = np.flatnonzero(np.diff(owner[frame, place], prepend=0))
    length = np.diff(first, append=frame.size)
    midi, salience, own, background = (values[frame, place] for values in candidates)
    pitched = np.add.reduceat(salience - _LEAST_CONTRAST * background, first) > 0
    kept = np.repeat(pitched, length)
    return Contours(
        frame[first[pitched]].astype(np.int32),
        length[pitched].astype(np.int32),
        frame[kept],
        *(values[kept] for values in (midi, salience, own)),
    )


@njit(cache=True)
def _grow(
    midi: NDArray[np.float32],
    strong: NDArray[np.bool_],
    free: NDArray[np.bool_],
    seeds: NDArray[np.int64],
) -> NDArray[np.int64]:
    """For each candidate, a number that names its contour and rises with the onset, or 0."""
    frames, places = midi.shape
    owner = np.zeros((frames, places), dtype=np.int64)
    path = np.empty(frames, dtype=np.int64)
    for seed in seeds:
        frame, place = divmod(seed, places)
        if not free[frame, place]:
            continue
        path[frame] = place
        first = last = frame
        for direction in (-1, 1):
            end = _follow(midi, strong, free, path, frame, direction)
            first, last = min(first, end), max(last, end)
        name = 1 + first * places + path[first] if last - first + 1 >= _SHORTEST else 0
        for frame in range(first, last + 1):
            free[frame, path[frame]] = False
            owner[frame, path[frame]] = name
    return owner


@njit(cache=True)
def _follow(
    midi: NDArray[np.float32],
    strong: NDArray[np.bool_],
    free: NDArray[np.bool_],
    path: NDArray[np.int64],
    frame: int,
    direction: int,
) -> int:
    """Extends `path` from `frame` by the nearest pitches. Returns its last strong frame."""
    end = frame
    while 0 <= frame + direction < midi.shape[0] and abs(frame - end) <= _BRIDGE:
        pitch = midi[frame, path[frame]]
        frame += direction
        nearest, step = -1, _STEP_SEMITONES
        for place in range(midi.shape[1]):
            if free[frame, place] and abs(midi[frame, place] - pitch) < step:
                nearest, step = place, abs(midi[frame, place] - pitch)
        if nearest < 0:
            break
        path[frame] = nearest
        if strong[frame, nearest]:
            end = frame
    return end
