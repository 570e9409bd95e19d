import csv
from collections import Counter

import numpy as np
import pytest
import soundfile

from merflow.audio.note_rows import Note, gather
from merflow.audio.signal import RATE
from merflow.demo.compose import MOODS, compose
from merflow.demo.dataset import write_demo
from merflow.demo.synthesis import render


def test_the_demo_is_balanced_unclipped_and_no_artist_keeps_to_one_mood(tmp_path):
    write_demo(tmp_path)
    with (tmp_path / "labels.csv").open() as file:
        table = list(csv.DictReader(file))
    assert Counter(row["label"] for row in table) == dict.fromkeys(MOODS, 10)
    assert len({row["artist"] for row in table}) == 20
    assert len({(row["artist"], row["label"]) for row in table}) == 40
    for row in table:
        mix, rate = soundfile.read(tmp_path / f"{row['song']}.wav")
        assert 6 <= mix.size / rate <= 8
        assert 0.1 < np.abs(mix).max() < 0.999


def test_a_seed_gives_one_song_and_an_artist_one_sound():
    first, again, cover = (render(compose("Q2", 5, 2.0), artist) for artist in (3, 3, 4))
    assert list(first) == ["vocals", "bass", "harmony", "drums"]
    for name, stem in first.items():
        assert stem.dtype == np.float32
        assert stem.shape == (2 * RATE,)
        assert np.array_equal(stem, again[name])
        assert not np.allclose(stem, cover[name], atol=1e-3)


def test_aroused_moods_have_more_notes_but_overlap_with_the_others():
    def counts(mood):
        songs = [compose(mood, seed, 7.0) for seed in range(40)]
        return np.array([sum(part.start.size for part in song.values()) for song in songs])

    happy, calm = counts("Q1"), counts("Q4")
    assert happy.mean() > 1.5 * calm.mean()
    assert happy.min() < calm.max()


@pytest.mark.parametrize("part", ["vocals", "bass", "harmony"])
def test_a_note_sounds_at_its_pitch_and_time(part):
    stem = render({part: gather([Note(0.5, 1.5, 57)], 2.0)})[part]
    assert not stem[: RATE // 2].any()
    assert not stem[3 * RATE // 2 :].any()
    lags = np.arange(60, 150)
    period = lags[np.argmax([stem[:-lag] @ stem[lag:] for lag in lags])]
    assert RATE / period == pytest.approx(220, rel=0.01)
