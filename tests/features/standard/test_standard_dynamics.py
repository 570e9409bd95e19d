import librosa
import numpy as np
from pytest import approx
from scipy.signal import hilbert

from merflow.features.standard import dynamics, loudness
from merflow.features.standard.analysis import analyse
from plain_sounds import band, clock, noise, partials, silence


def measure(signal):
    analysis = analyse(signal.astype(np.float32))
    specific = loudness.specific_loudness(analysis)
    return dynamics.features(analysis) | loudness.features(analysis, specific)


def tone(hz, spl):
    return partials({hz: 10 ** ((spl - loudness.FULL_SCALE_SPL) / 20)}, 6)


def test_rms_and_low_energy_equal_librosas():
    features, rms = measure(band()), librosa.feature.rms(y=band())
    assert features["dynamics.rms.mean"] == approx(rms.mean(), rel=1e-4)
    assert features["dynamics.low_energy"] == approx(np.mean(rms < rms.mean()))


def test_the_levels_of_a_sine():
    features = measure(partials({440: 0.1}, 4))
    assert features["dynamics.level.max"] == approx(-23.01, abs=0.02)
    assert features["dynamics.slow_level.max"] == approx(-23.01, abs=0.02)
    assert features["dynamics.crest"] == approx(3.01, abs=0.05)
    assert features["dynamics.instant_level.mean"] == approx(-20, abs=0.02)
    assert features["dynamics.instant_frequency.mean"] == approx(440, abs=0.5)
    assert features["dynamics.instant_phase.sd"] == approx(np.pi / np.sqrt(3), rel=0.01)


def test_instant_level_equals_scipys():
    expected = 20 * np.log10(np.abs(hilbert(band())))
    assert measure(band())["dynamics.instant_level.sd"] == approx(expected.std(), rel=0.05)


def test_level_range_of_two_levels():
    features = measure(np.concatenate([partials({440: 0.5}), partials({440: 0.05})]))
    assert features["dynamics.level_range"] == approx(20, abs=0.1)


def test_a_sone_is_1_khz_at_40_db_and_doubles_every_10_db():
    sones = [measure(tone(1000, spl))["dynamics.loudness.mean"] for spl in (40, 50, 80)]
    assert sones == approx((1, 2, 16), rel=0.03)


def test_the_ear_is_duller_to_bass_and_keener_to_noise():
    middle = measure(tone(1000, 60))
    wide = measure(noise(6, sd=tone(1000, 60).std()))
    assert measure(tone(60, 60))["dynamics.loudness.mean"] < middle["dynamics.loudness.mean"] / 2
    assert wide["dynamics.loudness.mean"] > 1.5 * middle["dynamics.loudness.mean"]
    assert wide["dynamics.timbral_width.mean"] > 0.9 > middle["dynamics.timbral_width.mean"]


def test_higher_tones_are_sharper_and_smaller():
    low, middle, high = (measure(tone(hz, 60)) for hz in (250, 1000, 6000))
    assert middle["harmony.sharpness.mean"] == approx(1, abs=0.1)
    assert low["harmony.sharpness.mean"] < 0.6 and high["harmony.sharpness.mean"] > 2
    for name in ("dynamics.volume_by_sharpness.mean", "dynamics.volume_by_centroid.mean"):
        assert low[name] > middle[name] > high[name]


def test_balance_is_where_the_envelope_peaks():
    features = measure(partials({440: 0.5}, 8) * np.interp(clock(8), (0, 2, 8), (0, 1, 0)))
    assert features["dynamics.balance.maximum"] == approx(0.25, abs=0.01)
    assert features["dynamics.balance.centroid"] == approx((0 + 0.25 + 1) / 3, abs=0.01)


def test_staccato_has_a_high_silence_ratio():
    name = "expressivity.average_silence_ratio.mean"
    staccato = np.tile(np.concatenate([partials({440: 0.5}, 0.3), silence(0.7)]), 6)
    assert measure(staccato)[name] == approx(0.65, abs=0.03)
    assert measure(partials({440: 0.5}, 6))[name] < 0.01
