"""Melodic features of synthesised music with a known answer, through the pitch tracker."""

from fnmatch import fnmatch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from merflow.audio.pitch import track
from merflow.audio.signal import RATE
from merflow.features.melodic import content, delivery, layers, modulation, sequence, shape, slides
from merflow.features.melodic.extractor import extract
from plain_sounds import silence
from sung_tones import detached, held, join, legato, sing, slide, wobble

MODULES = (content, delivery, layers, modulation, sequence, shape, slides)


def measure(signal, prefix=""):
    """The features that start with `prefix`, named without it."""
    features = extract(track(signal)).items()
    return {name.removeprefix(prefix): value for name, value in features if name.startswith(prefix)}


def chord(notes, seconds):
    return sum(sing(held(note, seconds)) for note in notes)


@pytest.mark.parametrize("rate", [5, 6, 8])
@pytest.mark.parametrize("cents", [20, 50, 100])
def test_vibrato_rate_and_extent(rate, cents):
    found = measure(sing(69 + wobble(rate, cents / 100, 2)), "expressivity.")
    assert found["vibrato_rate.mean"] == approx(rate, abs=0.05)
    assert found["vibrato_extent.mean"] == approx(cents, rel=0.06)
    assert found["vibrato_base_frequency.mean"] == approx(440, rel=0.005)
    assert found["vibrato_coverage"] == approx(1, abs=0.1)
    assert found["glissando_presence"] == 0


def test_vibrato_is_measured_under_an_accompaniment():
    found = measure(sing(72 + wobble(6, 0.5, 2)) + chord((48, 55, 64), 2) / 2, "expressivity.")
    assert found["vibrato_rate.mean"] == approx(6, abs=0.1)
    assert found["vibrato_extent.mean"] == approx(50, rel=0.2)


@pytest.mark.parametrize(("rate", "depth"), [(6, 0), (6, 0.05), (3, 0.3), (11, 0.3)])
def test_a_wobble_too_small_slow_or_fast_is_neither_vibrato_nor_tremolo(rate, depth):
    signal = sing(69 + wobble(rate, depth, 2), 0.1 + wobble(rate, depth / 20, 2))
    found = measure(signal, "expressivity.")
    assert found["vibrato_presence"] == found["tremolo_presence"] == found["vibrato_coverage"] == 0
    assert found["vibrato_rate.mean"] is None


def test_vibrato_coverage_counts_only_the_time_that_wobbles():
    late = 72 + join(held(0, 1), wobble(6, 0.5, 1))
    found = measure(join(sing(held(50, 2)), sing(late)), "expressivity.vibrato_")
    assert found["notes"] == 0.5
    assert found["per_second"] == approx(0.25, abs=0.01)
    assert found["duration.mean"] == approx(1, abs=0.1)
    assert found["coverage"] == approx(0.25, abs=0.03)
    assert found["high_coverage"] == approx(0.5, abs=0.05)


@pytest.mark.parametrize(("rate", "decibels"), [(5, 1), (6.5, 3), (8, 2)])
def test_tremolo_rate_and_extent(rate, decibels):
    level = 0.1 * 10 ** (wobble(rate, decibels, 2) / 20)
    found = measure(sing(held(57, 2), level), "expressivity.")
    assert found["tremolo_rate.mean"] == approx(rate, abs=0.1)
    assert found["tremolo_extent.mean"] == approx(decibels, rel=0.08)
    assert found["tremolo_base_frequency.mean"] == approx(220, rel=0.005)
    assert found["tremolo_coverage"] == approx(1, abs=0.1)
    assert found["tremolo_high_coverage"] is None
    assert found["vibrato_presence"] == 0


