"""The choice of the melody among contours.

The cues are MELODIA's: a melody is salient, wavers as voices and solo instruments do, and keeps to
a register. They are weighed together along one best path, where MELODIA applies them as filters.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from merflow.audio.contour_tracking import Contours
from merflow.audio.pitch_track import FRAME_RATE

# A contour gains up to half again for wavering, in full from this many semitones a frame: the
# mean speed of a vibrato of ±30 cents at 6 Hz.
_WAVER_BONUS = 0.5
_FULL_WAVER = 0.08
# The register is the melody's mean pitch over MELODIA's 5 s. This far from it, merit halves.
_REGISTER_FRAMES = round(5 * FRAME_RATE)
_REGISTER_SEMITONES = 24.0
# Costs of leaving a contour, and of each semitone leapt, beside a frame's natural log of merit.
_SWITCH_COST = 1.0
_LEAP_COST = 0.05
# The path is melody where it stands out from the accompaniment, or comes close to its own usual
# level. A solo has no accompaniment, so its soft notes are kept. "Usual" is the upper quartile.
_OVER_ACCOMPANIMENT = 1.5
_SHARE_OF_MELODY = 0.7
_USUAL_PERCENTILE = 75


def select_melody(contours: Contours, frames: int) -> NDArray[np.int64]:
    """The indices of the contours' frames that are melody, in order of time."""
    if not contours.start.size:
        return np.zeros(0, dtype=np.int64)
    contour = np.repeat(np.arange(contours.start.size), contours.length)
    by_time = np.argsort(contours.frame, kind="stable")
    edges = np.searchsorted(contours.frame[by_time], np.arange(frames + 1))

    def best_path(merit: NDArray[np.float64]) -> NDArray[np.int64]:
        reward = np.log(merit[by_time])
        return by_time[_best_path(edges, contour[by_time], contours.midi[by_time], reward)]

    merit = _merit(contours, contour)
    merit *= _closeness_to_register(contours, merit, best_path(merit), frames)
    path = best_path(merit)

    rivals = merit.copy()
    rivals[path] = 0
    accompaniment = np.zeros(frames)
    np.maximum.at(accompaniment, contours.frame, rivals)
    least = min(
        _OVER_ACCOMPANIMENT * np.percentile(accompaniment[contours.frame[path]], _USUAL_PERCENTILE),
        _SHARE_OF_MELODY * np.percentile(merit[path], _USUAL_PERCENTILE),
    )
    piece = np.cumsum(np.diff(contour[path], prepend=-1) != 0) - 1
    return path[_group_means(piece, merit[path]) >= least]


def _merit(contours: Contours, contour: NDArray[np.int64]) -> NDArray[np.float64]:
    """How much each frame of each contour sounds like a melody. Always positive."""
    step = np.abs(np.diff(contours.midi, prepend=0)) * (np.diff(contour, prepend=-1) == 0)
    # The cap keeps one leap from passing for a waver.
    waver = _group_means(contour, np.minimum(step / _FULL_WAVER, 2))
    strength = np.sqrt(_group_means(contour, contours.own) * contours.salience)
    return np.asarray(strength * (1 + _WAVER_BONUS * np.minimum(waver, 1)))


def _closeness_to_register(
    contours: Contours, merit: NDArray[np.float64], path: NDArray[np.int64], frames: int
) -> NDArray[np.float64]:
    """1 for a pitch amid those that `path` takes around the same time, and less for others."""

    def nearby_sum(values: NDArray[np.float64]) -> NDArray[np.float64]:
        half = _REGISTER_FRAMES // 2
        by_frame = np.bincount(contours.frame[path], values[path], frames)
        total = np.cumsum(np.pad(by_frame, (half + 1, half)), dtype=np.float64)
        return total[contours.frame + 2 * half + 1] - total[contours.frame]

    register = nearby_sum(merit * contours.midi) / nearby_sum(merit)
    return np.asarray(1 / (1 + ((contours.midi - register) / _REGISTER_SEMITONES) ** 2))


def _group_means(group: NDArray[np.int64], values: NDArray[np.floating]) -> NDArray[np.float64]:
    """For each value, the mean of its group. Groups are numbered from 0 with none left out."""
    return np.asarray((np.bincount(group, values) / np.bincount(group))[group])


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
