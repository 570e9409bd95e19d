"""Playlists and similar songs, on libraries whose moods are known."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from merflow.apply.cataloguing import with_tracks
from merflow.apply.library import write_library
from merflow.apply.playlists import find_song, m3u8, playlist, similar
from merflow.audio.signature import signature
from merflow.cli import main
from merflow.demo.compose import compose
from merflow.demo.synthesis import render
from merflow.errors import InputError
from trained_models import made_up_library

PLANE = {"classes": ("valence", "arousal"), "kind": "continuous"}


def numbers(tracks):
    return [int(Path(track.path).stem) for track in tracks]


def happy_or_sad(*shares):
    return [[share, 0, 1 - share, 0] for share in shares]


def test_a_mood_gives_its_clearest_songs_and_none_of_another(tmp_path):
    library = made_up_library(tmp_path, happy_or_sad(0.6, 0.1, 0.9, 0.7))
    assert numbers(playlist(library, ["Happy"], 10)) == [2, 3, 0]
    assert numbers(playlist(library, ["q1"], 2)) == [2, 3]
    (tmp_path / "2.wav").unlink()
    assert numbers(playlist(library, ["Q1"], 2)) == [3, 0]
    with pytest.raises(InputError, match=r"no mood 'blue'. Choose from Q1, .*calm"):
        playlist(library, ["blue"], 2)


def test_a_journey_goes_evenly_from_one_mood_to_the_other(tmp_path):
    shares = np.random.default_rng(0).permutation(np.linspace(0, 1, 21))
    library = made_up_library(tmp_path, happy_or_sad(*shares))
    there = [track.values[0] for track in playlist(library, ["sad", "happy"], 5)]
    assert there == pytest.approx([0, 0.25, 0.5, 0.75, 1])
    back = [track.values[0] for track in playlist(library, ["sad", "happy", "sad"], 5)]
    assert back == pytest.approx([0, 0.5, 1, 0.5, 0], abs=0.06)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seed=st.integers(0, 999), moods=st.lists(st.sampled_from(["Q1", "Q3"]), min_size=1, max_size=3)
)
def test_no_artist_and_no_recording_comes_twice(tmp_path, seed, moods):
    random = np.random.default_rng(seed)
    artists = [list(map(str, random.choice(20, n, replace=False))) for n in random.choice(3, 40)]
    recordings = list(map(str, random.choice(25, 40)))
    values = happy_or_sad(*random.random(40))
    library = made_up_library(tmp_path, values, artists=artists, recording=recordings)
    tracks = playlist(library, moods, 15)
    heard = [name for track in tracks for name in track.artists]
    assert len(set(heard)) == len(heard)
    assert len({track.recording for track in tracks}) == len(tracks) > 0


def test_values_and_labels_can_be_asked_for(tmp_path):
    library = made_up_library(tmp_path, [[0.8, 0.8], [0.8, 0.1], [0.2, 0.3], [0.5, 0.9]], **PLANE)
    asked = {"calm": 1, "sad": 2, "arousal=1": 3, "valence=0.9, arousal=0.7": 0}
    assert {mood: numbers(playlist(library, [mood], 1))[0] for mood in asked} == asked
    with pytest.raises(InputError, match=r"as in valence=0\.5,arousal=0\.5"):
        playlist(library, ["valence=nan"], 1)
    library = made_up_library(
        tmp_path, [[0.9, 0.1], [0.8, 0.8], [0.1, 0.4]], ("joy", "fear"), "multi"
    )
    assert numbers(playlist(library, ["joy"], 3)) == [0, 1]
    assert numbers(playlist(library, ["joy,fear"], 1)) == [1]


def test_similar_songs_come_nearest_first_without_copies(tmp_path):
    library = made_up_library(
        tmp_path, happy_or_sad(0.9, 0.1, 0.9, 0.8, 0.6, 0.6),
        recording=list("abacdd"), artists=[["x"], [], ["x"], ["x"], [], []],
    )  # fmt: skip
    tracks, distances = zip(*similar(library, 0, other_artists=False), strict=True)
    assert numbers(tracks) == [3, 4, 1]
    assert distances == pytest.approx(np.sqrt(2) * np.array([0.1, 0.3, 0.8]))
    assert numbers(track for track, _ in similar(library, 0, other_artists=True)) == [4, 1]


def test_a_song_is_found_by_its_path_or_its_words(tmp_path):
    titles = ["Rain", "Rain Again", "Été"]
    library = made_up_library(tmp_path, happy_or_sad(1, 1, 1), title=titles, artist=["Ann"] * 3)
    assert [find_song(library, words) for words in ("./2.wav", "again ANN", "rain")] == [2, 1, 0]
    assert find_song(library, "ete") == 2
    Path("new.wav").touch()
    for words, message in {"ann": "several", "snow": "No song", "new.wav": "Add it"}.items():
        with pytest.raises(InputError, match=message):
            find_song(library, words)


def test_no_name_can_add_a_line_to_a_playlist(tmp_path):
    paths = [str(tmp_path / name) for name in ("a\nb.wav", "é #1.wav")]
    library = made_up_library(tmp_path, happy_or_sad(1, 1), path=paths, title=["x\r\ny", ""])
    assert m3u8(library.tracks).splitlines() == [
        "#EXTM3U", "#EXTINF:30,x  y", f"file://{tmp_path}/a%0Ab.wav", "#EXTINF:30,é #1", paths[1],
    ]  # fmt: skip


def test_a_new_copy_of_a_recording_is_known_by_its_sound(tmp_path):
    one, other = (sum(render(compose("Q1", seed, 8), seed).values()) for seed in (0, 1))
    peaks = {"0": signature(one), "1": signature(other), "199": signature(one[9000:] / 2)}
    values = happy_or_sad(0.9, 0.9, *np.linspace(0, 0.8, 197), 0.88)
    whole = made_up_library(tmp_path, values)
    library = with_tracks(
        replace(whole, tracks=whole.tracks[:-1]), whole.tracks[-1:], lambda t: peaks.get(t.name, [])
    )
    recording = {track.name: track.recording for track in library.tracks}
    assert recording["199"] == recording["0"]
    assert len(set(recording.values())) == 199


def test_the_commands_use_the_latest_library_in_the_cache(tmp_path, capsys):
    assert main(["playlist", "happy"]) == 1
    assert "no library yet" in capsys.readouterr().err
    folder = tmp_path / "cache" / "merflow" / "work" / "libraries"
    write_library(folder / "old.json", made_up_library(tmp_path, happy_or_sad(1, 0)))
    os.utime(folder / "old.json", (0, 0))
    titles = ["a", "=b", "c"]
    write_library(
        folder / "new.json", made_up_library(tmp_path, happy_or_sad(0, 1, 0.8), title=titles)
    )
    main(["playlist", "happy", "-n", "1", "-o", "list.m3u8"])
    assert Path("list.m3u8").read_text().splitlines()[-1] == str(tmp_path / "1.wav")
    main(["similar", "2.wav", "-n", "1"])
    assert capsys.readouterr().out.splitlines()[1].split("\t")[2:] == ["'=b", "Q1", "0.2828"]
    main(["similar", "2.wav", "--format", "json"])
    assert [song["title"] for song in json.loads(capsys.readouterr().out)] == ["=b", "a"]


def test_playlists_load_no_heavy_library():
    code = "import sys, merflow.commands.playlist, merflow.commands.similar; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"pandas", "pydantic", "scipy", "numba"} & set(loaded.stdout.split())
