from fnmatch import fnmatch

import numpy as np
import pytest
from scipy.signal import lfilter, resample_poly

from merflow.audio.pitch import track
from merflow.audio.signal import RATE
from merflow.features.voice import GLOSSARY, extract

CLOCK = np.arange(2 * RATE) / RATE
FINE = 16


def describe(sound):
    signal = np.asarray(sound, dtype=np.float32)
    return {
        name.split("voice_")[1]: value for name, value in extract(signal, track(signal)).items()
    }


def tone(amplitudes, hz=200.0):
    waves = [size * np.sin(2 * np.pi * hz * n * CLOCK) for n, size in enumerate(amplitudes, 1)]
    return 0.1 * np.sum(waves, axis=0)


def vowel(periods, amplitudes=1.0, formants=(600, 1400, 2600, 3600, 4600), width=150):
    """Glottal pulses through a vocal tract, made at a high rate so that they fall off the grid."""
    rate = FINE * RATE
    places = np.rint(np.cumsum(periods) * rate).astype(int)
    sound = np.zeros(places[-1] + 1)
    sound[places] = amplitudes
    sound = lfilter([1, -1], np.poly([np.exp(-2 * np.pi * 100 / rate)] * 2), sound)
    for hz in formants:
        pole = np.exp((2j * hz - width) * np.pi / rate)
        sound = lfilter([1], np.poly([pole, pole.conjugate()]).real, sound)
    sound = resample_poly(sound, 1, FINE)
    return 0.1 * sound / sound.std()


@pytest.mark.parametrize("hz", [113.0, 207.3, 441.7, 790.0])
def test_a_steady_voice_has_no_jitter_shimmer_or_noise(hz):
    found = describe(tone([1, 0.5, 0.3, 0.2], hz))
    assert found["jitter.mean"] < 0.0005
    assert found["shimmer.mean"] < 0.05
    assert found["harmonics_to_noise.mean"] > 35


@pytest.mark.parametrize("spread", [0.004, 0.012])
def test_jitter_is_that_of_the_pulses(spread):
    periods = np.random.default_rng(0).normal(1, spread, 240) / 120
    found = describe(vowel(periods))
    local = np.abs(np.diff(periods)).mean() / periods.mean()
    rap = np.abs(np.diff(periods, 2)).mean() / 3 / periods.mean()
    assert found["jitter.mean"] == pytest.approx(local, rel=0.15)
    assert found["jitter_rap.mean"] == pytest.approx(rap, rel=0.15)


def test_shimmer_is_that_of_the_pulses():
    levels = np.random.default_rng(0).normal(0, 0.8, 240)
    found = describe(vowel(np.full(240, 1 / 120), 10 ** (levels / 20)))
    assert found["shimmer.mean"] == pytest.approx(np.abs(np.diff(levels)).mean(), rel=0.15)
    assert found["jitter.mean"] < 0.001


def test_vibrato_is_not_taken_for_perturbation():
    periods = 2 ** (0.5 / 12 * np.sin(2 * np.pi * 6 * np.arange(400) / 200)) / 200
    assert describe(vowel(periods))["jitter_rap.mean"] < 0.001


def test_breath_sets_the_noise_ratio_and_lowers_the_cepstral_peak():
    clean = tone(1 / np.arange(1, 26))
    noise = np.random.default_rng(0).normal(0, clean.std(), clean.size)
    found = {ratio: describe(clean + noise * 10 ** (-ratio / 20)) for ratio in (10, 25)}
    for ratio, features in found.items():
        assert features["harmonics_to_noise.mean"] == pytest.approx(ratio, abs=1.5)
    peaks = [features["cepstral_peak_prominence.mean"] for features in found.values()]
    assert peaks[0] < peaks[1] - 3


def test_a_sawtooth_has_the_balance_of_its_series():
    numbers = np.arange(1, 23)
    found = describe(tone(1 / numbers, 220))
    power = 1 / numbers**2
    expected = {
        "h1_h2": 6.02,
        "h2_h4": 6.02,
        "harmonic_slope": -6.02,
        "harmonic_richness": 10 * np.log10(power[1:10].sum()),
        "alpha_ratio": 10 * np.log10(power[4:].sum() / power[:4].sum()),
        "hammarberg_index": 20.0,
    }
    assert {name: found[f"{name}.mean"] for name in expected} == pytest.approx(expected, abs=0.4)


def test_a_creak_has_subharmonics():
    plain = tone([1, 0.5], 300)
    assert describe(plain)["subharmonics.mean"] < -35
    creak = describe(plain + tone([0.1, 0, 0.05], 150))
    assert creak["subharmonics.mean"] == pytest.approx(-20, abs=1)


@pytest.mark.parametrize("formants", [(730, 1150, 2450), (330, 2200, 2950)])
def test_formants_are_those_of_the_vowel(formants):
    found = describe(vowel(np.full(220, 1 / 110), formants=(*formants, 3700, 4700), width=90))
    measured = [found[f"formant_{number}_frequency.mean"] for number in (1, 2, 3)]
    assert measured == pytest.approx(formants, rel=0.06)


def test_phrases_and_pauses_are_timed():
    phrase = tone([1])[:RATE]
    found = describe(np.concatenate([phrase, np.zeros(RATE // 2), phrase, np.zeros(3 * RATE // 2)]))
    assert found["share"] == pytest.approx(0.5, abs=0.02)
    assert (found["stretch_rate"], found["pause_rate"]) == (0.5, 0.25)
    assert found["stretch_length.mean"] == pytest.approx(1, abs=0.04)
    assert found["pause_length.mean"] == pytest.approx(0.5, abs=0.04)
    assert found["level.mean"] == pytest.approx(-23, abs=0.3)


@pytest.mark.parametrize("leak", [0, 1e-4])
def test_an_instrumental_has_counts_of_zero_and_no_quality(leak):
    found = describe(leak * np.random.default_rng(0).normal(size=RATE))
    assert list(found) == list(describe(tone([1])))
    defined = {name: value for name, value in found.items() if value is not None}
    counts = [f"stretches_each_second.{name}" for name in ("mean", "sd", "max", "min")]
    assert defined == dict.fromkeys(["share", "stretch_rate", "pause_rate", *counts], 0)


def test_noise_gives_finite_numbers_that_the_glossary_explains():
    noise = np.random.default_rng(0).normal(0, 0.2, RATE).astype(np.float32)
    for name, value in extract(noise, track(noise)).items():
        assert value is None or (type(value) is float and np.isfinite(value))
        assert any(fnmatch(f"{name}.", f"{term.name}.*") for term in GLOSSARY)
