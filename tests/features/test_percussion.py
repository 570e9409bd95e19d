import tracemalloc

import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from merflow.audio.signal import RATE
from merflow.features.patterns import pattern_lengths
from merflow.features.percussion import extract
from merflow.features.statistics import STATISTICS
from plain_sounds import band, beats, noise, partials, silence

FRAMING = {"n_fft": 1024, "hop_length": 128}
RECIPES = {
    "dynamics.amplitude": np.abs,
    "dynamics.intensity": lambda y: librosa.feature.rms(y=y, frame_length=1024, hop_length=128),
    "timbre.centroid": lambda y: librosa.feature.spectral_centroid(y=y, **FRAMING),
    "timbre.bandwidth": lambda y: librosa.feature.spectral_bandwidth(y=y, **FRAMING),
    "timbre.contrast": lambda y: librosa.feature.spectral_contrast(y=y, **FRAMING),
    "timbre.contrast.6": lambda y: librosa.feature.spectral_contrast(y=y, **FRAMING)[6],
    "timbre.flatness": lambda y: librosa.feature.spectral_flatness(y=y, **FRAMING),
    "timbre.rolloff": lambda y: librosa.feature.spectral_rolloff(y=y, **FRAMING),
    "timbre.entropy": lambda y: stats.entropy(np.abs(librosa.stft(y, **FRAMING)) ** 2, base=2),
}


def diagonal_runs(alike, shortest):
    """Run lengths from the whole matrix, by splitting each diagonal's text."""
    texts = (alike.diagonal(lag).tobytes() for lag in range(shortest, len(alike)))
    return sorted(len(run) for text in texts for run in text.split(b"\0") if len(run) >= shortest)


@pytest.fixture(scope="module")
def played():
    return band(), extract(band())


@pytest.mark.parametrize("name", RECIPES)
def test_six_statistics_equal_the_librosa_recipe(played, name):
    signal, features = played
    values = np.ravel(RECIPES[name](signal)).astype(float)
    measures = (np.mean, np.std, stats.skew, stats.kurtosis, np.max, np.min)
    ours = [features[f"{name}.{statistic}"] for statistic in STATISTICS]
    assert ours == pytest.approx([measure(values) for measure in measures], rel=2e-3)


def test_patterns_equal_those_of_the_whole_matrix_of_librosas_mfccs(played):
    signal, features = played
    scores = stats.zscore(librosa.feature.mfcc(y=signal, n_mfcc=13, n_mels=40, **FRAMING).T)
    scores /= np.linalg.norm(scores, axis=1, keepdims=True)
    runs = diagonal_runs(scores @ scores.T > 0.5, 8)
    assert features["form.patterns"] == pytest.approx(len(runs), abs=2)
    assert features["form.repetition_rate"] == pytest.approx(len(runs) / 4, abs=0.5)
    assert features["form.pattern_duration.max"] == pytest.approx(max(runs) * 128 / RATE)


@given(st.integers(0, 400), st.integers(1, 9), st.integers(0, 99))
def test_blocks_find_the_runs_of_the_whole_matrix(frames, shortest, seed):
    vectors = np.random.default_rng(seed).choice((-1.0, 1.0), (frames, 1), p=(0.2, 0.8))
    lengths = pattern_lengths(vectors, threshold=0.5, shortest=shortest, span=400)
    assert list(lengths) == diagonal_runs(vectors @ vectors.T > 0.5, shortest)


def test_a_long_recording_is_matched_in_parts():
    lengths = pattern_lengths(np.ones((300, 1)), threshold=0.5, shortest=1, span=100)
    assert list(lengths) == sorted(3 * list(range(1, 100)))


def test_a_passage_played_twice_is_the_longest_pattern():
    passage = noise(128 * 200 / RATE)
    features = extract(np.concatenate([passage, noise(128 * 100 / RATE, seed=1), passage]))
    assert features["form.pattern_duration.max"] == pytest.approx(len(passage) / RATE, rel=0.05)


def test_drum_extent_is_the_share_of_audible_frames():
    signal = np.concatenate([noise(1, sd=0.03), noise(3, sd=0.02)])
    assert extract(signal)["dynamics.drum_extent"] == pytest.approx(0.25, abs=0.01)


def test_a_song_without_drums_has_counts_of_zero_and_no_shape(played):
    features = extract(silence(3))
    assert list(features) == list(played[1])
    assert features["dynamics.drum_extent"] == features["form.patterns"] == 0
    assert features["form.pattern_duration.mean"] is None
    assert all(value is None for name, value in features.items() if name.startswith("timbre."))


def test_pauses_do_not_pull_the_centroid_to_zero():
    tone = partials({3000: 0.5}, 1) * np.hanning(RATE).astype(np.float32)
    features = extract(np.concatenate([tone, silence(3)]))
    assert features["timbre.centroid.mean"] == pytest.approx(3000, rel=0.01)


def test_a_five_minute_song_needs_no_full_matrix():
    signal = np.tile(beats(120, 10) + noise(10, sd=0.001), 30)
    tracemalloc.start()
    features = extract(signal)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e9
    assert features["form.patterns"] > 0
