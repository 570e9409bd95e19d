import tracemalloc

import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import median_filter

from audio_files import tone
from merflow.audio import spectral
from merflow.audio.masks import medians
from merflow.audio.masks.stft import istft, stft
from merflow.audio.pitch import track
from merflow.audio.signal import RATE
from merflow.demo.compose import compose
from merflow.demo.synthesis import render


def separate(mix):
    return spectral.separate(mix, track(mix))


def decibels(signal, reference):
    return 10 * np.log10(np.sum(signal**2) / np.sum(reference**2))


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype(np.float32)


@pytest.fixture(scope="module")
def parts():
    return render(compose("Q1", 7, 10), artist=7)


@pytest.fixture(scope="module")
def mix(parts):
    return sum(parts.values())


@given(st.integers(1, 5000), st.sampled_from([256, 1024]))
def test_the_transform_inverts(length, size):
    assert np.allclose(istft(stft(noise(length), size), length), noise(length), atol=1e-5)


def test_the_transform_is_librosas():
    assert np.allclose(stft(noise(4096), 512), librosa.stft(noise(4096), n_fft=512).T, atol=1e-3)


@given(st.integers(12, 40), st.sampled_from([12, 128, 141]), st.integers(0, 10))
def test_running_medians_are_scipys(frames, bins, reach):
    grid, width = noise(frames, bins).round(1), 2 * reach + 1
    in_time, in_frequency = (median_filter(grid, width, mode="mirror", axes=a) for a in (0, 1))
    assert np.array_equal(medians.along_time(grid, width), in_time)
    assert np.array_equal(medians.along_frequency(grid, width), in_frequency)


@pytest.mark.parametrize("count", [1, 3, 9])
def test_medians_of_chosen_frames_are_numpys(count):
    grid, chosen = noise(20, 37).round(1), np.random.default_rng(1).integers(0, 20, (20, count))
    assert np.array_equal(medians.of_frames(grid, chosen), np.median(grid[chosen], axis=1))


def test_both_stems_are_found_at_their_level(parts, mix):
    for name, stem in vars(separate(mix)).items():
        assert decibels(stem - parts[name], parts[name]) < -5
        best_gain = stem @ parts[name] / (stem @ stem)
        assert 2**-0.5 < best_gain < 2**0.5


def test_drums_are_nearer_the_truth_than_those_of_hpss(parts, mix):
    error = separate(mix).drums - parts["drums"]
    assert decibels(error, librosa.effects.percussive(mix) - parts["drums"]) < -1


def test_the_vocals_follow_the_melody_that_is_given(parts, mix):
    misled = spectral.separate(mix, track(parts["vocals"][::-1].copy())).vocals
    guided = spectral.separate(mix, track(parts["vocals"])).vocals
    assert decibels(guided - parts["vocals"], misled - parts["vocals"]) < -2


@pytest.mark.parametrize("absent", ["vocals", "drums"])
def test_an_absent_part_gives_a_quiet_stem(parts, mix, absent):
    rest = mix - parts[absent]
    assert decibels(getattr(separate(rest), absent), rest) < -12


@pytest.mark.parametrize("gain", [2**-8, 16])
def test_stems_scale_with_the_mix(mix, gain):
    pitch = track(mix)
    plain, scaled = spectral.separate(mix, pitch), spectral.separate(gain * mix, pitch)
    assert (scaled.vocals / gain - plain.vocals).std() < 1e-3 * plain.vocals.std()
    assert (scaled.drums / gain - plain.drums).std() < 1e-3 * plain.drums.std()


def test_silence_gives_silence():
    stems = separate(np.zeros(RATE, np.float32))
    assert not stems.vocals.any()
    assert not stems.drums.any()


@pytest.mark.parametrize(
    "signal",
    [tone(1, RATE), noise(RATE + 1), np.eye(1, 3 * RATE, 5, "f")[0], np.ones(RATE, "f")],
    ids=["tone", "noise", "click", "offset"],
)
def test_odd_signals_give_stems_no_louder_than_themselves(signal):
    for stem in vars(separate(signal)).values():
        assert (stem.shape, stem.dtype) == (signal.shape, np.float32)
        assert np.sum(stem**2) <= np.sum(signal**2)


def test_passages_join_without_a_seam(mix, monkeypatch):
    monkeypatch.setattr(spectral, "_LONGEST_PASSAGE", 4 * RATE)
    monkeypatch.setattr(spectral, "apply_mask", lambda mask, passage, *_: passage.copy())
    assert np.allclose(separate(mix).vocals, mix, atol=1e-6)


def test_a_long_song_is_separated_as_well_in_bounded_memory():
    parts = render(compose("Q2", 3, 90), artist=3)
    mix = sum(parts.values())
    pitch = track(mix)
    tracemalloc.start()
    stems = spectral.separate(mix, pitch)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6
    end = slice(-20 * RATE, None)
    for name, alone in vars(separate(mix[end])).items():
        truth = parts[name][end]
        assert decibels(getattr(stems, name)[end] - truth, alone - truth) < 0.5
