"""The choice of the melody among contours.

The cues are MELODIA's: a melody is salient, wavers as voices and solo instruments do, and keeps to
a register. They are weighed together along one best path, where MELODIA applies them as filters.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from merflow.audio.contour_tracking import Contours
from merflow.audio.pitch_track import FRAME_RATE

_WAVER_BONUS = 0.5
_FULL_WAVER = 0.08
_REGISTER_FRAMES = round(5 * FRAME_RATE)
_REGISTER_SEMITONES = 12.0
_SWITCH_COST = 1.5
_LEAP_COST = 0.1
_OVER_ACCOMPANIMENT = 1.2
_SHARE_OF_MELODY = 0.6


def select_melody(contours: Contours, frames: int) -> NDArray[np.int64]:
    """The indices of the contours' frames that are melody, in order of time."""
    if not contours.start.size:
        return np.zeros(0, dtype=np.int64)
    contour = np.repeat(np.arange(contours.start.size), contours.length)

    def contour_mean(values: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.asarray((np.bincount(contour, values) / contours.length)[contour])

    step = np.abs(np.diff(contours.midi, prepend=0)) * (np.diff(contour, prepend=-1) == 0)
    waver = np.minimum(contour_mean(np.minimum(step, 2 * _FULL_WAVER)) / _FULL_WAVER, 1)
    merit = np.sqrt(contour_mean(contours.own) * contours.own) * (1 + _WAVER_BONUS * waver)
    by_time = np.argsort(contours.frame, kind="stable")
    edges = np.searchsorted(contours.frame[by_time], np.arange(frames + 1))

    def best_path(merit: NDArray[np.float64]) -> NDArray[np.int64]:
        return by_time[
            _best_path(
                edges, contour[by_time], contours.midi[by_time], np.log(merit + 1e-9)[by_time]
            )
        ]

    path = best_path(merit)
    weight = np.bincount(contours.frame[path], merit[path], frames)
    pitch = np.bincount(contours.frame[path], merit[path] * contours.midi[path], frames)
    register = _moving_sum(pitch)[contours.frame] / (_moving_sum(weight)[contours.frame] + 1e-9)
    merit = merit / (1 + ((contours.midi - register) / _REGISTER_SEMITONES) ** 2)
    path = best_path(merit)

    rivals = merit.copy()
    rivals[path] = 0
    accompaniment = np.zeros(frames)
    np.maximum.at(accompaniment, contours.frame, rivals)
    least = min(
        _OVER_ACCOMPANIMENT * np.percentile(accompaniment[contours.frame[path]], 75),
        _SHARE_OF_MELODY * np.percentile(merit[path], 75),
    )
    piece = np.cumsum(np.diff(contour[path], prepend=-1) != 0) - 1
    level = np.bincount(piece, merit[path]) / np.bincount(piece)
    return path[level[piece] >= least]


def _moving_sum(values: NDArray[np.floating]) -> NDArray[np.float64]:
    half = _REGISTER_FRAMES // 2
    total = np.cumsum(np.pad(values, (half + 1, half)), dtype=np.float64)
    return total[2 * half + 1 :] - total[: values.size]


@njit(cache=True)
def _best_path(
    edges: NDArray[np.int64],
    contour: NDArray[np.int64],
    midi: NDArray[np.float32],
    reward: NDArray[np.float64],
) -> NDArray[np.int64]:
    """Viterbi's path through the points `edges[n]:edges[n + 1]` of each frame that has any."""
    total = np.empty(reward.size)
    previous = np.empty(reward.size, dtype=np.int64)
    before = after = steps = 0
    for frame in range(edges.size - 1):
        if edges[frame] == edges[frame + 1]:
            continue
        for point in range(edges[frame], edges[frame + 1]):
            best = -np.inf if steps else 0.0
            for source in range(before, after):
                value = total[source]
                if contour[source] != contour[point]:
                    value -= _SWITCH_COST + _LEAP_COST * abs(midi[point] - midi[source])
                if value > best:
                    best, previous[point] = value, source
            total[point] = best + reward[point]
        before, after = edges[frame], edges[frame + 1]
        steps += 1
    point = before
    for other in range(before, after):
        if total[other] > total[point]:
            point = other
    path = np.empty(steps, dtype=np.int64)
    for step in range(steps - 1, -1, -1):
        path[step] = point
        point = previous[point]
    return path
