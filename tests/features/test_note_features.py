import math
from fnmatch import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.audio.note_rows import Note, gather
from merflow.features import general_midi, midi, score
from merflow.features.melodic import layers, sequence, shape
from merflow.features.score_views import skyline
from merflow.features.standard import chords, harmony, keys, tempo

PIANO, VIOLIN, FLUTE = 0, 40, 73
BAND = gather(
    [
        *(Note(0, 4, pitch, program=PIANO) for pitch in (48, 52, 55)),
        Note(2, 3, 72, program=VIOLIN),
        Note(3, 6, 74, program=VIOLIN),
        Note(3, 4, 84, program=FLUTE),
        Note(8, 8.5, 36, is_drum=True),
        Note(8, 8.5, 42, is_drum=True),
        Note(9, 9.5, 42, is_drum=True),
    ],
    10.0,
)


def check(features, prefix, expected, **tolerance):
    found = {name: features[f"{prefix}.{name}"] for name in expected}
    assert found == pytest.approx(expected, **tolerance)


def cadence(third, transposition=0, beat=0.5):
    """I, IV, V, I twice over, a chord a beat and four beats to each."""
    triads = [(48, 60 + third, 67), (53, 65 + third, 72), (55, 71, 74), (48, 60 + third, 67)]
    played = [
        Note(step * beat, (step + 1) * beat, pitch + transposition)
        for step in range(32)
        for pitch in triads[step // 4 % 4]
    ]
    return gather(played, 32 * beat)


def test_every_program_and_key_has_one_name_and_one_class():
    assert len(general_midi.PROGRAM_GROUPS) == len(general_midi.DRUM_GROUPS) == 128
    assert len(set(general_midi.PROGRAM_NAMES.values())) == 128
    assert len(set(general_midi.DRUM_NAMES.values())) == 47
    groups = dict(
        zip(general_midi.PROGRAM_NAMES.values(), general_midi.PROGRAM_GROUPS, strict=True)
    )
    expected = {
        "marimba": "idiophones",
        "sitar": "chordophones",
        "timpani": "membranophones",
        "bagpipe": "aerophones",
        "distortion_guitar": "electrophones",
        "gunshot": "miscellaneous",
    }
    assert {name: groups[name] for name in expected} == expected


def test_instruments_are_counted_alone_by_class_and_in_all():
    expected = {
        "program.acoustic_grand_piano.notes": 3,
        "program.acoustic_grand_piano.duration_share": 1.2,
        "program.violin.present": 1,
        "program.violin.duration_share": 0.4,
        "program.tuba.present": 0,
        "program.tuba.notes": 0,
        "drum.closed_hi_hat.notes": 2,
        "drum.bass_drum_1.duration_share": 0.05,
        "group.chordophones.instruments": 2,
        "group.chordophones.notes": 5,
        "group.chordophones.duration_share": 1.6,
        "group.aerophones.notes": 1,
        "group.membranophones.notes": 1,
        "group.idiophones.notes_per_second": 0.2,
        "total.melodic.instruments": 3,
        "total.melodic.notes": 6,
        "total.percussion.instruments": 2,
        "total.percussion.duration_share": 0.15,
    }
    check(midi.extract(BAND), "timbre", expected)


def test_a_chord_and_a_drum_kit_are_each_one_layer():
    expected = {
        "layers.max": 3,
        "layers.mean": 1.0,
        "layer_share.none": 0.3,
        "layer_share.one": 0.5,
        "layer_share.two": 0.1,
        "longest_layer.none": 2,
        "layer_transitions.all": 0.8,
        "layer_transitions.three_or_more_to_one": 0.1,
    }
    check(midi.extract(BAND), "texture.instruments", expected, abs=0.01)


def test_note_lengths_are_each_instruments_own():
    expected = {
        "program.violin.note_duration.mean": 2,
        "program.violin.duration_transitions.longer.ratio": 1,
        "program.flute.note_duration.max": 1,
        "program.tuba.note_duration.mean": None,
        "total.melodic.note_duration.mean": 17 / 6,
    }
    check(midi.extract(BAND), "rhythm", expected)


def test_the_skyline_passes_over_accompaniment_under_a_held_note():
    tune = [Note(0.01, 1, 76), Note(1, 2.5, 74), Note(2, 3, 72)]
    broken_chord = [Note(step / 2, step / 2 + 0.4, 48 + 7 * (step % 2)) for step in range(6)]
    line = skyline(gather(tune + broken_chord, 3.0))
    assert line.pitch.tolist() == [76, 74, 72]
    assert line.end.tolist() == [1, 2, 3]


@pytest.mark.parametrize(("third", "transposition"), [(4, 0), (4, 3), (3, 0), (3, -3)])
def test_a_cadence_has_its_key_mode_and_chords(third, transposition):
    expected = {
        "key.tonic": transposition % 12,
        "key.major": float(third == 4),
        "chord_minor_share": 0 if third == 4 else 0.75,
        "cadence.authentic": 1 / 3,
        "melody_degree.5": 0.5,
    }
    check(score.extract(cadence(third, transposition)), "harmony", expected, abs=0.02)


def test_a_cluster_is_less_consonant_than_a_triad():
    triad, cluster = (
        score.extract(gather([Note(0, 2, pitch) for pitch in chord], 2.0))
        for chord in ((60, 64, 67), (60, 61, 62))
    )
    assert triad["harmony.consonance.mean"] > 0 > cluster["harmony.consonance.mean"]


@pytest.mark.parametrize("bpm", [90, 132])
def test_steady_chords_have_their_tempo_density_and_texture(bpm):
    features = score.extract(cadence(4, beat=60 / bpm))
    expected = {"tempo": bpm, "event_rate": bpm / 60, "note_density": bpm / 20, "even_intervals": 1}
    check(features, "rhythm", expected, rel=0.02)
    check(features, "texture", {"layers.mean": 3, "event_notes.mean": 3, "event_span.max": 19})


def test_a_crescendo_has_its_slope_and_drums_have_no_part_in_it():
    played = [Note(second, second + 1, 60, 40 + 10 * second) for second in range(5)]
    features = score.extract(gather([*played, Note(0, 1, 81, 127, is_drum=True)], 5.0))
    check(features, "dynamics", {"velocity_trend": 10, "velocity.mean": 60, "velocity.max": 80})
    assert features["melody.note_number.max"] == 60


def test_no_notes_give_counts_of_zero_and_nothing_else():
    silence = gather([], 5.0)
    features = midi.extract(silence) | score.extract(silence)
    assert features["timbre.total.melodic.notes"] == features["rhythm.note_density"] == 0
    for name in ("rhythm.tempo", "harmony.key.major", "melody.range", "texture.pitch_entropy"):
        assert features[name] is None


ANY_NOTE = st.builds(
    lambda start, length, *rest: Note(start / 1000, (start + length) / 1000, *rest),
    st.integers(0, 3000),
    st.integers(1, 2000),
    st.integers(0, 127),
    st.integers(1, 127),
    st.integers(0, 127),
    st.booleans(),
)


@pytest.mark.parametrize("module", [midi, score])
@given(played=st.lists(ANY_NOTE, max_size=8))
def test_any_notes_give_the_same_names_and_finite_values(module, played):
    features = module.extract(gather(played, max((note.end for note in played), default=0)))
    assert list(features) == list(module.extract(BAND))
    for value in features.values():
        assert value is None or (type(value) is float and math.isfinite(value))


def test_names_are_distinct_and_explained():
    assert not midi.extract(BAND).keys() & score.extract(BAND).keys()
    shared = (score, sequence, shape, layers, harmony, keys, chords, tempo)
    for module, sources in ((midi, [midi]), (score, shared)):
        patterns = [f"{term.name}.*" for source in sources for term in source.GLOSSARY]
        for name in module.extract(BAND):
            assert any(fnmatch(f"{name}.", pattern) for pattern in patterns), name
