import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, stats
from scipy import signal as filters

from merflow.audio.signal import RATE
from merflow.features.emobase.contours import contours
from merflow.features.emobase.extractor import extract
from merflow.features.emobase.functionals import delta, functionals, smooth
from plain_sounds import band, chord, clock, noise, partials, silence


def test_the_groups_have_the_sizes_of_the_published_tables():
    names = list(extract(band()))
    groups = {
        "melody.f0": 76,
        "timbre.lsp": 304,
        "timbre.mfcc": 456,
        ("dynamics", "timbre.zero_crossings"): 114,
        "melody.voicing": 38,
    }
    assert {start: sum(name.startswith(start) for name in names) for start in groups} == groups
    assert len(names) == 988


def test_a_sine_has_its_power_and_two_crossings_a_cycle():
    features = extract(partials({440: 0.5}))
    assert features["dynamics.intensity.mean"] == pytest.approx(0.125, rel=0.01)
    assert features["dynamics.loudness.mean"] == pytest.approx(125_000**0.3, rel=0.01)
    assert features["timbre.zero_crossings.mean"] == pytest.approx(880 / RATE, rel=0.01)


@pytest.mark.parametrize(("note", "hz"), [(45, 110), (57, 220), (69, 440)])
def test_a_harmonic_tone_has_its_pitch(note, hz):
    features = extract(chord([note]))
    assert features["melody.f0.quartile_2"] == pytest.approx(hz, rel=0.01)
    assert features["melody.voicing.min"] > 0.7


def test_noise_has_no_pitch():
    features = extract(noise())
    assert features["melody.voicing.max"] < 0.3
    assert {value for name, value in features.items() if "f0" in name} == {None}


def test_the_envelope_holds_the_pitch_through_a_rest():
    features = extract(np.concatenate([silence(0.5), chord([57]), silence(1), chord([57])]))
    assert features["melody.f0.min"] == 0
    assert features["melody.f0_envelope.min"] == pytest.approx(220, rel=0.03)


def test_a_crescendo_has_its_slope_per_second_and_peaks_at_the_end():
    rising = partials({440: 1}, 4) * np.sqrt(0.02 + 0.1 * clock(4)).astype(np.float32)
    features = extract(rising)
    assert features["dynamics.intensity.slope"] == pytest.approx(0.05, rel=0.01)
    assert features["dynamics.intensity.delta.mean"] == pytest.approx(0.0005, rel=0.02)
    assert features["dynamics.intensity.max_position"] == 1
    assert features["dynamics.intensity.min_position"] == 0


def test_line_spectral_frequencies_gather_round_a_resonance():
    ringing = filters.lfilter(*filters.iirpeak(3000, 30, fs=RATE), noise()).astype(np.float32)
    features = extract(ringing)
    lines = np.array([features[f"timbre.lsp.{number}.mean"] for number in range(8)])
    assert (np.diff(lines) > 0).all()
    assert np.count_nonzero(np.abs(lines - 3000) < 250) >= 2


def test_the_cepstrum_agrees_with_librosa_s_htk_bands():
    import librosa

    signal = band(1)
    emphasised = filters.lfilter([1, -0.97], 1, signal)[165:]
    frames = librosa.util.frame(emphasised, frame_length=551, hop_length=220).T
    power = np.abs(np.fft.rfft(frames * np.hamming(551), 1024)) ** 2
    bands = librosa.filters.mel(sr=RATE, n_fft=1024, n_mels=26, fmax=8000, htk=True, norm=None)
    lifter = 1 + 11 * np.sin(np.pi * np.arange(1, 13) / 22)
    expected = fft.dct(np.log(power @ bands.T), norm="ortho")[:, 1:13] * lifter
    ours = contours(signal)[2:14].T
    assert ours == pytest.approx(expected[: len(ours)], abs=0.01)


@given(st.integers(0, 1000), st.integers(3, 300))
def test_the_functionals_agree_with_scipy(seed, count):
    values = np.random.default_rng(seed).gamma(2, size=count)
    seconds = np.arange(count) / 100
    line = stats.linregress(seconds, values)
    residual = values - line.intercept - line.slope * seconds
    first, median, third = np.percentile(values, [25, 50, 75])
    expected = [
        *(values.max(), values.min(), np.ptp(values)),
        *(values.argmax() / (count - 1), values.argmin() / (count - 1), values.mean()),
        *(line.slope, line.intercept, np.abs(residual).mean(), np.mean(residual**2)),
        *(values.std(), stats.skew(values), stats.kurtosis(values)),
        *(first, median, third, median - first, third - median, stats.iqr(values)),
    ]
    assert np.ravel(list(functionals(values[None], 100).values())) == pytest.approx(expected)


def test_a_constant_contour_has_no_shape_and_no_place_for_its_peak():
    summary = functionals(np.full((1, 50), 0.1), 100)
    undefined = {name for name, value in summary.items() if np.isnan(value[0])}
    assert undefined == {"max_position", "min_position", "skewness", "kurtosis"}


def test_smoothing_and_deltas_are_local_fits():
    values = np.random.default_rng(0).normal(size=(2, 30))
    assert smooth(values) == pytest.approx(filters.savgol_filter(values, 3, 0, mode="nearest"))
    assert delta(values) == pytest.approx(filters.savgol_filter(values, 5, 1, 1, mode="nearest"))