@pytest.mark.parametrize(("semitones", "seconds"), [(2, 0.15), (5, 0.25), (-4, 0.2), (12, 0.6)])
def test_glissando_into_a_note(semitones, seconds):
    scoop = sing(join(slide(67 - semitones, 67, seconds), held(67, 0.8)))
    found = measure(join(detached([60]), scoop), "expressivity.")
    assert found["glissando_ratio"] == 0.5
    assert found["glissando_direction.up"] == (semitones > 0)
    assert found["glissando_extent.mean"] == approx(100 * abs(semitones), rel=0.1)
    assert found["glissando_duration.mean"] == approx(seconds, abs=0.04)
    assert found["glissando_slope.mean"] == approx(100 * abs(semitones) / seconds, rel=0.2)
    assert found["glissando_coverage"] == approx(seconds / (1.1 + seconds), abs=0.04)
    assert found["portamento_presence"] == 0


def test_portamento_joins_two_notes():
    curve = join(held(67, 0.5), slide(67, 62, 0.25), held(62, 0.5), held(64, 0.5))
    found = measure(sing(curve), "expressivity.portamento_")
    assert found["ratio"] == 0.5
    assert found["direction.down"] == 1
    assert found["extent.mean"] == approx(500, abs=15)
    assert found["duration.mean"] == approx(0.25, abs=0.04)


def test_clean_steps_are_legato_without_slides():
    found = measure(legato([60, 61, 63, 66, 70, 65, 72, 60, 59]), "expressivity.")
    assert found["articulation.legato.ratio"] == 1
    assert found["articulation.legato.longest"] == 8
    assert found["glissando_presence"] == found["portamento_presence"] == 0


@pytest.mark.parametrize(
    ("seconds", "gap", "kind"), [(0.2, 0.2, "staccato"), (0.7, 0.5, "other"), (0.4, 0.08, "other")]
)
def test_detached_notes(seconds, gap, kind):
    found = measure(detached([60, 62, 64, 65], seconds, gap), f"expressivity.articulation.{kind}.")
    assert found["ratio"] == found["time"] == 1
    assert found["longest"] == 3
    assert found["note_duration.mean"] == approx(seconds, abs=0.05)


@pytest.mark.parametrize("mistuning", [0, 0.4, -0.4])
def test_pitch_statistics_registers_and_transitions(mistuning):
    tune = detached(np.add([48, 60, 60, 72, 67], mistuning), [0.9, 0.3, 0.3, 0.3, 0.3])
    found = measure(tune, "melody.")
    assert [found[f"note_number.{name}"] for name in ("mean", "min", "max")] == [61.4, 48, 72]
    assert found["register.soprano.notes"] == 0.8
    assert found["register.soprano.time"] == approx(1.2 / 2.1, abs=0.03)
    assert found["register.bass.notes"] == 0.6
    assert found["note_smoothness.mean"] == 29 / 4
    moves = [found[f"pitch_transitions.{kind}.ratio"] for kind in ("higher", "lower", "equal")]
    assert moves == [0.5, 0.25, 0.25]
    assert found["pitch_transitions.higher.per_second"] == approx(2 / 2.85, rel=0.01)


def test_note_durations():
    found = measure(detached([60, 62, 64, 65, 67], [0.2, 0.6, 0.6, 1.0, 0.6]), "rhythm.")
    assert found["note_duration.mean"] == approx(0.6, abs=0.05)
    lengths = [found[f"note_lengths.{kind}.ratio"] for kind in ("short", "medium", "long")]
    assert lengths == [0.2, 0.6, 0.2]
    moves = [found[f"duration_transitions.{kind}.ratio"] for kind in ("longer", "shorter", "equal")]
    assert moves == [0.5, 0.25, 0.25]
    assert found["melody_note_rate"] == approx(5 / 3.75, rel=0.01)
    assert found["melody_pace"] == approx(5 / 3, rel=0.08)


