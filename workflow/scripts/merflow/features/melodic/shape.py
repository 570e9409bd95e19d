"""The shape of a line of notes: its range, intervals and phrases."""

import numpy as np

from merflow.audio.spans import runs
from merflow.features.glossary import Term
from merflow.features.melodic.sequence import Line, share
from merflow.features.statistics import Features, ratio, summarise

_OCTAVE = 12
_LARGEST_STEP = 2
# About the shortest breath.
_PHRASE_REST_SECONDS = 0.25
# Leaves out the odd note at a wrong octave.
_RANGE_PERCENTILES = (5, 95)


def shape_features(line: Line) -> Features:
    """The features of `GLOSSARY`."""
    spread = np.ptp(np.percentile(line.pitch, _RANGE_PERCENTILES)) if line.pitch.size else None
    return {
        "melody.range": None if spread is None else float(spread),
        "rhythm.melody_note_rate": ratio(line.pitch.size, line.seconds),
        "rhythm.melody_pace": ratio(line.pitch.size, line.durations.sum()),
        **_intervals(line),
        **_phrases(line),
    }


def _intervals(line: Line) -> Features:
    """A leap across a rest is not heard as an interval, so only those inside phrases count."""
    joined = line.start[1:] - line.end[:-1] < _PHRASE_REST_SECONDS
    steps = np.diff(line.pitch)
    sizes = np.abs(steps[joined])
    moves = steps[joined & (steps != 0)]
    features = {f"melody.interval_size.{size}": share(sizes == size) for size in range(_OCTAVE + 1)}
    features["melody.interval_size.wider"] = share(sizes > _OCTAVE)
    leaps = np.abs(moves) > _LARGEST_STEP
    both_move = joined[1:] & joined[:-1] & (steps[1:] * steps[:-1] != 0)
    return features | {
        "melody.motion.leaps": share(leaps),
        "melody.motion.rising_steps": share(moves[~leaps] > 0),
        "melody.motion.rising_leaps": share(moves[leaps] > 0),
        "melody.motion.turns": share((steps[1:] * steps[:-1])[both_move] < 0),
        **summarise("melody.signed_interval", steps[joined]),
    }


def _phrases(line: Line) -> Features:
    rests = line.start[1:] - line.end[:-1]
    first, last = runs(rests < _PHRASE_REST_SECONDS).T
    phrases = [line.pitch[a : b + 1] for a, b in zip(first, last, strict=True)]
    arches = [
        notes[1:-1].mean() - (notes[0] + notes[-1]) / 2 for notes in phrases if notes.size > 2
    ]
    return {
        "melody.phrase_rate": ratio(first.size, line.seconds),
        **summarise("melody.phrase_seconds", line.end[last] - line.start[first]),
        **summarise("melody.phrase_notes", last - first + 1),
        **summarise("melody.phrase_range", [np.ptp(notes) for notes in phrases]),
        **summarise("melody.phrase_rise", line.pitch[last] - line.pitch[first]),
        **summarise("melody.phrase_arch", arches),
        **summarise("melody.phrase_ending", line.pitch[last] - line.pitch[last - 1]),
        **summarise("melody.phrase_rest", rests[rests >= _PHRASE_REST_SECONDS]),
    }


GLOSSARY = [
    Term("melody.range", "semitones", "From the 5th to the 95th percentile of the notes."),
    Term("rhythm.melody_note_rate", "1/s", "Notes of the melody, over the whole song."),
    Term("rhythm.melody_pace", "1/s", "Notes of the melody, over the time that they sound."),
    Term("melody.interval_size", "share", "Intervals within phrases, by their size in semitones."),
    Term(
        "melody.motion",
        "share",
        "Moves wider than a tone; steps and leaps that rise; moves that reverse the one before.",
    ),
    Term("melody.signed_interval", "semitones", "Intervals within phrases, positive upwards."),
    Term("melody.phrase_rate", "1/s", "Phrases: two notes or more, with no rest of 250 ms."),
    Term("melody.phrase_seconds", "s", "Length of a phrase."),
    Term("melody.phrase_notes", "notes", "Length of a phrase."),
    Term("melody.phrase_range", "semitones", "From a phrase's lowest note to its highest."),
    Term("melody.phrase_rise", "semitones", "From a phrase's first note to its last."),
    Term("melody.phrase_arch", "semitones", "Height of a phrase's inner notes over its ends."),
    Term("melody.phrase_ending", "semitones", "A phrase's last interval, positive upwards."),
    Term("melody.phrase_rest", "s", "Length of the rests of 250 ms or more between notes."),
]
