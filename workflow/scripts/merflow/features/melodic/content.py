"""Which pitches sound, in all contours and in the melody: histograms, chords and mode."""

import numpy as np
from numpy.typing import NDArray

from merflow.audio.pitch_track import FRAME_RATE, Pitch, to_midi
from merflow.audio.segmentation import tuning
from merflow.features.glossary import Term
from merflow.features.melodic.sequence import Line, share
from merflow.features.spectrum.frames import Array
from merflow.features.standard.keys import DEGREES, strengths
from merflow.features.standard.series import entropy, labelled, named, shares
from merflow.features.statistics import Features, ratio, summarise

_CLASSES = 12
_FIFTH = 7
_TRIADS = {"major": (4, 7), "minor": (3, 7), "diminished": (3, 6), "suspended": (5, 7)}


def content_features(pitch: Pitch, line: Line) -> Features:
    """The features of `GLOSSARY`."""
    midi, salience = to_midi(pitch.contour_hz), pitch.contour_salience.astype(np.float64)
    notes = np.rint(midi - tuning(midi, salience)).astype(np.int64)
    before = np.cumsum(pitch.contour_length) - pitch.contour_length
    frame = np.arange(midi.size) + np.repeat(pitch.contour_start - before, pitch.contour_length)
    sounding = np.zeros((pitch.times.size, _CLASSES), dtype=np.bool_)
    sounding[frame, notes % _CLASSES] = True
    folded = np.bincount(notes % _CLASSES, salience, _CLASSES)
    return {
        **_histograms(np.bincount(notes, salience), folded, pitch.times.size),
        **_simultaneities(sounding),
        **_tonality(folded, np.bincount(line.pitch % _CLASSES, line.durations, _CLASSES)),
        **summarise("texture.contour_duration", pitch.contour_length / FRAME_RATE),
        "texture.contour_rate": ratio(pitch.contour_length.size, pitch.duration),
        "texture.melody_prominence": ratio(pitch.salience.sum(dtype=np.float64), salience.sum()),
    }


def _histograms(unfolded: Array, folded: Array, frames: int) -> Features:
    second, first = np.argsort(folded, kind="stable")[-2:]
    fifths = _FIFTH * (first - second) % _CLASSES
    return {
        "melody.pitch_content.fa0": ratio(folded[first], folded.sum()),
        "melody.pitch_content.up0": float(unfolded.argmax()) if unfolded.size else None,
        "melody.pitch_content.ipo1": float(min(fifths, _CLASSES - fifths))
        if folded[second]
        else None,
        "melody.pitch_content.sum": ratio(folded.sum(), frames),
    }


def _simultaneities(sounding: NDArray[np.bool_]) -> Features:
    """`sounding` is frames × pitch classes."""
    above = [np.roll(sounding, -interval, axis=1) for interval in range(_CLASSES)]
    classes = sounding.sum(axis=1)
    features: Features = {}
    for interval in range(1, _CLASSES // 2 + 1):
        found = np.asarray((sounding & above[interval]).any(axis=1))
        features[f"harmony.contour_interval.{interval}"] = share(found[classes >= 2])
    for quality, (third, fifth) in _TRIADS.items():
        found = np.asarray((sounding & above[third] & above[fifth]).any(axis=1))
        features[f"harmony.contour_triad.{quality}"] = share(found[classes >= 3])
    return features


def _tonality(everything: Array, melody: Array) -> Features:
    """From the weight of each pitch class in all contours, and in the melody."""
    profiles = shares(np.array([everything, melody], dtype=np.float64))
    fits = strengths(profiles)
    tonic = int(fits[0].argmax()) % _CLASSES
    features = labelled("melody.degree", DEGREES, np.roll(profiles[1], -tonic))
    for name, profile, fit in zip(("contour", "melody"), profiles, fits, strict=True):
        measures = {
            "clarity": fit.max(),
            "mode": fit[:_CLASSES].max() - fit[_CLASSES:].max(),
            "entropy": entropy(profile),
        }
        features |= named(f"harmony.{name}_key", measures)
    return features


_KEY = "Fit of the best key; best major less best minor key; entropy of the pitch classes."

GLOSSARY = [
    Term(
        "melody.pitch_content",
        "share, MIDI number, fifths, full scale",
        "Histograms of all contours: the strongest pitch class's share (fa0), the strongest note "
        "(up0), the distance between the two strongest classes (ipo1), and the total (sum).",
        "3.2.2 (4)",
        "Frames count by their salience. The distance is round the circle of fifths, from 1 to 6. "
        "The total is divided by the number of frames.",
    ),
    Term(
        "harmony.contour_interval",
        "share",
        "Frames with each interval class, in semitones, among those with two pitch classes.",
    ),
    Term(
        "harmony.contour_triad",
        "share",
        "Frames with each kind of triad, among those with three pitch classes.",
    ),
    Term("melody.degree", "share", "The melody's time on each degree above the contours' tonic."),
    Term("harmony.contour_key", "correlation, bits", f"Of all contours. {_KEY}"),
    Term("harmony.melody_key", "correlation, bits", f"Of the melody's notes. {_KEY}"),
    Term("texture.contour_duration", "s", "Length of the pitch contours."),
    Term("texture.contour_rate", "1/s", "Pitch contours that start."),
    Term("texture.melody_prominence", "share", "The melody's part of all contours' salience."),
]
