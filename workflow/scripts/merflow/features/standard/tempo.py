"""Tempo, metre and beats, from the periodicity of the onset strength."""

import numpy as np
from scipy import ndimage

from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.analysis import FRAME_RATE
from merflow.features.standard.onsets import Onsets
from merflow.features.standard.series import (
    autocorrelation,
    describe,
    divide,
    is_peak,
    labelled,
    mean,
    named,
    shares,
    windows,
)
from merflow.features.statistics import Features

# Fewer onsets than this give no two intervals to compare, and so no tempo.
LEAST_ONSETS = 3

_TEMPI = np.geomspace(40, 240, 400)
_PERIODS = 60 * FRAME_RATE / _TEMPI
# Listeners tap near 120 BPM, give or take an octave (Ellis 2007).
_PREFERENCE = np.exp(-0.5 * np.log2(_TEMPI / 120) ** 2)
# A true beat period also repeats at twice and four times its length.
_MULTIPLES = {1: 1.0, 2: 0.5, 4: 0.25}
_LAGS = int(_PERIODS[0] * max(_MULTIPLES)) + 2
_WINDOW, _STEP = round(8 * FRAME_RATE), round(FRAME_RATE)
# In frames. It keeps a period that falls between two frames from looking weaker.
_SMOOTHING = 1.0
_LEVELS = {
    "quarter": 1 / 4,
    "third": 1 / 3,
    "half": 1 / 2,
    "beat": 1,
    "two": 2,
    "three": 3,
    "four": 4,
}
_HISTOGRAM_PEAKS = 3
# Peaks of the beat histogram are about 2% of a tempo wide.
_HISTOGRAM_SMOOTHING = 4.0
# Ellis's weight of steady spacing against strong onsets.
_TIGHTNESS = 100.0

GLOSSARY = [
    Term("rhythm.beat_interval", "s", "Time between tracked beats.", "3.2.4 (2)"),
    Term("rhythm.beat_accent", "log2", "Onset strength on each beat over the mean.", "3.2.4 (2)"),
    Term("rhythm.offbeat_share", "share", "Onsets over an eighth of a beat from one.", "3.2.4 (2)"),
    Term("rhythm.tempo", "BPM", "Tempo of the whole. Null under three onsets.", "3.2.4 (6)"),
    Term("rhythm.local_tempo", "BPM", "Tempo in 8 s windows.", "3.2.4 (6)"),
    Term("rhythm.tempo_change", "log2", "Size of the ratio of successive tempi.", "3.2.4 (7)"),
    Term(
        "rhythm.beat_histogram",
        "",
        "Of the periodicities of all windows: the two highest peaks' shares (a0, a1), their "
        "ratio (ra), their tempi (p1, p2), and the total for one window (sum).",
        "3.2.4 (9)",
        "The item's title names HWPS, but its text defines these.",
    ),
    Term("rhythm.pulse_clarity", "correlation", "Strongest periodicity by window.", "3.2.4 (10)"),
    Term(
        "rhythm.metrical_level",
        "correlation",
        "Periodicity at a quarter, a third and half of a beat, and at one to four beats.",
        "3.2.4 (11)",
    ),
    Term("rhythm.metrical_centroid", "log2 BPM", "Mean of the levels by strength.", "3.2.4 (12a)"),
    Term("rhythm.metrical_strength", "sum", "Total periodicity of the levels.", "3.2.4 (12b)"),
]


