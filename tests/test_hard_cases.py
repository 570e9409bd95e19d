"""Hard input through all stages at once. The tests of each stage have the finer points."""

import subprocess
import sys
import warnings

import numpy as np
import pytest
import soundfile
import soxr

import merflow
from audio_files import encode, tone
from dataset_files import load, write
from merflow.audio.signal import RATE
from merflow.config import load_config
from merflow.demo.compose import compose
from merflow.demo.synthesis import render
from merflow.errors import InputError
from merflow.jobs.planning.plan import Plan
from merflow.learn.metrics import guess, headline

TEMPO, ONSETS = "mix.rhythm.tempo", "mix.rhythm.event_density"
PEAK_MEMORY = """
import sys, merflow
print(merflow.extract(sys.argv[1])["mix.rhythm.tempo"])
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def stems():
    return render(compose("Q1", 0, 10))


@pytest.fixture(scope="module")
def whole(stems):
    return merflow.extract(sum(stems.values()))


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels"),
    [
        ("a.wav", "pcm_s24le", 96_000, 6),
        ("a.aiff", "pcm_s16be", 44_100, 2),
        ("a.MP3", "libmp3lame", 44_100, 2),
        ("a.m4a", "aac", 44_100, 2),
        ("a.opus", "libopus", 48_000, 1),
        ("a.wav", "pcm_s16le", 8_000, 1),
    ],
)
def test_the_same_music_gives_nearly_the_same_features(stems, whole, name, codec, rate, channels):
    samples = soxr.resample(sum(stems.values()), RATE, rate)
    found = merflow.extract(encode(name, [samples] * channels, rate, codec))
    assert found[TEMPO] == pytest.approx(whole[TEMPO], rel=0.01)
    for feature in ("mix.dynamics.rms.mean", "mix.harmony.key.clarity"):
        assert found[feature] == pytest.approx(whole[feature], rel=0.06)
    pairs = [(value, found[name]) for name, value in whole.items() if value and found[name]]
    changes = [abs(other / value - 1) for value, other in pairs]
    # At 8 kHz, all that lay above 4 kHz is gone.
    assert np.median(changes) < (0.05 if rate > RATE else 0.2)


@pytest.mark.parametrize(
    ("parts", "seconds"),
    [("bass harmony drums", 10), ("vocals bass harmony", 10), ("bass", 10), ("bass drums", 3)],
    ids=["instrumental", "no drums", "only bass", "three seconds"],
)
def test_sparse_music_has_its_tempo_and_no_made_up_values(stems, whole, parts, seconds):
    with warnings.catch_warnings(action="error"):
        found = merflow.extract(sum(stems[part] for part in parts.split())[: seconds * RATE])
    assert list(found) == list(whole)
    assert np.isfinite([value for value in found.values() if value is not None]).all()
    assert found[TEMPO] == pytest.approx(whole[TEMPO], rel=0.02)
    assert found[ONSETS] == pytest.approx(whole[ONSETS], rel=0.3)
    assert (found["percussion.dynamics.drum_extent"] > 0.05) == ("drums" in parts)


def test_a_drone_has_no_tempo_in_any_stem():
    found = merflow.extract(tone(3, RATE, 110))
    assert found[ONSETS] == 0
    assert {value for name, value in found.items() if name.endswith(".tempo")} == {None}


def test_a_song_of_five_minutes_is_analysed_in_two_gigabytes(stems, whole):
    soundfile.write("long.wav", np.tile(sum(stems.values()), 30), RATE)
    command = [sys.executable, "-c", PEAK_MEMORY, "long.wav"]
    tempo, kilobytes = map(float, subprocess.check_output(command).split())
    assert tempo == pytest.approx(whole[TEMPO], rel=0.02)
    assert kilobytes < 2e6


@pytest.mark.parametrize(
    ("moods", "artists", "message"),
    [("aaaaaaaa", "stuvwxyz", "one class"), ("aaaabbbb", "zzzzzzzz", "the songs form 1")],
)
def test_one_class_or_one_artist_is_refused_in_planning(moods, artists, message):
    write(*(f"audio/{song}.mp3" for song in range(8)))
    rows = "".join(f"{song},{moods[song]},{artists[song]}\n" for song in range(8))
    write("labels.csv", text=f"id,mood,artist\n{rows}")
    study = {"audio": "audio", "labels": "labels.csv", "separator": "spectral"}
    with pytest.raises(InputError, match=message):
        Plan(load_config({"datasets": {"study": study}, "evaluation": {"folds": 2}}))


def test_guessing_the_commonest_labels_of_edmonds_dance_scores_56(data):
    emotions = ["Joy", "Trust", "Fear", "Surprise", "Sadness", "Disgust", "Anger", "Anticipation"]
    songs = load(labels=data / "edmonds/EdmondsDance.csv", columns={"label": emotions}).songs
    truth = np.array([[name in song.label for name in emotions] for song in songs], float)
    assert headline("multi", truth, guess("multi", truth, 524)) == pytest.approx(0.56, abs=0.01)
