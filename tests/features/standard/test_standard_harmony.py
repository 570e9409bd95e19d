from dataclasses import replace

import librosa
import numpy as np
import pytest
from pytest import approx

from merflow.features.standard import chords, harmony, keys
from merflow.features.standard.analysis import analyse
from merflow.features.standard.chroma import NAMES, chromagram
from plain_sounds import beats, chord, noise, progression

C, F, G = (48, 60, 64, 67), (41, 60, 65, 69), (43, 59, 62, 67)
C_MINOR, F_MINOR, A_MINOR = (48, 60, 63, 67), (41, 60, 65, 68), (45, 60, 64, 69)
MAJOR_CADENCE, MINOR_CADENCE = (C, F, G, C), (C_MINOR, F_MINOR, G, C_MINOR)


def measure(signal):
    analysis = analyse(signal)
    chroma = chromagram(analysis)
    key = keys.find_key(chroma)
    return {
        **harmony.features(chroma),
        **keys.features(chroma, key),
        **chords.features(chroma, key, analysis.seconds),
    }


def test_a_notes_overtones_count_for_the_note():
    features = measure(chord([57], 2))
    assert features["harmony.chroma.a.mean"] > 0.85
    assert sum(features[f"harmony.chroma.{name}.mean"] for name in NAMES) == approx(1)


@pytest.mark.parametrize("cents", [-40, 0, 25])
def test_tuning_is_measured_and_corrected(cents):
    features = measure(progression(MAJOR_CADENCE, transpose=cents / 100))
    assert features["harmony.tuning"] == approx(cents, abs=4)
    assert (features["harmony.key.tonic"], features["harmony.key.major"]) == (0, 1)


def test_noise_keeps_to_no_tuning():
    assert measure(noise(4))["harmony.tuning_strength"] < 0.05
    assert measure(chord(C))["harmony.tuning_strength"] > 0.8


@pytest.mark.parametrize("tonic", range(12))
@pytest.mark.parametrize(("cadence", "sign"), [(MAJOR_CADENCE, 1), (MINOR_CADENCE, -1)])
def test_key_and_mode_of_a_cadence_over_drums(cadence, sign, tonic):
    features = measure(progression(cadence, transpose=tonic) + beats(120, 4))
    mode = "major" if sign > 0 else "minor"
    assert features["harmony.key.tonic"] == tonic
    assert features[f"harmony.key_strength.{NAMES[tonic]}_{mode}"] > 0.8
    for name in ("key.mode", "key.mode_parallel", "key.mode_relative", "mode.mean"):
        assert sign * features[f"harmony.{name}"] > 0
    assert sign * features["harmony.triad_mode.mean"] > 0
    assert sign * (features["harmony.degree.3"] - features["harmony.degree.b3"]) > 0.05
    assert features[f"harmony.chord_degree.{mode}_1"] == approx(0.5, abs=0.06)
    assert features["harmony.bass_degree.1"] > 0.3


def test_a_natural_minor_is_not_taken_for_its_relative_major():
    features = measure(progression([A_MINOR, F, G, A_MINOR]))
    assert (features["harmony.key.tonic"], features["harmony.key.major"]) == (9, 0)


def test_the_summed_mode_has_the_sign_of_the_mode():
    major, minor = (measure(progression(cadence)) for cadence in (MAJOR_CADENCE, MINOR_CADENCE))
    assert major["harmony.key.mode_sum"] > 0 > minor["harmony.key.mode_sum"]
    assert major["harmony.diatonic.mean"] > 0.95 > minor["harmony.diatonic.mean"]


@pytest.mark.parametrize(("quality", "notes"), chords.QUALITIES.items())
def test_each_kind_of_chord_is_recognised(quality, notes):
    found = chords.find_chords(chromagram(analyse(chord([50, *np.add(notes, 62)], 2))))
    assert [(root, list(chords.QUALITIES)[q]) for root, q in zip(*found[:2], strict=True)] == [
        (2, quality)
    ]


def test_the_changes_of_a_progression():
    features = measure(progression([C, F, G, A_MINOR, F, G, C, C]))
    expected = {
        "chord_change_rate": 6 / 8,
        "chord_minor_share": 1 / 8,
        "chord_quality.major": 7 / 8,
        "chord_motion.fourth_up": 2 / 6,
        "chord_motion.step_up": 3 / 6,
        "chord_motion.third_down": 1 / 6,
        "chord_transition.major_to_minor": 1 / 6,
        "cadence.authentic": 1 / 6,
        "cadence.deceptive": 1 / 6,
        "cadence.half": 2 / 6,
        "cadence.plagal": 0,
    }
    assert {name: features[f"harmony.{name}"] for name in expected} == approx(expected, abs=0.02)


def test_one_chord_has_no_changes_to_classify():
    features = measure(chord(C, 3))
    assert features["harmony.chord_change_rate"] == features["harmony.chord_entropy"] == 0
    assert features["harmony.cadence.authentic"] is None


def test_interval_content_and_consonance():
    classes = np.tile(np.isin(np.arange(12), (0, 4, 7)) / 3, (20, 1))
    triad = harmony.features(replace(chromagram(analyse(chord(C))), classes=classes))
    for interval in ("minor_third", "major_third", "fourth"):
        assert triad[f"harmony.interval.{interval}"] == approx(1 / 3)
    assert triad["harmony.chroma_entropy.mean"] == approx(np.log2(3))
    assert triad["harmony.consonance.mean"] == approx((0.594 + 0.386 + 1.240) / 3)
    assert measure(chord(C))["harmony.consonance.mean"] > 0
    assert measure(chord([72, 73, 74], 2))["harmony.consonance.mean"] < -0.5


def test_a_passage_shows_the_intervals_of_notes_in_turn():
    features = measure(progression([[72], [78]] * 4, 0.5))
    assert features["harmony.passage_interval.tritone"] > 0.9


def test_register_and_sustain_of_two_held_notes():
    features = measure(chord([60, 70], 3, overtones=1))
    assert features["harmony.register.mean"] == approx(65, abs=0.5)
    assert features["harmony.register_spread.mean"] == approx(5, abs=0.3)
    assert features["harmony.sustained.mean"] > 0.9
    assert measure(noise())["harmony.sustained.mean"] < 0.5


def test_the_tonal_centroid_equals_librosas():
    classes = np.random.default_rng(0).random((20, 12))
    assert harmony.tonal_centroid(classes) == approx(librosa.feature.tonnetz(chroma=classes.T).T)


def test_harmonic_change_grows_with_the_distance_between_chords():
    same, near, far = (
        measure(progression([C, other]))["harmony.harmonic_change.max"]
        for other in (C, A_MINOR, np.add(C, 6))
    )
    assert 3 * same < near < far
