import tracemalloc
from fnmatch import fnmatch
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from merflow.audio.signal import RATE
from merflow.features import percussion, standard
from merflow.features.standard.extractor import extract
from plain_sounds import band, noise, partials, silence

MODULES = [import_module(f"{standard.__name__}.{m.name}") for m in iter_modules(standard.__path__)]
TERMS = [term for module in MODULES for term in getattr(module, "GLOSSARY", [])]
ODD_SIGNALS = {
    "silence": silence(3),
    "one second": band(1),
    "a constant": np.ones(RATE, np.float32),
    "one sample of sound": np.r_[silence(1), 1, silence(1)].astype(np.float32),
    "the highest frequency": np.tile(np.float32((1, -1)), RATE),
    "above full scale": 20 * band(2),
    "barely there": noise(2, sd=2.0**-15),
    "a long pause": np.concatenate([band(1), silence(12), band(1)]),
}


@pytest.fixture(scope="module")
def reference():
    return extract(band())


def assert_well_formed(features, names):
    assert list(features) == list(names)
    assert all(v is None or (type(v) is float and np.isfinite(v)) for v in features.values())


@pytest.mark.parametrize("extractor", [extract, percussion.extract])
@pytest.mark.parametrize("name", ODD_SIGNALS)
def test_odd_signals_give_the_same_names_and_no_nan(extractor, name):
    assert_well_formed(extractor(ODD_SIGNALS[name]), extractor(band(1)))


@given(st.integers(0, 3 * RATE), st.integers(0, 3 * RATE), st.floats(-6, 1))
def test_any_length_and_level_gives_the_same_names_and_no_nan(reference, length, pause, gain):
    signal = noise(length / RATE, sd=10**gain)
    signal[:pause] = 0
    assert_well_formed(extract(signal), reference)


def test_silence_has_only_levels_and_counts_of_zero():
    defined = {name: value for name, value in extract(silence(3)).items() if value is not None}
    assert set(defined.values()) == {0}
    assert {name.split(".")[1] for name in defined} == {
        "rms",
        "loudness",
        "event_density",
        "accent_density",
        "chord_change_rate",
        "sections",
    }


def test_pauses_do_not_change_the_spectral_shape():
    tone = partials({3000: 0.5}, 1) * np.hanning(RATE).astype(np.float32)
    features = extract(np.concatenate([tone, silence(3)]))
    assert features["timbre.centroid.mean"] == pytest.approx(3000, rel=0.02)


def test_the_same_signal_gives_the_same_values(reference):
    assert extract(band()) == reference


def test_a_trip_through_48_khz_and_16_bits_changes_little(reference):
    stored = np.round(soxr.resample(band(), RATE, 48_000) * 2**14) / 2**14
    features = extract(soxr.resample(stored, 48_000, RATE))
    for name in (
        "rhythm.tempo",
        "harmony.key.clarity",
        "dynamics.loudness.mean",
        "timbre.flux.mean",
    ):
        assert features[name] == pytest.approx(reference[name], rel=0.02)


def test_gain_leaves_harmony_and_rhythm_alone(reference):
    quieter = extract(band() / 8)
    for name, value in reference.items():
        if name.startswith(("harmony.", "rhythm.")) and value is not None:
            assert quieter[name] == pytest.approx(value, rel=0.01, abs=0.01), name


@pytest.mark.parametrize(
    ("extractor", "terms"), [(extract, TERMS), (percussion.extract, percussion.GLOSSARY)]
)
def test_the_glossary_and_the_features_cover_each_other(extractor, terms):
    names = extractor(silence(1))
    covered = [[n for n in names if fnmatch(n + ".", term.name + ".*")] for term in terms]
    assert all(covered)
    assert sorted(name for group in covered for name in group) == sorted(names)


def test_every_signal_item_of_the_thesis_has_a_feature():
    for section, items in {2: 2, 3: 9, 4: 12, 5: 8, 6: 22, 7: 1, 9: 4}.items():
        for item in range(1, items + 1):
            patterns = [f"3.2.{section} ({item}{part})*" for part in ("", "a")]
            assert any(fnmatch(term.item, p) for term in TERMS for p in patterns), patterns[0]


def test_a_five_minute_song_fits_in_a_gigabyte(reference):
    signal = np.tile(band(10), 30)
    tracemalloc.start()
    features = extract(signal)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e9
    assert_well_formed(features, reference)
    assert features["rhythm.event_density"] == pytest.approx(2.2, abs=0.25)
