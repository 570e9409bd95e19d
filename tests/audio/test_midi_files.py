import contextlib
import struct

import mido
import numpy as np
import pretty_midi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.audio.midi import LARGEST_BYTES, read_midi, write_midi
from merflow.audio.note_rows import Note, gather, rows
from merflow.errors import UnusableError

# With 100 ticks a quarter note at the default tempo, 0x64 ticks are half a second.
END = "00 ff2f00"
MIDDLE_C = "00 903c50 64 803c00"
ABSURD_DELAY = "ffffff7f"


def midi_bytes(*tracks, division=100, layout=1):
    chunks = [bytes.fromhex(track) for track in tracks]
    header = b"MThd" + struct.pack(">IHHh", 6, layout, len(chunks), division)
    return header + b"".join(b"MTrk" + struct.pack(">I", len(body)) + body for body in chunks)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("midi") / "song.mid"


def read(path, content):
    path.write_bytes(content)
    return read_midi(path)


def spans(notes):
    return [(note.start, note.end, note.pitch) for note in rows(notes)]


READABLE = {
    "running status": (["00 903c50 64 3c00 00 3e50 64 3e00"], [(0, 0.5, 60), (0.5, 1, 62)]),
    "a note of no length": (["00 904050 00 804000" + MIDDLE_C], [(0, 0.5, 60)]),
    "a drum hit of no length": (["00 992450 00 892400 64 b00700"], [(0, 0.01, 36)]),
    "a drum hit with no note-off": (["00 992450 64 b00700"], [(0, 0.01, 36)]),
    "tempo in a later track": ([MIDDLE_C, "32 ff5103 0f4240"], [(0, 0.75, 60)]),
    "a tempo of zero": (["00 ff5103 000000" + MIDDLE_C], [(0, 0.5, 60)]),
    "system messages": (["00 f003 7e7ff7 00 f8 00 ff0102 4142" + MIDDLE_C], [(0, 0.5, 60)]),
    "a note left on": (["00 903c50 64 b00700"], [(0, 0.5, 60)]),
    "a lost note-off": (
        ["00 903c50 64 903c50 64 803c00 64 903c50 64 803c00"],
        [(0, 0.5, 60), (0.5, 1, 60), (1.5, 2, 60)],
    ),
    "a repeat before the note-off": (
        ["00 903c50 64 903c50 00 803c00 64 803c00"],
        [(0, 0.5, 60), (0.5, 1, 60)],
    ),
    "all notes off": (["00 903c50 64 b07b00 64 b00700"], [(0, 0.5, 60)]),
    "the pedal": (["00 b0407f" + MIDDLE_C + "64 b04000 64 b00700"], [(0, 1, 60)]),
    "the pedal after the release": ([MIDDLE_C + "32 b0407f 32 b04000"], [(0, 0.5, 60)]),
    "the pedal in another track": (["00 b0407f 8148 b04000", MIDDLE_C], [(0, 1, 60)]),
    "the pedal of another channel": (["00 b1407f 8148 b14000", MIDDLE_C], [(0, 0.5, 60)]),
    "all notes off under the pedal": (
        ["00 b0407f 00 903c50 64 b07b00 64 b04000 64 b00700"],
        [(0, 1, 60)],
    ),
    "all sound off under the pedal": (
        ["00 b0407f" + MIDDLE_C + "64 b07800 64 b04000"],
        [(0, 1, 60)],
    ),
    "a key struck again under the pedal": (
        ["00 b0407f" + MIDDLE_C + "64 903c50 32 803c00 32 b04000"],
        [(0, 1, 60), (1, 1.5, 60)],
    ),
}


@pytest.mark.parametrize(("tracks", "expected"), READABLE.values(), ids=READABLE)
def test_notes_are_read_as_they_sound(path, tracks, expected):
    assert spans(read(path, midi_bytes(*(track + END for track in tracks)))) == expected


def test_data_bytes_above_127_are_clipped(path):
    notes = read(path, midi_bytes("00 c0c8 00 903cf0 64 803c00" + END))
    assert rows(notes) == [Note(0, 0.5, 60, 127, 127)]


@pytest.mark.parametrize("tail", ["ff2f00", "ff5103 0f4240" + END, "804000" + END])
def test_an_absurd_last_tick_does_not_stretch_the_music(path, tail):
    notes = read(path, midi_bytes(MIDDLE_C + ABSURD_DELAY + tail))
    assert (spans(notes), notes.duration) == ([(0, 0.5, 60)], 0.5)


def test_a_file_cut_short_keeps_its_beginning(path):
    content = midi_bytes(MIDDLE_C + "00 903e50 64 803e00" + END)
    assert spans(read(path, content[:-6])) == [(0, 0.5, 60)]


