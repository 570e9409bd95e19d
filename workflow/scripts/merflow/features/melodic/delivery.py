"""How the melody is sung or played: its salience, its swells, and how true its pitch is."""

import numpy as np

from merflow.audio.pitch_track import FRAME_RATE, to_hz
from merflow.features.glossary import Term
from merflow.features.melodic.melody import Melody, span_means
from merflow.features.melodic.sequence import share
from merflow.features.statistics import Features, ratio, summarise

# The thesis gives no threshold for a swell.
_SWELL = 1.2


def delivery_features(melody: Melody) -> Features:
    """The features of `GLOSSARY`."""
    voiced = melody.salience > 0
    return {
        "melody.voiced": share(voiced),
        **summarise("melody.f0", to_hz(melody.midi)),
        **summarise("melody.salience", melody.salience[voiced]),
        **_swells(melody),
        **_steadiness(melody),
    }


def _swells(melody: Melody) -> Features:
    start, stop = melody.notes.start, melody.notes.stop
    middle = (start + stop) // 2
    growth = span_means(melody.salience, middle, stop) / span_means(melody.salience, start, middle)
    features = summarise("dynamics.note_swell", 20 * np.log10(growth))
    for kind, found in (("crescendo", growth > _SWELL), ("decrescendo", growth < 1 / _SWELL)):
        name = f"dynamics.{kind}_notes"
        features[f"{name}.per_note"] = share(found)
        features[f"{name}.per_second"] = ratio(found.sum(), melody.line.seconds)
    return features


def _steadiness(melody: Melody) -> Features:
    notes, cents = melody.notes, 100 * melody.midi
    # The middle half of a note is clear of its attack and its release.
    quarter = (notes.stop - notes.start) // 4
    start, stop = notes.start + quarter, notes.stop - quarter
    variance = span_means(cents**2, start, stop) - span_means(cents, start, stop) ** 2
    middle = (start + stop) // 2
    drift = span_means(cents, middle, stop) - span_means(cents, start, middle)
    speed = FRAME_RATE * span_means(np.abs(np.diff(cents)), start, stop - 1)
    mistuning = 100 * np.abs(notes.midi - melody.tuning - melody.line.pitch)
    return {
        **summarise("expressivity.pitch_spread", np.sqrt(np.maximum(variance, 0))),
        **summarise("expressivity.pitch_speed", speed),
        **summarise("expressivity.pitch_drift", drift),
        **summarise("expressivity.intonation", mistuning),
    }


GLOSSARY = [
    Term("melody.voiced", "share", "Time with a melody.", "3.2.2 (3)"),
    Term("melody.f0", "Hz", "Fundamental frequency of the predominant melody.", "3.2.2 (3)"),
    Term(
        "melody.salience",
        "full scale",
        "Weighted sum of the amplitudes of the melody's harmonics.",
        "3.2.2 (2)",
    ),
    Term("dynamics.note_swell", "dB", "A note's second half over its first."),
    Term(
        "dynamics.*crescendo_notes",
        "share, 1/s",
        "Notes that grow (crescendo) or fade.",
        "3.2.5 (12)",
        "One half of the note has 20% more salience than the other.",
    ),
    Term("expressivity.pitch_spread", "cents", "Deviation of pitch in a note's middle half."),
    Term("expressivity.pitch_speed", "cents/s", "Movement of pitch in a note's middle half."),
    Term("expressivity.pitch_drift", "cents", "Rise from a note's second quarter to its third."),
    Term(
        "expressivity.intonation",
        "cents",
        "Distance of a note from equal temperament at the song's tuning. Speech averages 25.",
    ),
]
