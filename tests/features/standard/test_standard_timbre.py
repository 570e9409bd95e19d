import essentia.standard as essentia
import librosa
import numpy as np
import pytest
from pytest import approx
from scipy import linalg, signal, stats

from merflow.audio.signal import RATE
from merflow.features.standard import dissonance, melody, prediction, timbre
from merflow.features.standard.analysis import Peaks, analyse
from plain_sounds import band, chord, clock, noise, partials


def measure(module, samples):
    return module.features(analyse(samples))


@pytest.fixture(scope="module")
def played():
    """Our features, and librosa's magnitudes as (bins, frames)."""
    return measure(timbre, band()), np.abs(librosa.stft(band()))


ORACLES = {
    "centroid": lambda s: librosa.feature.spectral_centroid(S=s),
    "spread": lambda s: librosa.feature.spectral_bandwidth(S=s),
    "rolloff": lambda s: librosa.feature.spectral_rolloff(S=s),
    "flatness": lambda s: 10 * np.log10(librosa.feature.spectral_flatness(S=s)),
    "band_flatness.3": lambda s: 10 * np.log10(librosa.feature.spectral_flatness(S=s[93:186])),
    "crest": lambda s: 10 * np.log10([essentia.Crest()(frame**2) for frame in s.T]),
    "band_crest.1": lambda s: 10 * np.log10([essentia.Crest()(f[23:46] ** 2) for f in s.T]),
    "entropy": lambda s: stats.entropy(s**2, base=2),
    "flux": lambda s: np.linalg.norm(np.diff(librosa.util.normalize(s, norm=2)), axis=0),
    "contrast.0": lambda s: librosa.feature.spectral_contrast(S=s)[0],
    "contrast.4": lambda s: librosa.feature.spectral_contrast(S=s)[4],
}


@pytest.mark.parametrize("name", ORACLES)
def test_spectral_shape_equals_other_libraries(played, name):
    features, magnitude = played
    expected = ORACLES[name](magnitude)
    assert features[f"timbre.{name}.mean"] == approx(expected.mean(), rel=2e-3)
    assert features[f"timbre.{name}.sd"] == approx(expected.std(), rel=1e-2)


def test_skewness_and_kurtosis_equal_essentias(played):
    features, magnitude = played
    moments = (essentia.CentralMoments()(frame.copy()) for frame in magnitude.T)
    _, skewness, excess = np.transpose([essentia.DistributionShape()(m) for m in moments])
    assert features["timbre.spectral_skewness.mean"] == approx(np.arcsinh(skewness).mean(), 1e-3)
    assert features["timbre.spectral_kurtosis.mean"] == approx(np.log2(excess + 3).mean(), 1e-3)


def test_mfccs_and_their_changes_equal_librosas(played):
    features, _ = played
    for index, values in enumerate(librosa.feature.mfcc(y=band(), n_mfcc=13, n_mels=40)):
        texture = librosa.util.frame(values, frame_length=43, hop_length=21).std(axis=0)
        assert features[f"timbre.mfcc.{index}.mean"] == approx(values.mean(), abs=0.01)
        assert features[f"timbre.mfcc_delta.{index}"] == approx(abs(np.diff(values)).mean(), 1e-3)
        assert features[f"timbre.mfcc_texture.{index}"] == approx(texture.mean(), 1e-3)


def test_mel_shares_equal_librosas(played):
    features, magnitude = played
    energy = librosa.feature.melspectrogram(S=magnitude**2, n_mels=10, norm=None)
    expected = 10 * np.log10(energy / energy.sum(axis=0)).mean(axis=1)
    assert [features[f"timbre.mel_energy.{i}"] for i in range(10)] == approx(expected, abs=0.01)


def test_a_tone_lies_in_its_bark_and_erb_band():
    # 1 kHz is 8.5 of 22.9 Bark, and 15.6 of 36.2 ERB. Band 0 peaks one step up.
    features = measure(timbre, partials({1000: 0.5}))
    assert np.argmax([features[f"timbre.bark_energy.{i}"] for i in range(10)]) == 3
    assert np.argmax([features[f"timbre.erb_energy.{i}"] for i in range(10)]) == 4


def test_a_tone_crosses_zero_twice_a_period():
    features = measure(timbre, partials({440: 0.5}))
    assert features["timbre.zero_crossing_rate.max"] == approx(880, rel=0.01)


def test_brightness_is_the_share_of_energy_above_1500_hz():
    features = measure(timbre, partials({500: 0.3, 3000: 0.1}))
    assert features["timbre.brightness.mean"] == approx(-10, abs=0.05)


def test_flux_is_in_the_band_that_changes():
    tremolo = (1 + np.sin(2 * np.pi * 4 * clock(4))).astype(np.float32)
    features = measure(timbre, partials({350: 0.3}, 4) + tremolo * partials({3000: 0.1}, 4))
    assert features["timbre.band_flux.4.mean"] > 5 * features["timbre.band_flux.1.mean"]


def test_an_echo_shows_in_the_cepstrum_at_its_delay():
    # log |1 + a z^-d|² has the cepstrum a at d.
    features = measure(timbre, noise(4) + 0.5 * np.roll(noise(4), 110))
    assert features["timbre.cepstral_peak.mean"] == approx(0.5 * 10 / np.log(10), rel=0.05)
    assert measure(timbre, noise(4))["timbre.cepstral_centroid.mean"] == approx(10.5, abs=1)
    assert features["timbre.cepstral_centroid.mean"] < 8.5