def test_other_containers_and_clocks(path):
    wrapped = b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + midi_bytes(MIDDLE_C + END)
    assert spans(read(path, wrapped)) == [(0, 0.5, 60)]
    smpte = midi_bytes(MIDDLE_C + END, division=-25 << 8 | 40)
    assert spans(read(path, smpte)) == [(0, 0.1, 60)]
    in_turn = midi_bytes(MIDDLE_C + END, MIDDLE_C + END, layout=2)
    assert spans(read(path, in_turn)) == [(0, 0.5, 60), (0.5, 1, 60)]


def test_a_program_reaches_the_tracks_of_its_channel_that_set_none(path):
    tracks = ["00 c018" + MIDDLE_C + END, "00 c028" + END, "00 903e50 64 803e00" + END]
    notes = read(path, midi_bytes(*tracks))
    assert dict(zip(notes.pitch, notes.program, strict=True)) == {60: 24, 62: 40}


UNUSABLE = {
    "empty": (b"", "not a MIDI file"),
    "a web page": (b"<html><body>Not found</body></html>", "not a MIDI file"),
    "no tracks": (midi_bytes(), "no notes"),
    "no notes": (midi_bytes(END), "no notes"),
    "no lengths": (midi_bytes("00 903c50 00 803c00" + END), "no notes"),
    "no clock": (midi_bytes(MIDDLE_C + END, division=0), "no length"),
    "too long": (midi_bytes(MIDDLE_C + ABSURD_DELAY + "903c50" + END), "limit of 3600 s"),
    "too large": (midi_bytes(MIDDLE_C + END) + bytes(LARGEST_BYTES), "larger than the limit"),
}


@pytest.mark.parametrize(("content", "reason"), UNUSABLE.values(), ids=UNUSABLE)
def test_unusable_files_give_their_reason(path, content, reason):
    with pytest.raises(UnusableError, match=reason):
        read(path, content)


@given(st.lists(st.tuples(st.integers(4, 60), st.integers(0, 255)), max_size=6))
def test_damage_gives_valid_notes_or_a_reason(path, damage):
    content = bytearray(midi_bytes("00 ff5103 0f4240" + 4 * MIDDLE_C + END))
    for position, byte in damage:
        content[position] = byte
    with contextlib.suppress(UnusableError):
        notes = read(path, content)
        assert np.all((notes.start < notes.end) & (notes.end <= notes.duration))
        assert np.all((notes.velocity >= 1) & (notes.velocity <= 127) & (notes.pitch <= 127))


def test_all_128_programs_and_drums_survive_writing(path):
    played = [Note(index / 8, index / 8 + 3, 60, 1 + index % 127, index) for index in range(128)]
    played += [Note(0.125, 0.25, 36, is_drum=True), Note(0.25, 0.5, 36, is_drum=True)]
    notes = gather(played, 25.123)
    write_midi(path, notes)
    again = read_midi(path)
    assert (rows(again), again.duration) == (rows(notes), 25.123)
    instruments = pretty_midi.PrettyMIDI(str(path)).instruments
    assert [one.program for one in instruments if not one.is_drum] == list(range(128))


_TICKS = st.sampled_from([0, 1, 127, 128, 16_383, 16_384, 2_097_152, 3_000_000])


@given(st.dictionaries(st.tuples(st.integers(0, 127), st.integers(0, 20)), _TICKS, min_size=1))
def test_chords_and_delays_of_every_size_survive_writing(path, starts):
    played = [
        Note(tick / 1000, (tick + 200) / 1000, pitch, program=program)
        for (pitch, program), tick in starts.items()
    ]
    write_midi(path, notes := gather(played, 3001))
    assert rows(read_midi(path)) == rows(notes)
    assert mido.MidiFile(path).length == pytest.approx(3001)


def test_a_transcription_of_silence_survives_writing(path):
    write_midi(path, gather([], 30.0))
    notes = read_midi(path, allow_empty=True)
    assert (notes.start.size, notes.duration) == (0, 30.0)


@pytest.mark.parametrize("folder", ["emopia/midis", "mirex/midi"])
def test_real_files_have_pretty_midis_onsets(data, folder):
    file = min((data / folder).iterdir())
    instruments = pretty_midi.PrettyMIDI(str(file)).instruments
    theirs = {(note.pitch, note.start) for one in instruments for note in one.notes}
    ours = {(note.pitch, note.start) for note in rows(read_midi(file))}
    np.testing.assert_allclose(sorted(ours), sorted(theirs), atol=1e-6)