def test_note_intensities_and_their_runs():
    found = measure(detached(69, levels=[0.05, 0.1, 0.15, 0.1, 0.1]), "dynamics.")
    assert found["note_intensity.max"] == approx(3 * found["note_intensity.min"], rel=0.01)
    levels = [found[f"note_intensities.{kind}.ratio"] for kind in ("low", "medium", "high")]
    assert levels == [0.2, 0.6, 0.2]
    moves = [found[f"intensity_transitions.{kind}.ratio"] for kind in ("higher", "lower", "equal")]
    assert moves == [0.5, 0.25, 0.25]
    assert found["crescendo_sequences.per_note"] == 0.2
    assert found["crescendo_sequences.notes.mean"] == 3
    assert found["crescendo_sequences.seconds.mean"] == approx(1.2, abs=0.05)
    assert found["decrescendo_sequences.notes.mean"] == 2


def test_notes_that_swell_and_fade():
    ramps = [(0.05, 0.15), (0.05, 0.15), (0.15, 0.05), (0.1, 0.1)]
    notes = [join(sing(held(64, 0.8), slide(*ramp, 0.8)), silence(0.2)) for ramp in ramps]
    found = measure(join(*notes), "dynamics.")
    assert found["crescendo_notes.per_note"] == 0.5
    assert found["decrescendo_notes.per_second"] == approx(0.25, abs=0.01)
    assert found["note_swell.max"] == approx(20 * np.log10(0.125 / 0.075), abs=0.4)


def test_the_melody_frames():
    found = measure(join(sing(held(69, 1)), silence(3)))
    assert found["melody.voiced"] == approx(0.25, abs=0.01)
    assert found["melody.f0.mean"] == approx(440, abs=0.5)
    assert found["texture.melody_prominence"] == approx(1, abs=0.01)
    louder = measure(join(sing(held(69, 1), 0.3), silence(3)))
    assert louder["melody.salience.mean"] == approx(3 * found["melody.salience.mean"], rel=0.01)


def test_steadiness_and_intonation():
    wobbling = measure(sing(69 + wobble(5, 0.5, 2)), "expressivity.")
    assert wobbling["pitch_spread.mean"] == approx(50 / np.sqrt(2), rel=0.1)
    assert wobbling["pitch_speed.mean"] == approx(4 * 50 * 5, rel=0.1)
    sagging = measure(sing(slide(69, 68.6, 1)), "expressivity.")
    assert sagging["pitch_drift.mean"] == approx(-10, abs=1)
    assert measure(detached([60.3, 62.3, 64.3]))["expressivity.intonation.mean"] < 1
    off = measure(detached([60.15, 61.85, 64.15, 64.85]))
    assert off["expressivity.intonation.mean"] == approx(15, abs=1)


def test_intervals_and_phrases():
    tune = join(legato([60, 62, 67, 64]), silence(0.6), legato([72, 71, 69]))
    found = measure(tune, "melody.")
    sizes = [found[f"interval_size.{size}"] for size in (1, 2, 3, 5, 8)]
    assert sizes == [0.2, 0.4, 0.2, 0.2, 0]
    assert found["motion.leaps"] == 0.4
    assert found["motion.rising_leaps"] == 0.5
    assert found["motion.rising_steps"] == found["motion.turns"] == 1 / 3
    assert found["signed_interval.mean"] == 0.2
    assert found["range"] == approx(71.7 - 60.6)
    assert found["phrase_rate"] == approx(2 / 2.7, rel=0.01)
    assert found["phrase_notes.mean"] == 3.5
    assert found["phrase_seconds.mean"] == approx(1.05, abs=0.04)
    assert found["phrase_rest.mean"] == approx(0.6, abs=0.05)
    assert (found["phrase_rise.max"], found["phrase_rise.min"]) == (4, -3)
    assert (found["phrase_range.max"], found["phrase_arch.max"]) == (7, 2.5)
    assert found["phrase_ending.mean"] == -2.5


