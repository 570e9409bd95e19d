"""The sequence of chords, and what it is made of."""

from typing import NamedTuple

import numpy as np

from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.chroma import STEP_RATE, Chroma
from merflow.features.standard.keys import DEGREES, Key, transpositions
from merflow.features.standard.series import (
    centred_unit,
    describe,
    divide,
    entropy,
    labelled,
    mean,
    named,
    shares,
    windows,
)
from merflow.features.statistics import Features

QUALITIES = {
    "major": (0, 4, 7),
    "minor": (0, 3, 7),
    "dominant_seventh": (0, 4, 7, 10),
    "major_seventh": (0, 4, 7, 11),
    "minor_seventh": (0, 3, 7, 10),
    "diminished": (0, 3, 6),
    "augmented": (0, 4, 8),
    "suspended": (0, 5, 7),
    "fifth": (0, 7),
}
"""Semitones above the root."""

_MAJOR, _MINOR, _OTHER = range(3)
_TRIADS: dict[tuple[int, ...], int] = {(0, 4, 7): _MAJOR, (0, 3, 7): _MINOR}
_TRIAD = np.array([_TRIADS.get(notes[:3], _OTHER) for notes in QUALITIES.values()])
_TEMPLATES = centred_unit(
    transpositions(*(np.isin(np.arange(12), notes).astype(float) for notes in QUALITIES.values()))
)
# In units of correlation. A passing note should not turn a plain triad into a rarer chord; the
# bass tells apart chords with the same notes; a change must pay for itself within about 0.4 s.
_RARITY, _BASS_BONUS, _CHANGE_COST = 0.05, 0.15, 1.0
_MOTIONS = {
    "same_root": (0,),
    "step_up": (1, 2),
    "third_up": (3, 4),
    "fourth_up": (5,),
    "tritone": (6,),
    "fourth_down": (7,),
    "third_down": (8, 9),
    "step_down": (10, 11),
}
# Semitones above the tonic of the root before and the root after.
_CADENCES = {
    "authentic": [(7, 0)],
    "plagal": [(5, 0)],
    "deceptive": [(7, 8), (7, 9)],
    "half": [(0, 7), (2, 7), (5, 7)],
    "modal": [(10, 0), (8, 10)],
}
_TRIAD_WINDOW = round(STEP_RATE / 2)

_ITEM = "3.2.3 (3)"
GLOSSARY = [
    Term("harmony.chord_quality", "share", "Time in each of nine kinds of chord.", _ITEM),
    Term("harmony.chord_minor_share", "share", "Minor among major and minor chords' time.", _ITEM),
    Term("harmony.chord_degree", "share", "Time in each major and minor chord of the key.", _ITEM),
    Term("harmony.chord_change_rate", "1/s", "Changes of chord.", _ITEM),
    Term("harmony.chord_entropy", "bits", "Variety of the chords, by their time.", _ITEM),
    Term("harmony.chord_duration", "log2 s", "Length of each chord.", _ITEM),
    Term("harmony.chord_fit", "correlation", "How well the chord found fits the chroma.", _ITEM),
    Term("harmony.chord_motion", "share", "Changes by the interval that the root moves.", _ITEM),
    Term("harmony.chord_transition", "share", "Changes between major and minor chords.", _ITEM),
    Term("harmony.cadence", "share", "Changes that make each cadence in the key.", _ITEM),
    Term(
        "harmony.triad_mode",
        "difference",
        "Fit of the best major less that of the best minor triad, in half seconds.",
        "3.2.3 (9)",
    ),
]


class Chords(NamedTuple):
    """The chords in order of time. Steps without pitch belong to none."""

    root: Array
    """Pitch class, from C = 0."""
    quality: Array
    """Index into `QUALITIES`."""
    seconds: Array
    fit: Array
    """One correlation for each pitched step."""


def find_chords(chroma: Chroma) -> Chords:
    """Match templates, and take the sequence whose fits, less a cost for each change, are best."""
    fit = centred_unit(chroma.classes) @ _TEMPLATES.T
    pitched = np.isfinite(fit[:, 0])
    fit = fit[pitched]
    score = fit + _BASS_BONUS * np.tile(chroma.bass[pitched], len(QUALITIES))
    score[:, 24:] -= _RARITY
    path = _best_path(score)
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    quality, root = np.divmod(path[starts], 12)
    seconds = np.diff(starts, append=len(path)) / STEP_RATE
    return Chords(root, quality, seconds, fit[np.arange(len(path)), path])


def features(chroma: Chroma, key: Key | None, seconds: float) -> Features:
    """The features of `GLOSSARY`."""
    chords = find_chords(chroma)
    triad = _TRIAD[chords.quality]
    degree = (chords.root - (key.tonic if key else 0)) % 12
    time = shares(np.bincount(12 * triad + degree, chords.seconds, 36))
    major, minor = time[:12].sum(), time[12:24].sum()
    local = windows(chroma.classes, _TRIAD_WINDOW, 1).sum(axis=-1)
    triads = centred_unit(local) @ _TEMPLATES[:24].T
    series = {
        "chord_duration": np.log2(chords.seconds),
        "chord_fit": chords.fit,
        "triad_mode": triads[:, :12].max(axis=1) - triads[:, 12:].max(axis=1),
    }
    values = {
        "chord_minor_share": divide(minor, major + minor),
        "chord_change_rate": divide(len(degree[1:]), seconds),
        "chord_entropy": entropy(time),
        **_changes(degree, triad),
    }
    qualities = shares(np.bincount(chords.quality, chords.seconds, len(QUALITIES)))
    degrees = [f"{mode}_{name}" for mode in ("major", "minor") for name in DEGREES]
    return {
        **describe("harmony", series),
        **named("harmony", values),
        **labelled("harmony.chord_quality", QUALITIES, qualities),
        **labelled("harmony.chord_degree", degrees, time[:24]),
    }


def _changes(degree: Array, triad: Array) -> dict[str, Array]:
    """Shares of the changes of chord, by class."""
    before, after = degree[:-1], degree[1:]
    result = {
        f"chord_motion.{name}": mean(np.isin((after - before) % 12, intervals))
        for name, intervals in _MOTIONS.items()
    }
    for name, pairs in _CADENCES.items():
        codes = [12 * first + second for first, second in pairs]
        result[f"cadence.{name}"] = mean(np.isin(12 * before + after, codes))
    modes = {"major": triad == _MAJOR, "minor": triad == _MINOR}
    for source, leaves in modes.items():
        for target, enters in modes.items():
            result[f"chord_transition.{source}_to_{target}"] = mean(leaves[:-1] & enters[1:])
    return result


def _best_path(score: Array) -> Array:
    """Viterbi's algorithm over (steps, chords), where every change costs the same."""
    total = score.copy()
    for step in range(1, len(total)):
        total[step] += np.maximum(total[step - 1], total[step - 1].max() - _CHANGE_COST)
    path: Array = total.argmax(axis=1)
    for step in range(len(total) - 2, -1, -1):
        if total[step, path[step + 1]] >= total[step, path[step]] - _CHANGE_COST:
            path[step] = path[step + 1]
    return path
