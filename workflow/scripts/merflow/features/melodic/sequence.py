"""Features of one line of notes, whether tracked in audio or read from MIDI (Panda et al. 2018)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.audio.spans import runs
from merflow.features.glossary import Term
from merflow.features.statistics import Features, ratio, summarise

_REGISTERS = {
    "soprano": (60, 84),
    "mezzo_soprano": (57, 81),
    "contralto": (53, 77),
    "tenor": (47, 69),
    "baritone": (43, 65),
    "bass": (40, 64),
}
# The thesis gives no thresholds. These are ours, and the glossary states them.
_MEDIUM_SDS = 0.5
_EQUAL_WITHIN = 0.1
_LEGATO_GAP_SECONDS = 0.01
_STACCATO_SECONDS = 0.5
_STACCATO_GAP = (0.25, 0.75)
# Differences below this share of a value are the rounding of note times.
_ROUNDING = 1e-6


class Line(NamedTuple):
    """Parallel arrays with one entry a note, in order of onset."""

    start: NDArray[np.float64]
    """Seconds."""
    end: NDArray[np.float64]
    """Seconds."""
    pitch: NDArray[np.int64]
    """MIDI note number."""
    intensity: NDArray[np.float64]
    """Salience or velocity: any positive measure."""
    seconds: float
    """The length of the music, rests included."""

    @property
    def durations(self) -> NDArray[np.float64]:
        """Seconds that each note lasts."""
        return self.end - self.start


def describe_line(line: Line) -> Features:
    """All the features of this module."""
    return (
        pitch_features(line)
        | duration_features(line)
        | intensity_features(line)
        | articulation_features(line)
    )


def pitch_features(line: Line) -> Features:
    """How high the notes are, and how they move."""
    features = summarise("melody.note_number", line.pitch)
    for register, (low, high) in _REGISTERS.items():
        within = (line.pitch >= low) & (line.pitch <= high)
        features[f"melody.register.{register}.notes"] = share(within)
        features[f"melody.register.{register}.time"] = ratio(
            line.durations[within].sum(), line.durations.sum()
        )
    steps = np.diff(line.pitch)
    features |= summarise("melody.note_smoothness", np.abs(steps))
    moves = {"higher": steps > 0, "lower": steps < 0, "equal": steps == 0}
    return features | _occurrences("melody.pitch_transitions", moves, line.seconds)


def duration_features(line: Line) -> Features:
    """How long the notes are, and how that changes from one to the next."""
    classes = _thirds(line.durations, "short", "long")
    changes = _changes(line.durations, "shorter", "longer")
    return (
        summarise("rhythm.note_duration", line.durations)
        | _occurrences("rhythm.note_lengths", classes, line.seconds)
        | _occurrences("rhythm.duration_transitions", changes, line.seconds)
    )


def intensity_features(line: Line) -> Features:
    """How strong the notes are, and how that changes from one to the next."""
    classes = _thirds(line.intensity, "low", "high")
    changes = _changes(line.intensity, "lower", "higher")
    features = (
        summarise("dynamics.note_intensity", line.intensity)
        | _occurrences("dynamics.note_intensities", classes, line.seconds)
        | _occurrences("dynamics.intensity_transitions", changes, line.seconds)
    )
    for kind, change in (("crescendo", "higher"), ("decrescendo", "lower")):
        # A stretch of transitions from `first` to before `last` spans the notes `first` to `last`.
        first, last = runs(changes[change]).T
        name = f"dynamics.{kind}_sequences"
        features[f"{name}.per_note"] = ratio(first.size, line.start.size)
        features[f"{name}.per_second"] = ratio(first.size, line.seconds)
        features |= summarise(f"{name}.notes", last - first + 1)
        features |= summarise(f"{name}.seconds", line.end[last] - line.start[first])
    return features


def articulation_features(line: Line) -> Features:
    """Whether each note is joined to the next, detached from it, or neither."""
    durations, intervals = line.durations[:-1], np.diff(line.start)
    gaps = intervals - durations
    legato = gaps < _LEGATO_GAP_SECONDS
    least, most = _STACCATO_GAP
    detached = (gaps >= least * intervals) & (gaps <= most * intervals)
    staccato = ~legato & detached & (durations < _STACCATO_SECONDS)
    kinds = {"legato": legato, "staccato": staccato, "other": ~legato & ~staccato}
    features = _occurrences("expressivity.articulation", kinds, line.seconds)
    for kind, found in kinds.items():
        name = f"expressivity.articulation.{kind}"
        features[f"{name}.time"] = ratio(durations[found].sum(), durations.sum())
        features[f"{name}.longest"] = float(np.diff(runs(found)).max(initial=0))
        features |= summarise(f"{name}.note_duration", durations[found])
    return features


def share(found: NDArray[np.bool_]) -> float | None:
    """The share of cases in which something is found. Undefined when there are no cases."""
    return ratio(found.sum(), found.size)


def _occurrences(name: str, kinds: dict[str, NDArray[np.bool_]], seconds: float) -> Features:
    features: Features = {}
    for kind, found in kinds.items():
        features[f"{name}.{kind}.ratio"] = share(found)
        features[f"{name}.{kind}.per_second"] = ratio(found.sum(), seconds)
    return features


def _thirds(values: NDArray[np.float64], low: str, high: str) -> dict[str, NDArray[np.bool_]]:
    mean, sd = (values.mean(), values.std()) if values.size else (0.0, 0.0)
    margin = max(_MEDIUM_SDS * sd, _ROUNDING * mean)
    below, above = values < mean - margin, values > mean + margin
    return {low: below, "medium": ~below & ~above, high: above}


def _changes(values: NDArray[np.float64], less: str, more: str) -> dict[str, NDArray[np.bool_]]:
    change, margin = np.diff(values), _EQUAL_WITHIN * values[:-1]
    return {more: change > margin, less: change < -margin, "equal": np.abs(change) <= margin}


_THIRDS = "Medium is within half a standard deviation of the song's mean."
_EQUAL = "Equal is within 10% of the earlier note."

GLOSSARY = [
    Term("melody.note_number", "MIDI number", "Pitch of the melody's notes.", "3.2.2 (5)"),
    Term(
        "melody.register",
        "share",
        "Share of the notes, and of their time, in the range of each voice type.",
        "3.2.2 (6)",
    ),
    Term(
        "melody.note_smoothness",
        "semitones",
        "Distance between consecutive notes.",
        "3.2.2 (7)",
        "Up and down count alike.",
    ),
    Term(
        "melody.pitch_transitions",
        "share, 1/s",
        "Moves to a higher, a lower and the same note.",
        "3.2.2 (8)",
    ),
    Term("rhythm.note_duration", "s", "Length of the melody's notes.", "3.2.4 (13)"),
    Term(
        "rhythm.note_lengths", "share, 1/s", "Short, medium and long notes.", "3.2.4 (14)", _THIRDS
    ),
    Term(
        "rhythm.duration_transitions",
        "share, 1/s",
        "Moves to a longer, a shorter and an equally long note.",
        "3.2.4 (15)",
        _EQUAL,
    ),
    Term(
        "dynamics.note_intensity",
        "salience or velocity",
        "Strength of the melody's notes: median salience in audio, velocity in MIDI.",
        "3.2.5 (9)",
    ),
    Term(
        "dynamics.note_intensities",
        "share, 1/s",
        "Notes of low, medium and high intensity.",
        "3.2.5 (10)",
        _THIRDS,
    ),
    Term(
        "dynamics.intensity_transitions",
        "share, 1/s",
        "Moves to a stronger, a weaker and an equally strong note.",
        "3.2.5 (11)",
        _EQUAL,
    ),
    Term(
        "dynamics.*crescendo_sequences",
        "1/note, 1/s, notes, s",
        "Number and length of the runs of ever stronger (crescendo) or ever weaker notes.",
        "3.2.5 (12)",
        "A run has two notes or more, each over 10% from the one before.",
    ),
    Term(
        "expressivity.articulation",
        "share, 1/s, transitions, s",
        "Legato, staccato and other transitions: how many, the share of note time that leads to "
        "them, their longest run, and the length of their notes.",
        "3.2.7 (3)",
        "Legato is a gap under 10 ms. Staccato is a note under 500 ms, then a gap of 25 to 75% of "
        "the time between the onsets.",
    ),
]