def features(onsets: Onsets) -> Features:
    """The features of `GLOSSARY`."""
    strength = ndimage.gaussian_filter1d(onsets.strength, _SMOOTHING)
    marks = np.bincount(onsets.frames, minlength=len(strength))
    eventful = windows(marks, _WINDOW, _STEP).sum(axis=1) >= LEAST_ONSETS
    local = _periodicity(windows(strength, _WINDOW, _STEP)[eventful])
    whole = _periodicity(strength)
    tempo = float(_best_tempo(whole)) if len(onsets.frames) >= LEAST_ONSETS else np.nan
    period = 60 * FRAME_RATE / tempo
    ratios = np.array(list(_LEVELS.values()))
    levels = np.maximum(_at(local, period * ratios), 0)
    local_tempo = _best_tempo(local)
    beats = track_beats(onsets.strength, period) if np.isfinite(tempo) else np.zeros(0, int)
    series = {
        "beat_interval": np.diff(beats) / FRAME_RATE,
        "beat_accent": np.log2(1 + divide(strength[beats], strength.mean())),
        "local_tempo": local_tempo,
        "tempo_change": np.abs(np.diff(np.log2(local_tempo))),
        "pulse_clarity": _at(local, _PERIODS).max(axis=1),
        "metrical_centroid": shares(levels) @ np.log2(tempo / ratios),
        "metrical_strength": levels.sum(axis=1),
    }
    values = {"tempo": tempo, "offbeat_share": _offbeat_share(onsets.frames, beats)}
    return {
        **describe("rhythm", series),
        **named("rhythm", values),
        **named("rhythm.beat_histogram", _beat_histogram(_at(local, _PERIODS))),
        **labelled("rhythm.metrical_level", _LEVELS, _at(whole, period * ratios)),
    }


def track_beats(strength: Array, period: float) -> Array:
    """The frames of the beats, by Ellis's dynamic programme. The period is in frames."""
    gaps = np.arange(round(2 * period), round(period / 2) - 1, -1)
    cost = _TIGHTNESS * np.log(gaps / period) ** 2
    # Zeros before the start let the first beat fall anywhere.
    total = np.concatenate([np.zeros(gaps[0]), strength / strength.std()])
    previous = np.empty(len(strength), int)
    for frame in range(len(strength)):
        options = total[frame : frame + len(gaps)] - cost
        best = options.argmax()
        total[frame + gaps[0]] += options[best]
        previous[frame] = frame - gaps[best]
    ending = total[gaps[0] :][-round(period) :]
    beats = [len(strength) - len(ending) + int(ending.argmax())]
    while previous[beats[-1]] >= 0:
        beats.append(previous[beats[-1]])
    return np.array(beats[::-1])


def _periodicity(strength: Array) -> Array:
    """The autocorrelation along the last axis, without the mean and with 1 at lag 0."""
    correlation = autocorrelation(strength - strength.mean(axis=-1, keepdims=True), _LAGS)
    return divide(correlation, correlation[..., :1])


def _at(curves: Array, lags: Array) -> Array:
    """Curves read between their lags, on the parabola through the nearest three."""
    nearest = np.clip(np.rint(np.nan_to_num(lags)), 1, _LAGS - 2).astype(int)
    before, at, after = (curves[..., nearest + step] for step in (-1, 0, 1))
    x = lags - nearest
    result: Array = at + x * (after - before) / 2 + x**2 * (before + after - 2 * at) / 2
    return result


def _best_tempo(periodicity: Array) -> Array:
    support = sum(weight * _at(periodicity, _PERIODS * n) for n, weight in _MULTIPLES.items())
    result: Array = _TEMPI[np.argmax(support * _PREFERENCE, axis=-1)]
    return result


def _offbeat_share(onsets: Array, beats: Array) -> Array | float:
    if len(beats) < 2:
        return np.nan
    position = np.interp(onsets, beats, np.arange(len(beats)), left=np.nan, right=np.nan)
    position = position[np.isfinite(position)]
    return mean(np.abs(position - np.rint(position)) > 1 / 8)


def _beat_histogram(periodicity: Array) -> dict[str, float | Array]:
    """Tzanetakis's summary, from (windows, tempi)."""
    peaks = np.maximum(periodicity, 0) * is_peak(periodicity)
    peaks *= peaks >= np.sort(peaks, axis=1)[:, -_HISTOGRAM_PEAKS, None]
    histogram = ndimage.gaussian_filter1d(peaks.sum(axis=0), _HISTOGRAM_SMOOTHING)
    heights = histogram * is_peak(histogram)
    top = np.argsort(-heights, kind="stable")[:2]
    # A Gaussian's height times this is its area.
    area = heights[top] * _HISTOGRAM_SMOOTHING * np.sqrt(2 * np.pi)
    first, second = divide(area, histogram.sum())
    tempi = np.where(area > 0, _TEMPI[top], np.nan)
    return {
        "a0": first,
        "a1": second,
        "ra": divide(second, first),
        "p1": tempi[0],
        "p2": tempi[1],
        "sum": mean(peaks.sum(axis=1)),
    }
