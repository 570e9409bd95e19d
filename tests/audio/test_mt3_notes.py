import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.audio.midi import read_midi, write_midi
from merflow.audio.mt3_notes import to_notes
from merflow.audio.note_rows import Note, rows
from mt3_calls import tokens


def play(*segments, duration=6.0):
    starts = [0, 204, 409][: len(segments)]
    return rows(to_notes([tokens(segment) for segment in segments], starts, duration))


def note(start, end, pitch, program=0, is_drum=False):
    return Note(start, end, pitch, 127, program, is_drum)


def test_token_numbers_are_those_of_the_published_vocabulary():
    tie, on, off, at_10, at_50 = 1134, 1133, 1132, 13, 53
    program_33, pitch_40, kick = 1168, 1044, 1299
    segment = [tie, at_10, program_33, on, pitch_40, kick, at_50, off, pitch_40]
    assert rows(to_notes([segment], [0], 2.0)) == [
        note(0.1, 0.5, 40, program=33),
        note(0.1, 0.11, 36, is_drum=True),
    ]


def test_two_instruments_hold_one_pitch_apart():
    assert play(
        "tie program:0 on pitch:60 program:40 pitch:60 at:30 off pitch:60 at:90 program:0 pitch:60"
    ) == [note(0, 0.9, 60), note(0, 0.3, 60, program=40)]


def test_a_tied_note_crosses_segments_and_an_untied_one_ends_between_them():
    assert play(
        "tie at:100 on pitch:60 pitch:64", "pitch:60 tie", "pitch:60 tie at:11 off pitch:60"
    ) == [note(1, 4.2, 60), note(1, 2.04, 64)]


def test_a_second_onset_ends_the_first():
    assert play("tie on pitch:60 at:20 pitch:60 at:30 off pitch:60") == [
        note(0, 0.2, 60),
        note(0.2, 0.3, 60),
    ]


def test_notes_end_with_the_music():
    held = "tie at:50 on pitch:60 at:123 drum:38 at:124 drum:42 at:150 pitch:72"
    assert play(held, duration=1.234) == [note(0.5, 1.234, 60), note(1.23, 1.234, 38, is_drum=True)]


def test_a_segment_cannot_write_into_the_next():
    assert play("tie on at:204 drum:36 at:205 drum:38", "tie") == [
        note(2.04, 2.05, 36, is_drum=True)
    ]


def test_a_few_pitched_notes_among_many_drums_are_kept():
    hits = " ".join(f"at:{step} drum:42" for step in range(1, 100))
    notes = play(f"tie program:33 on pitch:40 {hits} at:100 off pitch:40")
    assert len(notes) == 100 and note(0, 1, 40, program=33) in notes


def test_every_program_survives_the_stored_file(tmp_path):
    everyone = " ".join(f"program:{program} pitch:60" for program in range(128))
    write_midi(tmp_path / "notes", to_notes([tokens(f"tie on {everyone} drum:36")], [0], 1.0))
    stored = read_midi(tmp_path / "notes")
    assert stored.program[~stored.is_drum].tolist() == list(range(128))
    assert stored.pitch[stored.is_drum].tolist() == [36]


@pytest.mark.parametrize("segment", ["", "tie", "pitch:60", "tie off pitch:60 drum:36"])
def test_tokens_that_start_no_note_give_none(segment):
    assert play(segment) == []


@given(st.lists(st.lists(st.integers(1000, 1535) | st.integers(0, 220)), min_size=2, max_size=2))
def test_any_tokens_give_notes_within_the_music(segments):
    notes = to_notes([tokens("tie") + segment for segment in segments], [0, 204], 3.005)
    assert ((notes.start >= 0) & (notes.start < notes.end) & (notes.end <= 3.005)).all()
