"""Pitch classes, the intervals between them, and their movement."""

import numpy as np
from scipy import ndimage

from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.chroma import NAMES, NOTES, STEP_RATE, Chroma
from merflow.features.standard.series import (
    describe,
    entropy,
    labelled,
    mean,
    named,
    shares,
    windows,
)
from merflow.features.statistics import Features

# The circles of fifths, minor thirds and major thirds, with Harte and others' (2006) radii.
_CIRCLES = ((7 / 6, 1.0), (3 / 2, 1.0), (2 / 3, 0.5))
_TONNETZ = np.array(
    [
        radius * wave(np.pi * turn * np.arange(12))
        for turn, radius in _CIRCLES
        for wave in (np.sin, np.cos)
    ]
)
# In steps: about 0.2 s, which smooths over passing notes.
_SMOOTHING = 2.0
# About a bar, in which a broken chord or a tune shows its intervals.
_PASSAGE = round(2 * STEP_RATE)
_INTERVALS = ("semitone", "tone", "minor_third", "major_third", "fourth", "tritone")
# Huron's (1994) consonance of each interval class, pooled from listening studies.
_CONSONANCE = np.array((-1.428, -0.582, 0.594, 0.386, 1.240, -0.453))

GLOSSARY = [
    Term(
        "harmony.chroma",
        "share",
        "Weight of each pitch class; `cs` is C sharp.",
        "3.2.3 (2)",
        "The tuning is corrected, and overtones are credited to their fundamental.",
    ),
    Term("harmony.chroma_entropy", "bits", "Spread of weight over pitch classes.", "3.2.3 (2)"),
    Term("harmony.chroma_flux", "share", "Weight that moves between classes in 93 ms."),
    Term("harmony.tuning", "cents", "Distance of the tuning from A = 440 Hz."),
    Term("harmony.tuning_strength", "0 to 1", "How closely the partials keep to semitones."),
    Term("harmony.interval", "share", "Pairs of simultaneous pitch classes, by interval class."),
    Term("harmony.consonance", "", "Mean consonance of simultaneous notes, on Huron's scale."),
    Term("harmony.passage_interval", "share", "Intervals between the main pitch classes of 2 s."),
    Term("harmony.register", "MIDI number", "Mean pitch of all sounding notes."),
    Term("harmony.register_spread", "semitones", "Standard deviation of their pitches."),
    Term("harmony.sustained", "share", "Weight of the spectral peaks that last 0.2 s or more."),
    Term(
        "harmony.tonal_centroid",
        "",
        "Place on the circles of fifths (0, 1), minor thirds (2, 3) and major thirds (4, 5).",
        "3.2.3 (6)",
    ),
    Term("harmony.harmonic_change", "distance", "Movement of the tonal centroid.", "3.2.3 (7)"),
]


def tonal_centroid(classes: Array) -> Array:
    """Chroma of (steps, 12) as points in six dimensions."""
    result: Array = shares(classes) @ _TONNETZ.T
    return result


def features(chroma: Chroma) -> Features:
    """The features of `GLOSSARY`."""
    classes = shares(chroma.classes)
    smooth = tonal_centroid(ndimage.gaussian_filter1d(chroma.classes, _SMOOTHING, axis=0))
    pairs = _pairs(classes)
    passages = shares(windows(chroma.classes, _PASSAGE, _PASSAGE // 2).sum(axis=-1))
    notes = shares(chroma.notes)
    register = notes @ NOTES
    series = {
        **{f"chroma.{name}": values for name, values in zip(NAMES, classes.T, strict=True)},
        "chroma_entropy": entropy(classes),
        "chroma_flux": np.abs(np.diff(classes, axis=0)).sum(axis=1) / 2,
        "consonance": shares(pairs) @ _CONSONANCE,
        "register": register,
        "register_spread": np.sqrt((notes * (NOTES - register[:, None]) ** 2).sum(axis=1)),
        "sustained": chroma.sustained,
        "tonal_centroid": tonal_centroid(classes),
        "harmonic_change": np.linalg.norm(smooth[2:] - smooth[:-2], axis=1),
    }
    tuning = {"tuning": 100 * chroma.tuning, "tuning_strength": chroma.tuning_strength}
    return {
        **describe("harmony", series),
        **named("harmony", tuning),
        **labelled("harmony.interval", _INTERVALS, shares(np.nansum(pairs, axis=0))),
        **labelled("harmony.passage_interval", _INTERVALS, mean(shares(_pairs(passages**2)))),
    }


def _pairs(classes: Array) -> Array:
    """The summed products of the pitch classes that lie each interval class apart, (steps, 6)."""
    pairs = np.stack([(classes * np.roll(classes, n, 1)).sum(axis=1) for n in range(1, 7)], axis=1)
    # Going round the octave meets each tritone twice.
    pairs[:, -1] /= 2
    return pairs
