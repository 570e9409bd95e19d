"""What the block-level, emobase and Essentia extractors all promise."""

import math
from fnmatch import fnmatchcase
from importlib import import_module

import numpy as np
import pytest

from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from plain_sounds import band, hits, noise, partials, silence

HARD = {
    "no samples": silence(0),
    "one frame": noise(0.045),
    "one second": noise(1),
    "a constant": silence(3) + 0.3,
    "only bass": partials({40: 0.5}, 3),
    "one hit": hits([2], 3),
    "far above full scale": band(3) * 8,
}


@pytest.fixture(scope="module", params=["blocks.extractor", "emobase.extractor", "essentia_set"])
def module(request):
    if request.param == "essentia_set":
        pytest.importorskip("essentia")
    return import_module(f"merflow.features.{request.param}")


@pytest.fixture(scope="module")
def of_silence(module):
    return module.extract(silence(3))


def test_silence_has_only_nulls(of_silence):
    assert set(of_silence.values()) == {None}


@pytest.mark.parametrize("case", HARD)
def test_any_signal_gives_the_same_names_and_finite_floats(module, of_silence, case):
    features = module.extract(HARD[case])
    assert list(features) == list(of_silence)
    assert all(v is None or (type(v) is float and math.isfinite(v)) for v in features.values())


def test_the_glossary_and_the_names_cover_each_other(module, of_silence):
    covers = [
        [fnmatchcase(f"{name}.", f"{term.name}.*") for term in module.GLOSSARY]
        for name in of_silence
    ]
    assert np.any(covers, axis=0).all()
    assert np.any(covers, axis=1).all()


def test_ten_seconds_of_real_music_leave_nothing_undefined(module, data):
    signal = decode(min((data / "4qaed" / "Q1").iterdir())).signal[: 10 * RATE]
    undefined = [name for name, value in module.extract(signal).items() if value is None]
    assert [name for name in undefined if "second_peak" not in name] == []
