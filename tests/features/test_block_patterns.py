from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.features.blocks import patterns
from merflow.features.blocks.cents import FRAME_RATE, NOTES, CentSpectrum, band_means, cent_spectrum
from merflow.features.blocks.extractor import extract
from plain_sounds import band, beats, clock, noise, partials, silence


def pattern(features, name):
    """One pattern's values by the rest of their names."""
    parts = ((key.split(".", 2), value) for key, value in features.items())
    return {place: value for (_, own, place), value in parts if own == f"{name}_pattern"}


def made_up(levels):
    return CentSpectrum(levels.astype(np.float32), np.ones(len(levels), bool))


def test_the_patterns_have_the_published_sizes():
    assert Counter(name.split(".")[1] for name in extract(band())) == {
        "spectral_pattern": 980,
        "delta_spectral_pattern": 1372,
        "variance_delta_spectral_pattern": 1344,
        "fluctuation_pattern": 3626,
        "correlation_pattern": 1326,
        "spectral_contrast_pattern": 800,
    }


@pytest.mark.parametrize("seconds", [8, 16])
@pytest.mark.parametrize("bpm", [50, 72, 90, 120, 133, 175, 220])
def test_the_fluctuation_pattern_peaks_at_the_tempo_of_a_click_track(bpm, seconds):
    by_rate = Counter()
    for place, value in pattern(extract(beats(bpm, seconds)), "fluctuation").items():
        by_rate[int(place.split(".")[1].removesuffix("bpm"))] += value
    assert abs(np.log2(max(by_rate, key=by_rate.get) / bpm)) < 1 / 9


def test_a_swing_of_level_shows_in_its_own_band_at_about_its_amplitude():
    levels = np.zeros((700, len(NOTES)))
    levels[:, 40] = 6 * np.sin(2 * np.pi * 75 / 60 * np.arange(700) / FRAME_RATE)
    swings = patterns.fluctuation(made_up(levels))
    assert patterns.TEMPI[swings[40].argmax()] == 75
    assert swings[40].max() == pytest.approx(6, rel=0.2)
    assert not np.delete(swings, 40, axis=0).any()


@pytest.mark.parametrize("note", [45, 69, 100])
def test_the_spectral_pattern_peaks_at_the_note_that_sounds(note):
    levels = pattern(extract(partials({440 * 2 ** ((note - 69) / 12): 0.3})), "spectral")
    assert max(levels, key=levels.get).startswith(f"{note}.")


def test_sorted_patterns_are_percentiles_and_variances_of_sorted_blocks():
    levels = np.random.default_rng(0).normal(0, 10, (103, len(NOTES)))
    blocks = [np.sort(levels[i : i + 10].T) for i in range(0, 94, 5)]
    expected = np.percentile(blocks, 90, axis=0)
    assert patterns.spectral(made_up(levels)) == pytest.approx(expected, abs=1e-4)
    rises = [
        np.sort((levels[i + 3 : i + 17] - levels[i : i + 14]).clip(0).T) for i in range(0, 87, 5)
    ]
    delta, variance = patterns.delta_spectral(made_up(levels))
    assert delta == pytest.approx(np.percentile(rises, 90, axis=0), abs=1e-4)
    assert variance == pytest.approx(np.var(rises, axis=0)[2:], abs=1e-3)


def test_bands_that_swell_together_correlate_and_bands_that_alternate_oppose():
    # Long enough for most blocks to be clear of the click with which all the tones start.
    swell = np.sin(2 * np.pi * 2 * clock(16))
    signal = sum(
        partials({hz: 0.1}, 16) * 10 ** (sign * swell / 2)
        for hz, sign in ((440, 1), (1760, 1), (3520, -1))
    )
    r = pattern(extract(signal.astype(np.float32)), "correlation")
    low, middle, high = ((note - NOTES.start) * 52 // 97 for note in (69, 93, 105))
    assert r[f"{low}.{middle}"] > 0.9
    assert r[f"{low}.{high}"] < -0.9


def test_a_band_is_left_out_of_the_blocks_in_which_it_is_steady():
    levels = np.tile(np.random.default_rng(0).normal(size=(1024, 1)), len(NOTES))
    levels[:700, :50] = 0
    assert patterns.correlation(made_up(levels))[0] == pytest.approx(1)
    levels[:, :50] = 0
    assert np.isnan(patterns.correlation(made_up(levels))[0])


def test_a_tone_has_more_contrast_than_noise_in_its_own_band_only():
    hiss = noise(4, sd=0.003)
    plain = pattern(extract(hiss), "spectral_contrast")
    toned = pattern(extract(hiss + partials({1760: 0.3}, 4)), "spectral_contrast")
    assert toned["13.20"] > plain["13.20"] + 30
    assert toned["18.20"] == pytest.approx(plain["18.20"], abs=0.1)


def test_gain_changes_nothing():
    assert extract(band() * 8) == pytest.approx(extract(band() / 8), abs=0.01)


def test_a_long_silence_does_not_count_as_a_lack_of_contrast():
    alone, padded = (
        patterns.contrast(cent_spectrum(np.concatenate([noise(20), silence(seconds)])))
        for seconds in (0, 20)
    )
    assert padded[:, 30].mean() == pytest.approx(alone[:, 30].mean(), rel=0.05)


def test_rates_too_slow_for_a_short_clip_are_null():
    swings = pattern(extract(noise(1)), "fluctuation")
    assert swings["69.75bpm"] is None
    assert swings["69.150bpm"] > 0


@given(st.lists(st.floats(0.01, 20), min_size=1, max_size=9))
def test_the_mean_of_a_ramp_over_a_band_is_the_band_s_middle(widths):
    edges = np.cumsum([1, *widths])
    middles = (edges[1:] + edges[:-1]) / 2
    assert np.arange(200) @ band_means(edges, 200) == pytest.approx(middles, rel=1e-5)
