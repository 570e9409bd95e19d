import librosa
import numpy as np
import pytest
from pytest import approx

from merflow.features.standard import fluctuation, onsets, tempo
from merflow.features.standard.analysis import FRAME_RATE, analyse
from plain_sounds import band, beats, chord, clock, hits, noise, partials, silence


def measure(signal):
    analysis = analyse(signal.astype(np.float32))
    events = onsets.find_onsets(analysis)
    return {
        **onsets.features(analysis, events),
        **tempo.features(events),
        **fluctuation.features(analysis, events),
    }


def test_onsets_lie_where_the_hits_are():
    times = [0.5, 0.8, 1.7, 1.9, 2.6]
    found = onsets.find_onsets(analyse(hits(times, 3) + noise(3, sd=0.005)))
    assert found.times == approx(times, abs=0.04)


def test_onset_strength_equals_librosas():
    power = librosa.feature.melspectrogram(y=band(), n_mels=40)
    expected = librosa.onset.onset_strength(S=librosa.power_to_db(power, top_db=60), center=False)
    assert onsets.find_onsets(analyse(band())).strength[3:-2] == approx(expected[3:-2], abs=1e-3)


@pytest.mark.parametrize("bpm", [60, 77, 100, 120, 143, 165])
def test_a_steady_beat(bpm):
    features = measure(beats(bpm))
    for name in ("tempo", "local_tempo.mean", "beat_histogram.p1"):
        assert features[f"rhythm.{name}"] == approx(bpm, rel=0.015), name
    assert features["rhythm.beat_interval.mean"] == approx(60 / bpm, rel=0.015)
    assert features["rhythm.event_density"] == approx(bpm / 60, rel=0.05)
    assert features["rhythm.tempo_change.max"] < 0.02
    assert features["rhythm.pulse_clarity.mean"] > 0.8
    assert features["rhythm.onset_variability"] < 3
    assert features["rhythm.offbeat_share"] == 0


@pytest.mark.parametrize("signal", [silence(6), partials({55: 0.5}, 6), chord([60, 64, 67], 6)])
def test_without_onsets_there_is_no_tempo(signal):
    features = measure(signal)
    assert features["rhythm.event_density"] == 0
    for name in (
        "tempo",
        "local_tempo.mean",
        "beat_interval.mean",
        "plp.mean",
        "beat_histogram.p1",
    ):
        assert features[f"rhythm.{name}"] is None


def test_bass_notes_alone_have_a_tempo():
    note = partials({55: 0.5}, 0.6) * np.exp(-clock(0.6) / 0.15) * np.minimum(clock(0.6) / 0.02, 1)
    assert measure(np.tile(note, 16))["rhythm.tempo"] == approx(100, rel=0.015)


@pytest.mark.parametrize(("gain", "accents"), [(1, 2), (0.025, 0)])
def test_soft_events_are_not_accents(gain, accents):
    features = measure(beats(120, gains=(gain,)) + noise(12, sd=0.003))
    assert features["rhythm.event_density"] == approx(2, abs=0.2)
    assert features["rhythm.accent_density.4db"] == approx(accents, abs=0.1)


def test_steady_noise_has_few_onsets():
    assert measure(noise(12))["rhythm.event_density"] < 0.5


def test_a_change_of_tempo():
    features = measure(np.concatenate([beats(100), beats(130)]))
    assert features["rhythm.local_tempo.min"] == approx(100, rel=0.02)
    assert features["rhythm.local_tempo.max"] == approx(130, rel=0.02)
    assert features["rhythm.tempo_change.max"] == approx(np.log2(1.3), abs=0.04)


def test_random_hits_have_no_clear_pulse():
    features = measure(hits(np.random.default_rng(0).uniform(0, 12, 30), 12))
    steady = measure(beats(150))
    assert features["rhythm.pulse_clarity.mean"] < 0.4
    assert features["rhythm.onset_variability"] > 40
    assert features["rhythm.onset_entropy"] > steady["rhythm.onset_entropy"] + 1.5
    assert features["rhythm.metrical_strength.mean"] < steady["rhythm.metrical_strength.mean"] / 2


@pytest.mark.parametrize(("parts", "level", "other"), [(2, "half", "third"), (3, "third", "half")])
def test_metrical_levels_tell_duplets_from_triplets(parts, level, other):
    gains = (1, *[0.1] * (parts - 1))
    features = measure(beats(100 * parts, gains=gains) + noise(12, sd=0.002))
    plain = measure(beats(100))
    assert features["rhythm.tempo"] == approx(100, rel=0.015)
    assert features[f"rhythm.metrical_level.{level}"] > 0.3
    assert features[f"rhythm.metrical_level.{other}"] < 0.1
    assert features["rhythm.offbeat_share"] == approx(1 - 1 / parts, abs=0.05)
    assert features["rhythm.metrical_centroid.mean"] > plain["rhythm.metrical_centroid.mean"]


def test_the_local_pulse_peaks_on_the_onsets():
    events = onsets.find_onsets(analyse(beats(120)))
    curve = fluctuation.local_pulse(events.strength)
    assert curve[events.frames[1:-2]].min() > 0.9
    assert curve[events.frames[1:-2] + round(FRAME_RATE / 4)].max() == 0


def test_the_beat_spectrum_is_the_mean_of_each_diagonal():
    signal = band(6)
    scores = librosa.feature.mfcc(y=signal, n_mfcc=13, n_mels=40).T
    scores = librosa.util.normalize((scores - scores.mean(0)) / scores.std(0), norm=2, axis=1)
    means = [(scores @ scores.T).diagonal(lag).mean() for lag in range(9, 172)]
    features = measure(signal)
    assert features["rhythm.beat_spectrum.max"] == approx(max(means), abs=1e-3)
    assert features["rhythm.beat_spectrum.mean"] == approx(np.mean(means), abs=1e-3)


def test_fluctuation_has_the_rate_and_variance_of_a_tremolo():
    # A level that swings 10 dB each way has a variance of 50 dB².
    features = measure(noise(12) * 10 ** (0.5 * np.sin(2 * np.pi * 1.4 * clock(12))))
    octaves = [features[f"rhythm.fluctuation.high.{i}"] for i in range(6)]
    assert octaves[2] == approx(10 * np.log10(50), abs=0.5)
    assert sorted(octaves)[-2] < octaves[2] - 15
    assert features["rhythm.fluctuation_centroid.high"] == approx(1.4, abs=0.1)


def test_attack_decay_and_duration_of_a_known_envelope():
    envelope = np.interp(clock(1), (0, 0.1, 0.2, 0.6, 1), (0.01, 0.01, 1, 0.01, 0.01))
    features = measure(np.tile(envelope * chord([69], 1), 5))
    assert 2 ** features["timbre.attack_time.mean"] == approx(0.08, rel=0.15)
    assert 2 ** features["timbre.decay_time.mean"] == approx(0.32, rel=0.1)
    assert features["timbre.attack_leap.mean"] == approx(40, abs=1)
    assert features["timbre.decay_leap.mean"] == approx(40, abs=1)
    assert 2 ** features["timbre.attack_slope.mean"] == approx(40 / 0.08, rel=0.15)
    assert 2 ** features["rhythm.event_duration.mean"] == approx(0.3, rel=0.1)
