"""Reading and writing MIDI, and its extractors, on a whole song and on ten times that."""

import warnings
from functools import cache

import numpy as np

from merflow.audio.midi import read_midi, write_midi
from merflow.features import midi, score
from speed.inputs import midis, new_folder
from speed.table import Case


@cache
def notes(large):
    return [read_midi(path) for path in midis(large)]


@cache
def _target():
    return new_folder() / "notes.mid"


def read_by_symusic(path):
    """Also as arrays of all notes, in seconds and by onset. It does not apply the pedal."""
    import symusic

    tracks = [track.notes.numpy() for track in symusic.Score(path, ttype="second").tracks]
    columns = {name: np.concatenate([track[name] for track in tracks]) for name in tracks[0]}
    order = np.argsort(columns["time"], kind="stable")
    return {name: column[order] for name, column in columns.items()}


def read_by_pretty_midi(path):
    import pretty_midi

    with warnings.catch_warnings(action="ignore"):
        return pretty_midi.PrettyMIDI(str(path))


def write_by_symusic(played):
    import symusic

    file = symusic.Score(500, ttype="second")
    instrument = played.program + 128 * played.is_drum
    for number in set(instrument.tolist()):
        own = instrument == number
        track = symusic.Track("", number % 128, number >= 128, ttype="second")
        columns = played.start, played.end - played.start, played.pitch, played.velocity
        track.notes = symusic.Note.from_numpy(*(column[own] for column in columns), ttype="second")
        file.tracks.append(track)
    file.dump_midi(_target())


CASES = [
    Case(
        "read-midi",
        midis,
        read_midi,
        {"symusic": read_by_symusic, "pretty_midi": read_by_pretty_midi},
    ),
    Case("write-midi", notes, lambda n: write_midi(_target(), n), {"symusic": write_by_symusic}),
    Case("instruments", notes, midi.extract),
    Case("score", notes, score.extract),
]
