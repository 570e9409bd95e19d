"""Change, similarity, novelty and sections, over segments of half a second."""

from itertools import pairwise

import numpy as np
from scipy import fft, ndimage

from merflow.features.glossary import Term
from merflow.features.spectrum import mel
from merflow.features.spectrum.frames import Array, hann
from merflow.features.standard.analysis import FRAME_RATE, Analysis
from merflow.features.standard.chroma import STEP_RATE, Chroma
from merflow.features.standard.onsets import Onsets
from merflow.features.standard.series import (
    describe,
    divide,
    entropy,
    is_peak,
    named,
    pool,
    shares,
    unit,
    windows,
)
from merflow.features.statistics import Features

_STEPS = 5
_FRAMES = round(_STEPS * FRAME_RATE / STEP_RATE)
_SEGMENT_RATE = STEP_RATE / _STEPS
_CHANGE_SECONDS = (1, 4)
# A segment's rhythm is the spectrum of the 1.5 s of onset strength around it.
_RHYTHM_WINDOW = 64
# Comparing no further than 30 s keeps the cost in proportion to a song's length.
_LONGEST_LAG = round(30 * _SEGMENT_RATE)
# Each side of the novelty kernel, and so also the shortest section and repetition: 4 s.
_REACH = round(4 * _SEGMENT_RATE)
# Spectra that differ by this many dB in each band are one unit apart, as unrelated chords are.
_TIMBRE_UNIT_DB = 6.0
# A boundary's least novelty, and the distance within which two sections are the same part.
_BOUNDARY, _SAME_PART = 0.15, 0.5

GLOSSARY = [
    Term(
        "form.change",
        "bits",
        "Jensen-Shannon divergence of chroma, rhythm or timbre between the 1 s or 4 s before "
        "and after each moment.",
        "3.2.9 (1)",
    ),
    Term(
        "form.similarity",
        "0 to 1",
        "Likeness in chroma or timbre of all pairs of segments.",
        "3.2.9 (2)",
        "Segments of 0.46 s, up to 30 s apart.",
    ),
    Term("form.recurrence", "0 to 1", "Each segment's best match 4 to 30 s away.", "3.2.9 (2)"),
    Term("form.novelty", "0 to 1", "Foote's checkerboard contrast, 4 s each way.", "3.2.9 (3)"),
    Term("form.section_duration", "s", "Time between peaks of novelty.", "3.2.9 (4)"),
    Term(
        "form.sections",
        "",
        "Sections' count and rate, the distinct parts, the share of time in parts that return, in "
        "the main part and in an opening that does not return, and the range of their levels.",
        "3.2.9 (4)",
        "Sections are grouped by likeness, and not named as verse or chorus.",
    ),
]


def features(analysis: Analysis, chroma: Chroma, onsets: Onsets, loudness: Array) -> Features:
    """The features of `GLOSSARY`. `loudness` is by band, for the sounding frames."""
    classes = pool(chroma.classes, _STEPS)
    heard = pool(analysis.sounding, _FRAMES) > 0
    levels = pool(onsets.levels, _FRAMES)
    views = {
        "chroma": np.nan_to_num(unit(classes)) / np.sqrt(2),
        "timbre": mel.mfcc(levels) / (np.sqrt(mel.MEL_BANDS) * _TIMBRE_UNIT_DB),
    }
    points = np.hstack(list(views.values()))
    bases = {
        "chroma": classes,
        "rhythm": _rhythm(onsets.strength)[: len(classes)],
        "timbre": pool(analysis.on_timeline(loudness, silence=0), _FRAMES),
    }
    curve = novelty(points)
    series = {
        f"change.{name}_{seconds}s": structural_change(basis, round(seconds * _SEGMENT_RATE))
        for name, basis in bases.items()
        for seconds in _CHANGE_SECONDS
    }
    for name, view in views.items():
        series[f"similarity.{name}"] = _by_lag(view, heard).ravel()
    series["recurrence"] = _recurrence(_by_lag(points, heard))
    series["novelty"] = curve[heard]
    edges, parts = sections(points, curve) if heard.any() else (np.zeros(1), np.zeros(0, int))
    series["section_duration"] = np.diff(edges) * analysis.seconds / len(points)
    summary = _section_summary(edges, parts, levels.mean(axis=1), analysis.seconds)
    return describe("form", series) | named("form.sections", summary)


