"""Finding songs, cutting them, and finding what repeats in them."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.apply.collection import collect
from merflow.apply.excerpts import Windows, between
from merflow.apply.repetition import most_repeated
from merflow.audio.notes import Notes
from merflow.audio.signal import RATE
from merflow.demo.compose import compose
from merflow.demo.synthesis import render


def paired(*names):
    for name in names:
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).touch()
    songs = collect([Path("in")], ["audio", "lyrics"]).songs
    return [[str(file.relative_to("in")) for file in song.files.values()] for song in songs]


def test_files_of_one_name_pair_across_folders():
    assert paired("audio/a.mp3", "lyrics/a.txt", "lyrics/b.txt", "cover.jpg") == [
        ["audio/a.mp3", "lyrics/a.txt"], ["lyrics/b.txt"],
    ]  # fmt: skip


def test_an_intro_gets_the_lyrics_of_its_own_album_only():
    assert paired("x/Intro.mp3", "y/Intro.mp3", "y/Intro.lrc", "z/Intro.txt") == [
        ["x/Intro.mp3"], ["y/Intro.mp3", "y/Intro.lrc"], ["z/Intro.txt"],
    ]  # fmt: skip


@given(st.floats(1, 1800), st.floats(1, 60), st.sampled_from([0.5, 1]))
def test_windows_have_the_clips_length_and_cover_the_song(duration, length, share):
    spans = np.array(Windows(length, share * length).spans(duration))
    assert (spans[0, 0], spans[-1, 1]) == (0, pytest.approx(duration))
    assert np.diff(spans) == pytest.approx(length if len(spans) > 1 else duration)
    assert (np.diff(spans[:, 0]) <= 1.11 * share * length).all()
    assert (len(spans) == 1) == (duration <= 1.25 * length)


def test_notes_are_cut_to_their_window():
    start, end, same = np.array([0.0, 1, 3, 4]), np.array([2.0, 3, 5, 6]), np.ones(4, int)
    cut = between(Notes(start, end, np.arange(4), same, same, same == 0, 6), 2, 4)
    assert (cut.pitch.tolist(), cut.start.tolist(), cut.end.tolist()) == ([1, 2], [0, 1], [1, 2])
    assert cut.duration == 2


@pytest.fixture(scope="module")
def sections():
    moods = {"A": "Q4", "B": "Q3", "C": "Q1", "D": "Q2"}
    lengths = {"A": 9.3, "B": 10.1, "C": 12, "D": 8.6}
    return {
        name: sum(render(compose(mood, seed, lengths[name]), seed).values())
        for seed, (name, mood) in enumerate(moods.items())
    }


def test_the_chorus_is_the_section_that_returns_most(sections):
    form = "ACBCACD"
    edges = np.cumsum([0, *(len(sections[name]) / RATE for name in form)])
    song = np.concatenate([sections[name] for name in form])
    song += np.random.default_rng(0).normal(0, 0.005, len(song)).astype(np.float32)
    choruses = [edges[at : at + 2] for at, name in enumerate(form) if name == "C"]
    np.testing.assert_allclose(most_repeated(song), choruses, atol=2)


def test_silence_within_a_song_does_not_hide_its_chorus(sections):
    song = np.concatenate([np.zeros(10 * RATE, np.float32), sections["C"]] * 2)
    np.testing.assert_allclose(most_repeated(song), [[10, 22], [32, 44]], atol=2)


@pytest.mark.parametrize("seconds", [1, 40])
@pytest.mark.parametrize("level", [0, 0.1])
def test_noise_and_silence_have_no_chorus(seconds, level):
    noise = np.random.default_rng(0).normal(0, level, seconds * RATE).astype(np.float32)
    assert most_repeated(noise).shape == (0, 2)
