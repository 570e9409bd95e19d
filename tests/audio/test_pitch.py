import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.audio.pitch import track
from merflow.audio.pitch_track import FRAME_RATE, Pitch, to_midi
from merflow.audio.segmentation import segment
from merflow.audio.signal import RATE
from plain_sounds import silence
from sung_tones import detached, held, join, legato, sing, slide, wobble

# Frames whose window lies wholly inside the signal.
INNER = slice(4, -4)


def noise(seconds, slope=0.0):
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(seconds * RATE))
    samples = np.fft.irfft(spectrum / (np.arange(spectrum.size) + 50) ** slope)
    return (0.1 * samples / samples.std()).astype(np.float32)


def contour_pitches(pitch):
    return sorted(round(float(np.median(to_midi(contour.hz)))) for contour in pitch.contours())


def notes_of(signal):
    pitch = track(signal)
    return segment(pitch.melody, pitch.salience)


@given(st.floats(40, 92), st.sampled_from([1, 3, 8]))
def test_a_steady_tone_is_one_contour_within_three_cents(midi, harmonics):
    pitch = track(sing(held(midi, 0.5), harmonics=harmonics))
    assert to_midi(pitch.melody[INNER]) == pytest.approx(midi, abs=0.03)
    assert set(pitch.layers()[INNER]) == {1}


def test_a_glide_is_followed_without_lag():
    curve = slide(55, 79, 2)
    pitch = track(sing(curve))
    truth = curve[np.rint(pitch.times * RATE).astype(int)]
    assert to_midi(pitch.melody[INNER]) == pytest.approx(truth[INNER], abs=0.03)


def test_salience_is_the_weighted_sum_of_the_harmonics():
    pitch = track(sing(held(69, 1), 0.2, harmonics=3), equal_loudness=False)
    assert pitch.salience[INNER] == pytest.approx(0.2 * (1 + 0.8 / 2 + 0.64 / 3), rel=0.02)


@pytest.mark.parametrize("midi", [45, 52, 60])
def test_a_missing_fundamental_is_heard(midi):
    curve = held(midi, 1)
    pitch = track(sing(curve) - sing(curve, harmonics=1))
    assert to_midi(pitch.melody[INNER]) == pytest.approx(midi, abs=0.05)


@pytest.mark.parametrize("chord", [(60, 67), (60, 64, 67), (57, 60, 64), (62, 66, 69, 72)])
def test_a_chord_gives_its_notes_and_no_others(chord):
    assert contour_pitches(track(sum(sing(held(note, 1)) for note in chord))) == list(chord)


def test_a_long_window_reaches_the_bass():
    signal = sing(held(28, 2)) + sing(held(66, 2))
    pitch = track(signal, lowest_hz=35, highest_hz=250, window=4096, equal_loudness=False)
    assert to_midi(pitch.melody[10:-10]) == pytest.approx(28, abs=0.1)


def test_the_melody_is_found_over_a_chord_and_a_bass_and_rests_with_it():
    tune = join(sing(72 + wobble(6, 0.4, 1)), silence(1), sing(74 + wobble(6, 0.4, 1)))
    chord = sum(sing(held(note, 3), 0.04) for note in (55, 59, 64))
    pitch = track(tune + chord + sing(held(40, 3)) + noise(3) / 10)
    first, gap, second = np.array_split(pitch.melody, 3)
    assert to_midi(first[INNER]) == pytest.approx(72, abs=0.5)
    assert to_midi(second[INNER]) == pytest.approx(74, abs=0.5)
    assert not gap[INNER].any()


def test_the_soft_notes_of_a_solo_are_kept():
    notes = notes_of(detached([60, 62, 64, 65], levels=[0.3, 0.03, 0.3, 0.3]))
    assert notes.midi == pytest.approx([60, 62, 64, 65], abs=0.05)


@pytest.mark.parametrize(
    "signal",
    [
        silence(1),
        silence(0),
        noise(10),
        noise(10, slope=0.5),
        legato([60, 64, 67]) / 300,
        silence(1) + 0.5,
    ],
    ids=["silence", "nothing", "white noise", "pink noise", "residue at -70 dB", "offset"],
)
def test_what_has_no_audible_pitch_has_no_melody(signal):
    pitch = track(signal)
    assert not pitch.melody.any()
    assert not pitch.layers().any()


def test_level_does_not_change_the_melody():
    signal = legato([60, 64, 67]) + noise(1)[: legato([60, 64, 67]).size] / 10
    assert track(signal * 16).melody == pytest.approx(track(signal / 8).melody, rel=1e-4)


def test_a_dense_clip_is_stored_whole_in_under_150_kb():
    pitch = track(sum(sing(held(note, 30)) for note in (58, 62, 65, 69, 72)))
    stored = io.BytesIO()
    np.savez(stored, **vars(pitch))
    assert stored.tell() < 150_000
    stored.seek(0)
    assert np.median(Pitch(**np.load(stored)).layers()) == 5


@pytest.mark.parametrize("tune", [(60, 61, 62, 63), (60, 67, 55, 72), (69, 68, 69, 68, 69)])
@pytest.mark.parametrize("seconds", [0.15, 0.4])
@pytest.mark.parametrize("offset", [0, 0.5])
def test_legato_notes_are_cut_where_they_change(tune, seconds, offset):
    pitches = np.add(tune, offset)
    notes = notes_of(legato(pitches, seconds))
    assert notes.midi == pytest.approx(pitches, abs=0.1)
    assert notes.start / FRAME_RATE == pytest.approx(seconds * np.arange(len(tune)), abs=0.025)


@pytest.mark.parametrize("gap", [0.04, 0.2])
def test_repeated_notes_are_cut_at_their_gaps(gap):
    assert notes_of(detached([64] * 4, gap=gap)).midi == pytest.approx([64] * 4, abs=0.05)


@pytest.mark.parametrize(
    "signal",
    [
        sing(69 + wobble(5, 1, 2)),
        sing(held(69, 2), 0.1 + wobble(5, 0.05, 2)),
        sing(join(slide(62, 69, 0.4), held(69, 0.6))),
        sing(join(held(69, 0.8), slide(69, 64, 0.2))),
    ],
    ids=["wide vibrato", "deep tremolo", "scoop", "fall"],
)
def test_an_ornament_stays_inside_its_note(signal):
    assert notes_of(signal).midi == pytest.approx([69], abs=0.1)


@given(st.lists(st.tuples(st.sampled_from([0, 100, 107, 440]), st.integers(1, 30)), max_size=12))
def test_notes_are_ordered_and_lie_in_voiced_frames(pieces):
    hz = np.array([value for value, frames in pieces for _ in range(frames)], np.float32)
    notes = segment(hz, np.ones_like(hz))
    assert (notes.start[1:] >= notes.stop[:-1]).all()
    assert all(b > a and hz[a:b].all() for a, b in zip(notes.start, notes.stop, strict=True))
