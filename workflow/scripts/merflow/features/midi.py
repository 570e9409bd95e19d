"""Which instruments play, how much, and how many at once (Redinho 2023, section 5.2.1)."""

import numpy as np

from merflow.audio.note_rows import select
from merflow.audio.notes import Notes
from merflow.features.general_midi import (
    DRUM_GROUPS,
    DRUM_NAMES,
    GROUPS,
    PROGRAM_GROUPS,
    PROGRAM_NAMES,
)
from merflow.features.glossary import Term
from merflow.features.melodic.layers import layer_features
from merflow.features.melodic.sequence import Line, duration_features
from merflow.features.note_frames import FRAME_RATE, sounding
from merflow.features.statistics import Features, ratio

# Instruments are numbered by program, and drums by their key from here on.
_FIRST_DRUM = len(PROGRAM_GROUPS)
_INSTRUMENT_GROUPS = np.array(PROGRAM_GROUPS + DRUM_GROUPS)
_IS_DRUM = np.arange(_INSTRUMENT_GROUPS.size) >= _FIRST_DRUM
_NAMES = {f"timbre.program.{name}": program for program, name in PROGRAM_NAMES.items()} | {
    f"timbre.drum.{name}": _FIRST_DRUM + key for key, name in DRUM_NAMES.items()
}
_FAMILIES = {f"timbre.group.{group}": group == _INSTRUMENT_GROUPS for group in GROUPS} | {
    "timbre.total.melodic": ~_IS_DRUM,
    "timbre.total.percussion": _IS_DRUM,
}


def extract(notes: Notes) -> Features:
    """The thesis's features of a MIDI file."""
    return _instrumentation(notes) | _layers(notes) | _note_durations(notes)


def _instrumentation(notes: Notes) -> Features:
    instrument = np.where(notes.is_drum, _FIRST_DRUM + notes.pitch, notes.program)
    counts = np.bincount(instrument, minlength=_IS_DRUM.size)
    seconds = np.bincount(instrument, notes.end - notes.start, minlength=_IS_DRUM.size)
    features: Features = {}
    for name, index in _NAMES.items():
        features[f"{name}.present"] = float(counts[index] > 0)
        features[f"{name}.notes"] = float(counts[index])
        features[f"{name}.duration_share"] = ratio(seconds[index], notes.duration)
    for name, members in _FAMILIES.items():
        features[f"{name}.instruments"] = float(np.count_nonzero(counts[members]))
        features[f"{name}.notes"] = float(counts[members].sum())
        features[f"{name}.notes_per_second"] = ratio(counts[members].sum(), notes.duration)
        features[f"{name}.duration_share"] = ratio(seconds[members].sum(), notes.duration)
    return features


def _layers(notes: Notes) -> Features:
    player = np.where(notes.is_drum, _FIRST_DRUM, notes.program)
    counts = np.zeros_like(sounding(notes))
    for one in np.unique(player):
        counts += sounding(select(notes, player == one)) > 0
    return {
        name.replace("texture.", "texture.instruments.", 1): value
        for name, value in layer_features(counts, FRAME_RATE).items()
    }


def _note_durations(notes: Notes) -> Features:
    def describe(part: Notes) -> Features:
        line = Line(part.start, part.end, part.pitch, part.velocity.astype(float), part.duration)
        # Rates would only repeat the ratios times the instrument's count of notes.
        return {
            name.removeprefix("rhythm."): value
            for name, value in duration_features(line).items()
            if not name.endswith(".per_second")
        }

    melodic = select(notes, ~notes.is_drum)
    played = {
        program: describe(select(melodic, melodic.program == program))
        for program in np.unique(melodic.program).tolist()
    }
    together = describe(melodic)
    absent: Features = dict.fromkeys(together)
    parts = {"total.melodic": together} | {
        f"program.{name}": played.get(program, absent) for program, name in PROGRAM_NAMES.items()
    }
    return {
        f"rhythm.{part}.{name}": value
        for part, features in parts.items()
        for name, value in features.items()
    }


_CLASSES = "The thesis lists no members. Ours include the drums, and keep the miscellaneous class."
_OVERLAP = "As in the thesis, lengths are summed, so that chords can take it above 1."

GLOSSARY = [
    Term("timbre.program.*.present", "0 or 1", "Whether the instrument plays.", "5.2.1 (1)"),
    Term("timbre.program.*.notes", "count", "Notes that the instrument plays.", "5.2.1 (2)"),
    Term(
        "timbre.program.*.duration_share",
        "share",
        "Length of the instrument's notes over the song's.",
        "5.2.1 (3)",
        _OVERLAP,
    ),
    Term("timbre.drum.*.present", "0 or 1", "Whether the drum is hit.", "5.2.1 (1)"),
    Term("timbre.drum.*.notes", "count", "Hits of the drum.", "5.2.1 (2)"),
    Term(
        "timbre.drum.*.duration_share",
        "share",
        "Length of the drum's notes over the song's.",
        "5.2.1 (3)",
    ),
    *(
        Term(f"timbre.{family}.*.{name}", unit, f"{meaning}, {scope}.", item, differs)
        for family, scope, differs in (
            ("group", "in a Hornbostel-Sachs class", _CLASSES),
            ("total", "for all melodic or all percussion instruments", ""),
        )
        for name, unit, meaning, item in (
            ("instruments", "count", "Instruments that play", "5.2.1 (1)"),
            ("notes", "count", "Notes played", "5.2.1 (2)"),
            ("notes_per_second", "1/s", "Rate of notes", "5.2.1 (2)"),
            ("duration_share", "share", "Length of the notes over the song's", "5.2.1 (3)"),
        )
    ),
    Term(
        "texture.instruments.layers",
        "count",
        "Instruments that sound at once.",
        "5.2.1",
        "The drum kit is one instrument.",
    ),
    Term(
        "texture.instruments.layer_share",
        "share",
        "Time with no instrument, one, two, and three or more.",
        "5.2.1",
    ),
    Term(
        "texture.instruments.layer_transitions",
        "1/s",
        "Changes in the number of instruments: all of them, and from each class to each other.",
        "5.2.1",
    ),
    Term(
        "texture.instruments.longest_layer",
        "s",
        "The longest stretch with no instrument, one, two, and three or more.",
        "5.2.1",
    ),
    *(
        Term(f"rhythm.{part}.{name}", unit, f"{meaning} of {players}.", "5.2.1")
        for part, players in (("program.*", "one instrument"), ("total.melodic", "all but drums"))
        for name, unit, meaning in (
            ("note_duration", "s", "Length of the notes"),
            ("note_lengths", "share", "Short, medium and long notes"),
            ("duration_transitions", "share", "Moves to longer, shorter and equally long notes"),
        )
    ),
]
