import sys

import numpy as np
import pytest
import soundfile
import soxr

from merflow.audio.signal import RATE
from merflow.errors import InputError
from merflow.features.essentia_set import extract
from plain_sounds import band, noise, partials, silence

pytest.importorskip("essentia")


def test_a_band_at_120_bpm_in_concert_pitch():
    features = extract(band(8))
    assert features["rhythm.bpm"] == pytest.approx(120, abs=2)
    assert features["harmony.tuning_frequency"] == pytest.approx(440, abs=3)


def test_every_number_of_music_extractor_is_kept_but_for_matrices_and_beat_times(tmp_path):
    from essentia.standard import MusicExtractor

    path = str(tmp_path / "band.wav")
    soundfile.write(path, soxr.resample(band(), RATE, 44_100), 44_100, "FLOAT")
    moments = {f"{space}Stats": ["mean", "stdev"] for space in ("lowlevel", "rhythm", "tonal")}
    pool, _ = MusicExtractor(**moments)(path)
    expected = {}
    for name in pool.descriptorNames():
        space, _, rest = name.replace(".stdev", ".sd").partition(".")
        value = pool[name]
        if space == "metadata" or rest == "beats_position" or isinstance(value, str):
            continue
        if np.ndim(value) == 0:
            expected[rest] = value
        elif np.ndim(value) == 1:
            expected |= {f"{rest}.{index}": float(cell) for index, cell in enumerate(value)}
    ours = {name.partition(".")[2]: value or 0 for name, value in extract(band()).items()}
    assert len(ours) == 1024
    assert ours == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_silent_passages_give_the_same_features_twice_and_print_nothing(capfd):
    signal = np.concatenate([silence(1), band(2), silence(1)])
    assert extract(signal) == extract(signal)
    assert capfd.readouterr() == ("", "")


def test_loudness_follows_the_level_and_spectra_are_levelled():
    soft, loud = (extract(partials({1000: peak}, 4)) for peak in (0.1, 0.4))
    # ITU-R BS.1770: a full-scale sine of 1 kHz in one channel is -3.01 LUFS.
    assert soft["dynamics.loudness_ebu128.integrated"] == pytest.approx(-23.01, abs=0.1)
    assert loud["dynamics.loudness_ebu128.integrated"] == pytest.approx(-10.97, abs=0.1)
    energy = "dynamics.spectral_energy.mean"
    assert loud[energy] == pytest.approx(soft[energy], rel=0.01)


def test_a_tempo_that_is_not_there_is_null_and_not_0_bpm():
    features = extract(partials({220: 0.5}, 4))
    assert features["rhythm.bpm_histogram_second_peak_bpm"] is None
    assert features["timbre.zerocrossingrate.mean"] == pytest.approx(440 / 44_100, rel=0.05)


def test_a_clip_under_three_seconds_has_only_nulls():
    assert set(extract(noise(2.9)).values()) == {None}


def test_without_essentia_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "essentia", None)
    with pytest.raises(InputError, match=r"merflow\[essentia\]"):
        extract(band())