def structural_change(basis: Array, width: int) -> Array:
    """Mauch and Levy's (2011) divergence between the `width` segments on each side of a moment."""
    sums = shares(windows(basis, width, 1).sum(axis=-1))
    before, after = sums[:-width], sums[width:]
    result: Array = entropy(before + after) - (entropy(before) + entropy(after)) / 2
    return result


def novelty(points: Array) -> Array:
    """Likeness within the two sides of each segment's start, less likeness across. NaN at ends."""
    curve = np.full(len(points), np.nan)
    if len(points) >= 2 * _REACH:
        around = windows(points, 2 * _REACH, 1).swapaxes(1, 2)
        side = np.repeat((-1, 1), _REACH) / _REACH
        contrast = _likeness(around[:, :, None], around[:, None]) @ side @ side / 2
        curve[_REACH : _REACH + len(contrast)] = contrast
    return curve


def sections(points: Array, curve: Array) -> tuple[Array, Array]:
    """The sections' edges in segments, and the part that each plays, numbered from 0."""
    curve = np.nan_to_num(curve)
    highest = curve == ndimage.maximum_filter1d(curve, 2 * _REACH - 1)
    edges = np.r_[0, np.flatnonzero(is_peak(curve) & highest & (curve > _BOUNDARY)), len(points)]
    models: list[Array] = []
    parts = []
    for start, end in pairwise(edges):
        centre = points[start:end].mean(axis=0)
        distances = [float(np.linalg.norm(centre - model)) for model in models]
        if min(distances, default=np.inf) < _SAME_PART:
            parts.append(int(np.argmin(distances)))
        else:
            parts.append(len(models))
            models.append(centre)
    return edges, np.array(parts)


def _section_summary(
    edges: Array, parts: Array, level: Array, seconds: float
) -> dict[str, float | Array]:
    time = shares(np.diff(edges))
    returns = np.bincount(parts)[parts] > 1
    counts: dict[str, float | Array] = {
        "count": len(parts),
        "rate": divide(len(parts), seconds),
        "parts": len(set(parts)),
    }
    if not len(parts):
        return counts | dict.fromkeys(("returning", "main_part", "opening", "level_range"), np.nan)
    return counts | {
        "returning": time[returns].sum(),
        "main_part": np.bincount(parts, time).max(),
        "opening": time[0] if len(parts) > 1 and not returns[0] else 0.0,
        "level_range": np.ptp([level[start:end].mean() for start, end in pairwise(edges)]),
    }


def _rhythm(strength: Array) -> Array:
    padded = np.pad(strength, (_RHYTHM_WINDOW - _FRAMES) // 2, mode="edge")
    parts = windows(padded, _RHYTHM_WINDOW, _FRAMES)
    centred = parts - parts.mean(axis=1, keepdims=True)
    result: Array = np.abs(fft.rfft(centred * hann(parts.shape[1])))
    return result


def _likeness(first: Array, second: Array) -> Array:
    result: Array = np.exp(-((first - second) ** 2).sum(axis=-1))
    return result


def _by_lag(points: Array, heard: Array) -> Array:
    """A band of the similarity matrix: row `i`, column `k` compares `i` with `i + k + 1`."""
    points = np.where(heard[:, None], points, np.nan)
    padded = np.pad(points[1:], ((0, _LONGEST_LAG), (0, 0)), constant_values=np.nan)
    return _likeness(points[:, None], windows(padded, _LONGEST_LAG, 1).swapaxes(1, 2))


def _recurrence(band: Array) -> Array:
    best = np.full(len(band), np.nan)
    for lag in range(_REACH, min(_LONGEST_LAG + 1, len(band))):
        likeness = band[:-lag, lag - 1]
        best[:-lag] = np.fmax(best[:-lag], likeness)
        best[lag:] = np.fmax(best[lag:], likeness)
    return best
