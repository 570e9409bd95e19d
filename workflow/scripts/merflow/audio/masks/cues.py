"""What tells a voice, or a drum, from the rest in each cell of a spectrogram.

Most cues compare the cell's level with a median of other cells, in nepers, so none depends on
how loud the recording is.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.audio.masks import medians
from merflow.audio.masks.medians import Grid
from merflow.audio.masks.stft import OVERLAP, stft
from merflow.audio.signal import RATE, Signal

# Cells more than 60 dB below the mean magnitude all count as silent.
_FLOOR = 1e-3
# Beyond 26 dB, a greater difference says no more.
_LIMIT = 3.0
_SUSTAIN_SECONDS = 0.25
_BACKGROUND_SECONDS = 1.5
_NARROW_HZ = 130.0
_WIDE_HZ = 700.0
# A drum has mostly died away after this long, and a note has not.
_DECAY_SECONDS = 0.15
# Accompaniment repeats and a voice seldom does (Rafii and Pardo 2012). Frames are compared on
# the bins that hold notes, with one match from each stretch of time and none from their own note.
_REPEATS = 9
_COMPARED_HZ = 4000.0
_STRETCH_SECONDS = 0.25
_OWN_NOTE_SECONDS = 0.7
# Half the width of a harmonic: the Hann window's lobe, and what the pitch may be off by.
_LOBE_BINS = 1.3
_MISTUNING = 0.008
_PHRASE_SECONDS = 1.0


class Melody(NamedTuple):
    """Hz, or 0 where there is none, at times in seconds from the start of the mix."""

    times: NDArray[np.float64]
    hertz: NDArray[np.float32]


def cues(
    spectra: NDArray[np.complex64], melody: Melody, estimates: Mapping[str, Signal]
) -> Iterator[tuple[str, Grid]]:
    """Named cues for the mix's spectra, given the stems so far. Each broadcasts to their shape."""
    level = _levels(spectra)
    yield from _level_cues(level)
    yield from _melody_cues(level, melody)
    for stem, estimate in estimates.items():
        share = np.exp(np.minimum(_levels(stft(estimate, _window(level))) - level, 0))
        yield f"{stem}_so_far", share
        yield f"{stem}_in_frame", _share_of_frame(share, level)


def _level_cues(level: Grid) -> Iterator[tuple[str, Grid]]:
    yield "constant", np.ones((1, 1), np.float32)
    yield "loudness", _difference(level, level.mean(axis=0, keepdims=True))

    # Notes are level in time and drums in frequency (FitzGerald 2010).
    sustained = medians.along_time(level, _odd(_frames(level, _SUSTAIN_SECONDS)))
    background = medians.along_time(level, _odd(_frames(level, _BACKGROUND_SECONDS)))
    narrow = medians.along_frequency(level, _odd(_bins(level, _NARROW_HZ)))
    yield "over_sustained", _difference(level, sustained)
    yield "over_background", _difference(level, background)
    yield "over_neighbours", _difference(level, narrow)
    decay = _frames(level, _DECAY_SECONDS)
    yield "over_earlier", _difference(level, _shifted(sustained, -decay))
    yield "over_later", _difference(level, _shifted(sustained, decay))
    yield "over_repeats", _difference(level, medians.of_frames(level, _similar_frames(level)))

    rise = _difference(narrow, medians.along_time(narrow, _odd(2 * decay)))
    yield "band_rise", medians.along_frequency(rise, _odd(_bins(level, _WIDE_HZ)))
    yield "frame_rise", rise.mean(axis=1, keepdims=True)


def _melody_cues(level: Grid, melody: Melody) -> Iterator[tuple[str, Grid]]:
    centres = np.arange(len(level)) / _frames(level, 1.0)
    places = np.interp(centres, melody.times, np.arange(len(melody.times)))
    hertz = melody.hertz[np.rint(places).astype(np.int64), None]
    voiced = (hertz > 0).astype(np.float32)
    yield "voiced", voiced
    yield "in_phrase", medians.along_time(voiced, _odd(_frames(level, _PHRASE_SECONDS)))

    bins = np.arange(level.shape[1], dtype=np.float32)
    fundamental = np.maximum(hertz * np.float32(_bins(level, 1.0)), 1)
    harmonic = np.maximum(np.rint(bins / fundamental), 1)
    distance = (bins - harmonic * fundamental) / (_LOBE_BINS + _MISTUNING * bins)
    yield "on_harmonic", voiced / (1 + distance * distance)
    yield "under_melody", voiced * (bins < 0.75 * fundamental)


def _levels(spectra: NDArray[np.complex64]) -> Grid:
    """Natural logarithms of the magnitudes, with a floor that follows their mean."""
    magnitude = np.abs(spectra)
    return np.asarray(np.log(magnitude + _FLOOR * magnitude.mean() + np.finfo(np.float32).tiny))


def _share_of_frame(share: Grid, level: Grid) -> Grid:
    magnitude = np.exp(level - level.max(axis=1, keepdims=True))
    return np.asarray((share * magnitude).sum(axis=1) / magnitude.sum(axis=1))[:, None]


def _similar_frames(level: Grid) -> NDArray[np.int64]:
    """For each frame, an odd number of others that sound most like it."""
    shapes = level[:, : round(_bins(level, _COMPARED_HZ))]
    shapes = np.exp((shapes - shapes.max(axis=1, keepdims=True)) / 2)
    shapes -= shapes.mean(axis=0)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6
    frames, stretch = len(level), max(round(_frames(level, _STRETCH_SECONDS)), 1)
    stretches = -(-frames // stretch)
    likeness = np.full((frames, stretches * stretch), -np.inf, np.float32)
    likeness[:, :frames] = shapes @ shapes.T
    best = likeness.reshape(frames, -1, stretch).argmax(axis=2) + stretch * np.arange(stretches)
    score = np.take_along_axis(likeness, best, axis=1)
    score[np.abs(best - np.arange(frames)[:, None]) < _frames(level, _OWN_NOTE_SECONDS)] = -np.inf
    count = min(_REPEATS, 2 * (stretches // 6) + 1)
    return np.take_along_axis(best, np.argsort(-score, axis=1, kind="stable")[:, :count], axis=1)


def _difference(level: Grid, other: Grid) -> Grid:
    difference = level - other
    return np.clip(difference, -_LIMIT, _LIMIT, out=difference)


def _shifted(grid: Grid, frames: float) -> Grid:
    return grid.take(np.arange(len(grid)) + round(frames), axis=0, mode="clip")


def _window(grid: Grid) -> int:
    return int(2 * (grid.shape[1] - 1))


def _frames(grid: Grid, seconds: float) -> float:
    return seconds * RATE * OVERLAP / _window(grid)


def _bins(grid: Grid, hertz: float) -> float:
    return hertz * _window(grid) / RATE


def _odd(width: float) -> int:
    return 2 * int(width / 2) + 1
