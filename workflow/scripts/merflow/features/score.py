"""Melody, harmony, rhythm, dynamics and texture from notes, for datasets of MIDI alone.

What audio and notes have in common is computed by the audio features' code, under the same names,
and explained in their glossaries. Drums count for rhythm only.
"""

import numpy as np

from merflow.audio.note_rows import select
from merflow.audio.notes import Notes
from merflow.features import score_views
from merflow.features.glossary import Term
from merflow.features.melodic.layers import layer_features
from merflow.features.melodic.sequence import Line, describe_line, share
from merflow.features.melodic.shape import shape_features
from merflow.features.note_frames import FRAME_RATE, sounding
from merflow.features.standard import chords, harmony, keys, tempo
from merflow.features.standard.series import describe, entropy, labelled, named, shares
from merflow.features.statistics import Features, ratio, summarise

# Notes have no tuning or noise, and the weight of one pitch class only tells the key.
_NOT_OF_NOTES = ("harmony.tuning", "harmony.sustained", "harmony.chroma.", "harmony.tonal_centroid")
# The lowest notes of all registers but the first: C3, C4, C5 and C6.
_REGISTER_EDGES = (48, 60, 72, 84)
_REGISTERS = ("bass", "low", "middle", "high", "top")
# Successive onset intervals within this many octaves of each other, about 15%, are even.
_EVEN = 0.2


def extract(notes: Notes) -> Features:
    """The features of `GLOSSARY`, and those shared with audio."""
    pitched = select(notes, ~notes.is_drum)
    melody = score_views.skyline(pitched)
    return {
        **describe_line(melody),
        **shape_features(melody),
        **_harmony(pitched, melody),
        **_rhythm(notes),
        **_dynamics(pitched, melody),
        **_texture(pitched),
    }


def _harmony(notes: Notes, melody: Line) -> Features:
    chroma = score_views.chromagram(notes)
    key = keys.find_key(chroma)
    tonic = key.tonic if key else 0
    degrees = shares(np.bincount((melody.pitch - tonic) % 12, melody.durations, 12))
    found = harmony.features(chroma)
    return {
        **{name: value for name, value in found.items() if not name.startswith(_NOT_OF_NOTES)},
        **keys.features(chroma, key),
        **chords.features(chroma, key, notes.duration),
        **labelled("harmony.melody_degree", keys.DEGREES, degrees),
    }


def _rhythm(notes: Notes) -> Features:
    onsets = score_views.onsets(notes)
    intervals = np.log2(np.diff(onsets.times))
    whole = int(notes.duration)
    series = {
        "onset_interval": intervals,
        "onset_interval_change": np.abs(np.diff(intervals)),
        "notes_each_second": np.bincount(notes.start.astype(int), minlength=whole)[:whole],
        "held_length": np.log2(notes.end - notes.start)[~notes.is_drum],
    }
    return {
        "rhythm.note_density": ratio(notes.start.size, notes.duration),
        "rhythm.event_rate": ratio(onsets.times.size, notes.duration),
        "rhythm.even_intervals": share(series["onset_interval_change"] < _EVEN),
        **describe("rhythm", series),
        **tempo.features(onsets),
    }


def _dynamics(notes: Notes, melody: Line) -> Features:
    peaks = np.maximum.reduceat(notes.velocity, score_views.event_starts(notes))
    time = notes.start - notes.start.mean() if notes.start.size else notes.start
    lead = melody.intensity.mean() - notes.velocity.mean() if notes.start.size else np.nan
    series = {
        "velocity": notes.velocity,
        "low_velocity": notes.velocity[notes.pitch < _REGISTER_EDGES[1]],
        "velocity_change": np.abs(np.diff(peaks)),
    }
    return {
        **describe("dynamics", series),
        **named("dynamics", {"melody_emphasis": lead}),
        "dynamics.velocity_trend": ratio(float(time @ notes.velocity), float(time @ time)),
        "dynamics.effort": ratio(np.square(notes.velocity / 127).sum(), notes.duration),
    }


def _texture(notes: Notes) -> Features:
    firsts = score_views.event_starts(notes)
    sizes = np.diff(firsts, append=notes.start.size)
    lowest = np.minimum.reduceat(notes.pitch, firsts)
    spans = np.maximum.reduceat(notes.pitch, firsts) - lowest
    registers = np.bincount(np.digitize(notes.pitch, _REGISTER_EDGES), minlength=len(_REGISTERS))
    return {
        **layer_features(sounding(notes), FRAME_RATE),
        **summarise("texture.pitch", notes.pitch),
        **named("texture", {"pitch_entropy": entropy(np.bincount(notes.pitch, minlength=128))}),
        **labelled("texture.register", _REGISTERS, shares(registers)),
        **summarise("texture.event_notes", sizes),
        **summarise("texture.event_span", spans[sizes > 1]),
        "texture.chordal_share": share(sizes > 1),
    }


GLOSSARY = [
    Term("harmony.melody_degree", "share", "The melody's time on each degree above the tonic."),
    Term("rhythm.note_density", "1/s", "Notes of all instruments."),
    Term("rhythm.event_rate", "1/s", "Events: notes that begin within 35 ms of one another."),
    Term("rhythm.even_intervals", "share", "Intervals between events within 15% of the last."),
    Term("rhythm.onset_interval", "log2 s", "Time between events."),
    Term("rhythm.onset_interval_change", "log2", "Size of the ratio of successive intervals."),
    Term("rhythm.notes_each_second", "count", "Notes begun in each second."),
    Term("rhythm.held_length", "log2 s", "How long pitched notes sound, with the pedal."),
    Term("dynamics.velocity", "1 to 127", "Velocity of the pitched notes."),
    Term("dynamics.low_velocity", "1 to 127", "Velocity of the notes under middle C."),
    Term("dynamics.velocity_change", "velocity", "Step between events' loudest notes."),
    Term("dynamics.melody_emphasis", "velocity", "The melody's mean velocity less all notes'."),
    Term("dynamics.velocity_trend", "velocity/s", "Slope of velocity over the piece."),
    Term("dynamics.effort", "1/s", "Sum of the squared velocities, with the greatest at 1."),
    Term("texture.pitch", "MIDI number", "Pitch of all notes."),
    Term("texture.pitch_entropy", "bits", "Variety of the keys played."),
    Term("texture.register", "share", "Notes under C3, in each octave up to C6, and above."),
    Term("texture.event_notes", "count", "Notes struck together."),
    Term("texture.event_span", "semitones", "From the lowest to the highest note of a chord."),
    Term("texture.chordal_share", "share", "Events of more than one note."),
]
