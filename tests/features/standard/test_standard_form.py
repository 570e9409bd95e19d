import numpy as np
from pytest import approx
from scipy.spatial.distance import jensenshannon

from merflow.features.standard import form
from merflow.features.standard.extractor import extract
from plain_sounds import beats, chord, noise


def verse(seconds):
    return 0.3 * chord([57, 60, 64], seconds)


def chorus(seconds):
    return chord([53, 65, 69, 72], seconds) + beats(130, seconds) + noise(seconds, sd=0.01)


def test_verse_chorus_verse():
    features = extract(np.concatenate([verse(6), chorus(12), verse(6)]))
    assert (features["form.sections.count"], features["form.sections.parts"]) == (3, 2)
    assert features["form.section_duration.max"] == approx(12, abs=0.7)
    assert features["form.sections.returning"] == approx(0.5, abs=0.04)
    assert features["form.sections.opening"] == 0
    assert features["form.similarity.timbre.min"] < 0.05


def test_an_opening_that_does_not_return():
    features = extract(np.concatenate([verse(5), chorus(15)]))
    assert features["form.sections.opening"] == approx(0.25, abs=0.03)
    assert features["form.sections.main_part"] == approx(0.75, abs=0.03)


def test_steady_music_is_one_section_that_resembles_itself():
    features = extract(verse(12))
    assert features["form.sections.count"] == 1
    assert features["form.novelty.max"] < 0.05
    assert features["form.similarity.chroma.mean"] > 0.98
    assert features["form.recurrence.mean"] > 0.9
    assert features["form.change.chroma_4s.max"] < 0.01


def test_chords_with_no_note_in_common_are_a_bit_apart():
    signal = np.concatenate([chord([60, 64, 67], 6), chord([61, 66, 70], 6)])
    features = extract(signal)
    assert features["form.change.chroma_4s.max"] > 0.85
    assert features["form.change.timbre_4s.max"] < 0.05


def test_structural_change_equals_scipys_divergence():
    basis = np.random.default_rng(0).random((10, 5))
    expected = [
        jensenshannon(basis[i - 2 : i].sum(axis=0), basis[i : i + 2].sum(axis=0), base=2) ** 2
        for i in range(2, 9)
    ]
    assert form.structural_change(basis, 2) == approx(expected)


def test_novelty_is_one_between_two_unlike_passages():
    curve = form.novelty(np.repeat([[0.0], [10.0]], 20, axis=0))
    assert np.nanargmax(curve) == 20
    assert (curve[20], curve[10]) == approx((1, 0))