def test_fractal_dimension_of_a_line_a_random_walk_and_noise():
    white = noise(1)
    frames = np.stack([clock(1), np.cumsum(white), white])
    assert timbre.higuchi(frames) == approx((1, 1.5, 2), abs=0.02)


def test_peaks_have_the_partials_frequencies_and_amplitudes():
    peaks = analyse(partials({233.3: 0.5, 1017.7: 0.05})).peaks
    assert peaks.frequency[20, :2] == approx((233.3, 1017.7), abs=0.25)
    assert peaks.amplitude[20, :3] == approx((0.5, 0.05, 0), rel=0.04)


@pytest.mark.parametrize("note", [36, 57, 69.5, 88])
def test_yin_finds_the_note(note):
    features = measure(melody, chord([note], 2))
    assert features["melody.yin_pitch.mean"] == approx(note, abs=0.05)
    assert features["melody.yin_pitched"] == 1


def test_yin_follows_a_glide_as_librosas_does():
    glide = librosa.chirp(fmin=110, fmax=880, duration=3).astype(np.float32)
    expected = librosa.yin(glide, fmin=50, fmax=2000)
    assert melody.yin(analyse(glide).frames)[0][2:-2] == approx(expected[2:-2], rel=0.005)


def test_noise_has_no_pitch():
    features = measure(melody, noise())
    assert features["melody.yin_pitched"] == 0
    assert features["melody.yin_pitch.mean"] is None


def test_pitch_salience_equals_essentias():
    oracle = essentia.PitchSalience(sampleRate=RATE)
    expected = [oracle(frame.copy()) for frame in np.abs(librosa.stft(band())).T[::2]]
    ours = measure(melody, band())["melody.spectral_pitch_salience.mean"]
    assert ours == approx(np.mean(expected), rel=0.01)


def test_tristimulus_and_odd_to_even_of_five_equal_harmonics():
    features = measure(melody, partials({220 * n: 0.1 for n in range(1, 6)}, 4))
    tristimulus = [features[f"timbre.tristimulus.{i}.mean"] for i in range(3)]
    assert tristimulus == approx((0.2, 0.6, 0.2), abs=0.015)
    assert features["timbre.odd_to_even.mean"] == approx(10 * np.log10(3 / 2), abs=0.2)
    assert features["harmony.inharmonicity.mean"] < 0.005


def test_inharmonicity_is_the_energy_between_the_harmonics():
    features = measure(melody, partials({200: 0.3, 400: 0.3, 1100: 0.06}, 4))
    assert features["harmony.inharmonicity.mean"] == approx(0.06**2 / (0.18 + 0.06**2), rel=0.15)


def test_linear_prediction_equals_scipys_and_its_roots():
    correlation = librosa.autocorrelate(band().astype(float), max_size=9)
    filters = prediction.levinson(correlation[None])
    a = filters[0]
    assert a[1:] == approx(-linalg.solve_toeplitz(correlation[:-1], correlation[1:]))
    log_response = -np.log(np.abs(np.fft.rfft(a, 2**14)) ** 2)
    assert prediction.cepstrum(filters)[0] == approx(np.fft.irfft(log_response)[1:9], abs=1e-6)
    roots = np.concatenate([np.roots(np.r_[a, 0] + sign * np.r_[0, a[::-1]]) for sign in (1, -1)])
    expected = np.sort(np.angle(roots[roots.imag > 1e-9])) * RATE / (2 * np.pi)
    assert prediction.line_spectrum(filters)[0] == approx(expected, abs=0.5)


def test_noise_through_one_pole_has_that_poles_cepstrum():
    coloured = signal.lfilter([1], [1, -0.8], noise(4)).astype(np.float32)
    features = measure(prediction, coloured)
    for n in (1, 2, 3):
        assert features[f"timbre.lpcc.{n - 1}.mean"] == approx(0.8**n / n, abs=0.02)


def test_two_tones_are_roughest_a_quarter_of_a_critical_band_apart():
    # The critical band at 1 kHz is about 160 Hz wide.
    gaps = np.arange(400.0)
    pairs = np.stack([np.full(400, 1000), 1000 + gaps], axis=1)
    roughness = dissonance.roughness(Peaks(pairs, np.full((400, 2), 0.5)))
    assert gaps[roughness.argmax()] == approx(40, abs=5)
    assert roughness.max() == approx(0.25, rel=0.01)
    assert roughness[0] == 0


@pytest.mark.parametrize("name", ["roughness", "tonal_dissonance", "spectral_dissonance"])
def test_a_semitone_is_more_dissonant_than_a_fifth(name):
    values = [measure(dissonance, chord([72, 72 + n]))[f"timbre.{name}.mean"] for n in (1, 7)]
    assert values[0] > values[1]


def test_irregularity_of_three_partials():
    features = measure(dissonance, partials({300: 0.3, 600: 0.1, 900: 0.2}, 4))
    assert features["timbre.irregularity.mean"] == approx((4 + 1 + 4) / (9 + 1 + 4), rel=0.05)