def test_layers_that_enter_one_by_one():
    signal = join(silence(1), chord([60], 2), chord([60, 64], 1), chord([60, 64, 67], 1))
    found = measure(signal, "texture.")
    classes = ("none", "one", "two", "three_or_more")
    assert [found[f"layer_share.{name}"] for name in classes] == approx(
        [0.2, 0.4, 0.2, 0.2], abs=0.02
    )
    assert found["layers.mean"] == approx(1.4, abs=0.05)
    assert found["longest_layer.one"] == approx(2, abs=0.05)
    for move in ("none_to_one", "one_to_two", "two_to_three_or_more"):
        assert found[f"layer_transitions.{move}"] == approx(0.2, abs=0.01)
    assert found["layer_transitions.two_to_one"] == 0
    assert found["contour_duration.max"] == approx(4, abs=0.05)
    assert found["contour_rate"] == approx(0.6, abs=0.01)


def test_layer_transitions_tell_every_pair_apart():
    found = layers.layer_features(np.array([0, 3, 4, 1, 1, 0, 3, 2]), frame_rate=4)
    moves = {name.split(".")[-1]: rate for name, rate in found.items() if "_to_" in name and rate}
    assert moves == {
        "none_to_three_or_more": 1,
        "three_or_more_to_one": 0.5,
        "three_or_more_to_two": 0.5,
        "one_to_none": 0.5,
    }
    assert found["texture.layer_transitions.all"] == 3


@pytest.mark.parametrize(("other", "fifths"), [(79, 1), (74, 2), (73, 5)])
def test_pitch_histograms(other, fifths):
    found = measure(detached([72, 72, 72, other]))
    assert found["melody.pitch_content.up0"] == 72
    assert found["melody.pitch_content.fa0"] == approx(0.75, abs=0.03)
    assert found["melody.pitch_content.ipo1"] == fifths
    voiced = found["melody.salience.mean"] * found["melody.voiced"]
    assert found["melody.pitch_content.sum"] == approx(voiced, rel=0.01)


@pytest.mark.parametrize(("third", "mode", "sign"), [(4, "major", 1), (3, "minor", -1)])
def test_major_and_minor(third, mode, sign):
    triad = measure(chord([62, 62 + third, 69], 1), "harmony.")
    assert triad[f"contour_triad.{mode}"] == 1
    assert triad["contour_triad.suspended"] == triad["contour_interval.1"] == 0
    assert triad["contour_interval.5"] > 0.95
    assert triad["contour_key.entropy"] == approx(np.log2(3), abs=0.05)
    assert sign * triad["contour_key.mode"] > 0
    tune = measure(legato(np.add(62, [0, 2, third, 5, 7, third, 7, 0])))
    assert sign * tune["harmony.melody_key.mode"] > 0
    assert tune["harmony.melody_key.clarity"] > 0.8
    assert tune["melody.degree.3" if sign > 0 else "melody.degree.b3"] == approx(0.25, abs=0.02)


def test_silence_has_zero_counts_and_nothing_else():
    found = {name: value for name, value in measure(silence(1)).items() if value is not None}
    assert found.pop("texture.layer_share.none") == 1
    assert found.pop("texture.longest_layer.none") == approx(1, abs=0.012)
    assert set(found.values()) == {0}
    assert "expressivity.vibrato_per_second" in found
    assert not [name for name in found if name.endswith((".ratio", "_rate.mean", "_coverage"))]


@given(st.integers(0, 1000), st.floats(0, 2))
def test_any_sound_gives_the_same_names_and_finite_floats(seed, seconds):
    rng = np.random.default_rng(seed)
    steps = rng.normal(0, rng.choice([0.001, 0.02]), round(seconds * RATE))
    signal = sing(60 + np.cumsum(steps)) + rng.normal(0, 0.02, steps.size).astype(np.float32)
    found = measure(signal)
    assert list(found) == list(measure(silence(1)))
    assert all(
        value is None or (type(value) is float and np.isfinite(value)) for value in found.values()
    )


def test_the_glossary_and_the_features_cover_each_other():
    terms = [term.name for module in MODULES for term in module.GLOSSARY]
    matches = np.array(
        [
            [fnmatch(name, term) or fnmatch(name, f"{term}.*") for term in terms]
            for name in measure(silence(1))
        ]
    )
    assert (matches.sum(axis=1) == 1).all()
    assert matches.any(axis=0).all()
