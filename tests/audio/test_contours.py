import mir_eval
import numpy as np
import pytest

from merflow.audio import drum_keys
from merflow.audio.attacks import find_attacks
from merflow.audio.contours import BASS, HARMONY, LEAD, transcribe
from merflow.audio.drum_hits import find_hits
from merflow.audio.midi import read_midi, write_midi
from merflow.audio.note_rows import Note, gather, rows
from merflow.audio.signal import RATE
from merflow.demo.compose import compose
from merflow.demo.synthesis import render


def play(part, played, seconds=3.0, artist=0):
    return render({part: gather(played, seconds)}, artist)[part]


def pitched_notes(sound, program):
    return [note for note in rows(transcribe(sound, 0 * sound)) if note.program == program]


@pytest.mark.parametrize("artist", [0, 1, 2])
def test_each_drum_is_named_and_timed(artist):
    kit = [key for name, key in vars(drum_keys).items() if name.isupper()]
    played = [Note(0.1 + index, 0.2 + index, key) for index, key in enumerate(kit)]
    found = sorted(find_hits(play("drums", played, len(kit), artist)))
    # A snare's wires hiss in the hi-hat's band, and may be heard as one too.
    found = [hit for hit in found if hit.pitch != drum_keys.CLOSED_HI_HAT or hit.start > 1.5]
    assert [hit.pitch for hit in found] == kit
    assert [hit.start for hit in found] == pytest.approx([hit.start for hit in played], abs=0.012)


def test_drums_struck_together_are_both_heard_and_softer_ones_are_softer():
    kit = (drum_keys.KICK, drum_keys.CLOSED_HI_HAT)
    played = [Note(time, 3, key, force) for time, force in ((0.5, 120), (1.5, 60)) for key in kit]
    found = rows(gather(find_hits(play("drums", played)), 3.0))
    assert [hit.pitch for hit in found] == [*kit, *kit]
    assert found[2].velocity / found[0].velocity == pytest.approx(0.5**0.5, abs=0.05)


def test_a_held_tone_has_one_attack():
    clock = np.arange(2 * RATE) / RATE
    tone = np.sin(2 * np.pi * 55 * clock) * np.minimum(2 - clock, 1) * (clock > 0.5)
    assert find_attacks(tone.astype(np.float32)) == pytest.approx([0.5], abs=0.012)


def test_a_bass_line_keeps_its_repeated_notes():
    line = [28, 28, 33, 40, 40, 45]
    played = [Note(step / 2, step / 2 + 0.45, pitch) for step, pitch in enumerate(line)]
    found = pitched_notes(play("bass", played), BASS)
    assert [note.pitch for note in found] == line
    assert [note.start for note in found] == pytest.approx(np.arange(6) / 2, abs=0.03)


def test_a_tune_over_a_chord_is_the_lead():
    tune = [Note(0.5 + step / 2, 0.95 + step / 2, 77 + 2 * step, 127) for step in range(4)]
    sound = play("harmony", [*tune, *(Note(0.1, 2.8, pitch) for pitch in (60, 64, 67))])
    assert [note.pitch for note in pitched_notes(sound, LEAD)] == [77, 79, 81, 83]
    assert {note.pitch for note in pitched_notes(sound, HARMONY)} == {60, 64, 67}


def test_a_recording_near_a_quarter_tone_sharp_keeps_its_intervals():
    clock = np.arange(RATE // 2) / RATE
    fade = np.minimum(1, 50 * np.minimum(clock, clock[::-1]))
    sung = [69.42, 71.53, 73.42, 74.53, 76.42]
    waves = [fade * np.sin(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * clock) for pitch in sung]
    found = pitched_notes(0.1 * np.concatenate(waves).astype(np.float32), LEAD)
    assert [note.pitch for note in found] == [69, 71, 73, 74, 76]


def test_a_song_is_transcribed_and_its_midi_file_holds_the_same_notes(tmp_path):
    parts = compose("Q1", 3000, 6.0)
    sound = render(parts, 3000)
    found = transcribe(sound["bass"] + sound["harmony"] + sound["drums"], sound["drums"])
    truth = rows(parts["bass"]) + rows(parts["harmony"])
    sides = []
    for notes in (truth, [note for note in rows(found) if not note.is_drum]):
        sides += [np.array([note[:2] for note in notes])]
        sides += [mir_eval.util.midi_to_hz(np.array([note.pitch for note in notes]))]
    assert mir_eval.transcription.precision_recall_f1_overlap(*sides, offset_ratio=None)[2] > 0.75
    write_midi(tmp_path / "song.mid", found)
    again = read_midi(tmp_path / "song.mid")
    assert (rows(again), again.duration) == (rows(found), 6.0)


@pytest.mark.parametrize("leak", [0, 1e-4])
def test_silence_and_a_separators_leak_have_no_notes(leak):
    drums, rest = leak * np.random.default_rng(0).normal(size=(2, RATE)).astype(np.float32)
    notes = transcribe(drums + rest, drums)
    assert (notes.start.size, notes.duration) == (0, 1.0)
