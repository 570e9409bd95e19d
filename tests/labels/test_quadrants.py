"""The dataset builder: quadrants, the funnel, duplicates and the balanced set."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.stats import entropy

from merflow.errors import InputError
from merflow.labels import duplicates
from merflow.labels.balance import Genres, most_varied
from merflow.labels.duplicates import find_versions
from merflow.labels.settings import Build
from tagged_songs import MOODS, built, by_song, even_songs, quadrant_keys, write_rows

SONGS = [
    ("id", "artist", "title", "genres", "tags"),
    ("majority", "A", "Alpha", "pop", "happy; lively; sad; zzz"),
    ("heaviest", "B", "Beta", "pop", "{'happy': 10, 'lively': 10, 'angry': 100}"),
    ("near an axis", "C", "Gamma", "pop", "mild"),
    ("untagged", "D", "Delta", "sleep", ""),
    ("unknown", "E", "Epsilon", "pop", "zzz"),
    ("ignored", "Slayer", "Zeta", "pop", "love; sleep; slayer"),
    ("light", "G", "Eta", "pop", "{'sad': 5}"),
    ("tied", "H", "Theta", "pop", "angry; sad"),
    ("on the edge", "I", "Iota", "pop", "plain"),
    ("copy", "The A", "Alpha (Live)", "", "happy; lively; sad; calm"),
    ("no genre", "K", "Kappa", "", "{'calm': 6}"),
]


def test_each_step_removes_its_song_and_the_funnel_adds_up(tmp_path):
    tables = built(quadrant_keys(tmp_path, SONGS, require=["genre"]))
    kept = {"majority": "Q1", "heaviest": "Q2", "near an axis": "Q4"}
    assert by_song(tables["complete"], "quadrant") == kept
    assert by_song(tables["removed"], "reason") == {
        "untagged": "no tags",
        "unknown": "no tag that the lexicon knows",
        "ignored": "only tags that are ignored",
        "light": "only tags of weight 5 or less",
        "tied": "a tie between quadrants",
        "on the edge": "a place in the central square of ±0.2",
        "copy": "the artist and title of another",
        "no genre": "no genre",
    }
    assert by_song(tables["removed"], "remark")["copy"] == "kept: majority"
    assert list(tables["funnel"]["left"]) == list(range(11, 2, -1))
    assert list(tables["funnel"]["removed"]) == [0] + [1] * 8
    assert set(tables["complete"]["label_source"]) == {"derived from tags"}


def test_a_song_lies_at_the_mean_of_its_tags_scaled_about_five(tmp_path):
    song = built(quadrant_keys(tmp_path, SONGS))["complete"].set_index("song").loc["majority"]
    assert song["valence"] == pytest.approx(((9 + 7 + 2) / 3 - 5) / 4, abs=1e-4)
    assert song["arousal"] == pytest.approx(((7 + 9 + 3) / 3 - 5) / 4, abs=1e-4)
    assert song["mood_tags"] == "happy; lively; sad"


def test_the_cross_also_removes_songs_near_one_axis(tmp_path):
    tables = built(quadrant_keys(tmp_path, SONGS, centre_shape="cross"))
    assert "cross" in by_song(tables["removed"], "reason")["near an axis"]


def test_moods_and_ignore_choose_the_tags(tmp_path):
    tables = built(quadrant_keys(tmp_path, SONGS, moods=["Sleep", "sad", "calm"], ignore=["calm"]))
    quadrants = {"majority": "Q3", "tied": "Q3", "ignored": "Q4"}
    assert by_song(tables["complete"], "quadrant") == quadrants


def test_songs_without_words_or_audio_are_removed_on_request(tmp_path):
    for song, words in {"a": "la la", "b": "[Instrumental]", "c": "\n", "e": "la"}.items():
        write_rows(tmp_path / "lyrics" / f"{song}.txt", [[words]])
    write_rows(tmp_path / "audio" / "a.mp3", [])
    rows = [("id", "tags"), *((song, "sad") for song in "abcde")]
    folders = {"lyrics": tmp_path / "lyrics", "audio": tmp_path / "audio"}
    tables = built(quadrant_keys(tmp_path, rows, require=["audio", "lyrics"], **folders))
    reasons = dict.fromkeys("bcd", "no lyrics") | {"e": "no audio file"}
    assert by_song(tables["removed"], "reason") == reasons


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("The Wrens", "Don't Go"), ("wrens", "Dont Go - 2011 Remaster"), True),
        (("Zoë", "Déjà Vu (Radio Edit)"), ("Zoe feat. Kit", "Deja Vu"), True),
        (("Kit & Zoe", "Salt & Snow"), ("Zoe", "Salt and Snow [feat. Kit]"), True),
        (("Wrens", "Paper Lanterns"), ("Wrens", "Baper Lanterns"), True),
        (("Night Ferries", "Go"), ("Nihgt Ferries", "Go"), True),
        (("鳥", "快乐"), ("鳥", "快乐 (Live)"), True),
        (("Wrens", "Love"), ("Wrens", "Lover"), False),
        (("Wrens", "Paper Lanterns"), ("Herons", "Paper Lanterns"), False),
        (("Wrens", "Paper Lanterns II"), ("Wrens", "Paper Lanterns III"), False),
        (("Wrens", "Paper Lanterns (Part 1, live)"), ("Wrens", "Paper Lanterns (Part 2)"), False),
        (("Wrens", "Nocturne in A minor"), ("Wrens", "Nocturne in D minor"), False),
        (("Wrens", "Live Wire"), ("Wrens", "Live Forever"), False),
        (("Wrens", "Untitled"), ("Wrens", "Untitled"), False),
        (("Various Artists", "Intro"), ("Various Artists", "Intro"), False),
        (("", ""), ("", ""), False),
    ],
)
def test_versions_of_a_song(one, other, same):
    assert find_versions(*zip(one, other, strict=True), 0.88) == ([0, 0] if same else [0, 1])


def test_slips_are_found_among_many_songs_without_comparing_all_pairs(monkeypatch):
    generator = np.random.default_rng(0)

    def words(count):
        return ["".join(word) for word in generator.choice(list("hjklmnopqrstu"), (count, 12))]

    artists, titles = list(generator.choice(words(5), 3000)), words(3000)
    for song in range(240):
        names, at = [artists[song], titles[song]], song // 2 % 12
        names[song % 2] = names[song % 2][:at] + "z" + names[song % 2][at + 1 :]
        artists.append(names[0])
        titles.append(names[1])
    compared, compare = [], duplicates.cpdist
    monkeypatch.setattr(
        duplicates, "cpdist", lambda a, b, **how: compared.append(len(a)) or compare(a, b, **how)
    )
    assert find_versions(artists, titles, 0.88) == [*range(3000), *range(240)]
    assert sum(compared) < 32 * len(titles)


@pytest.mark.parametrize("seed", range(4))
def test_the_choice_is_within_a_hair_of_the_best_of_all_subsets(seed):
    generator = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 8) / np.sum(1 / np.arange(1, 8))
    lists = [np.unique(generator.choice(7, 3, p=shares)) for _ in range(12)]
    genres = Genres(np.cumsum([0, *map(len, lists)]), np.concatenate(lists))

    def bits(songs):
        return entropy(np.bincount(np.concatenate([lists[song] for song in songs])), base=2)

    chosen = most_varied(np.arange(12), 4, genres, seed)
    assert len(set(chosen)) == 4
    assert genres.entropy(chosen) == pytest.approx(bits(chosen))
    assert bits(chosen) > max(map(bits, combinations(range(12), 4))) - 0.05


def test_the_balanced_set_takes_the_rare_genres_and_songs_without_one_last(tmp_path):
    genres = ["rock"] * 20 + ["ska", "fado"] + [""] * 5
    rows = [(f"{q}-{n}", g, mood) for q, mood in MOODS.items() for n, g in enumerate(genres)]
    rows = [("id", "genre", "tags"), *rows[:-4]]
    three = built(quadrant_keys(tmp_path, rows, per_quadrant=3))["balanced"]
    assert sorted(three["genres"]) == sorted(["fado", "rock", "ska"] * 4)
    most = built(quadrant_keys(tmp_path, rows))["balanced"]
    assert Counter(most["quadrant"]) == dict.fromkeys(MOODS, 23)
    assert Counter(most["genres"])[""] == 4


def test_the_seed_decides_the_set_and_the_order_of_rows_does_not(tmp_path):
    header, *rows = even_songs(20)

    def songs(rows, seed):
        keys = quadrant_keys(tmp_path, [header, *rows], per_quadrant=5, seed=seed)
        return list(built(keys)["balanced"]["song"])

    assert songs(rows, 1) == songs(rows[::-1], 1) != songs(rows, 2)


def test_ratings_on_another_scale_are_refused(tmp_path):
    keys = quadrant_keys(tmp_path, SONGS)
    write_rows(tmp_path / "w.csv", [("word", "valence", "arousal"), ("sad", 0.2, 0.3)])
    with pytest.raises(InputError, match=r"line 2: 'sad' .* from 1 to 9"):
        built(keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [({}, "one lexicon"), ({"wordnet_affect": "a", "centre": 0.3}, "`centre` has no effect")],
)
def test_settings_that_contradict_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        Build(tables="t.csv", **keys)


def test_4qaed_gets_its_published_quadrants_from_its_mood_tags_alone(data, tmp_path):
    songs = pd.read_csv(data / "4qaed" / "panda_dataset_taffc_metadata.csv", index_col="Song")
    songs[["MoodsStrSplit"]].to_csv(tmp_path / "moods.csv")
    keys = {"tables": tmp_path / "moods.csv"}
    keys["warriner"] = data / "lexicons" / "Ratings_Warriner_et_al.csv"
    complete = built(keys)["complete"].set_index("song")
    assert len(complete) == 859
    assert (complete["quadrant"] == songs["Quadrant"][complete.index]).mean() >= 0.99
    crossed = built(keys | {"centre_shape": "cross"})["complete"]
    assert (len(crossed), sum(crossed["quadrant"] == "Q2")) == (354, 5)


def test_onion_s_balanced_set_beats_twenty_draws_in_every_quadrant(data):
    tables = built({
        "tables": sorted((data / "onion").glob("*.tsv")),
        "warriner": data / "lexicons" / "Ratings_Warriner_et_al.csv",
        "require": ["genre"],
        "per_quadrant": 50,
    })  # fmt: skip

    def bits(songs):
        return entropy(songs["genres"].str.split("; ").explode().value_counts(), base=2)

    for row in tables["variety"].itertuples():
        sets = tables["complete"], tables["balanced"]
        pool, own = (songs[songs["quadrant"] == row.quadrant] for songs in sets)
        assert len(own) == 50
        assert bits(own) == pytest.approx(row.entropy, abs=1e-4)
        assert bits(own) > max(bits(pool.sample(50, random_state=seed)) for seed in range(20))
        assert row.entropy > row.random_best > row.random_mean
