"""Plutchik's emotions from tags: trigger words, weights, rules, and the lexicon as published."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from merflow.errors import InputError
from merflow.labels.associations import association_rules, opposites
from merflow.labels.lexicons import lexicon_files, read_affect
from merflow.labels.plutchik import EMOTIONS
from merflow.labels.settings import Build
from merflow.labels.triggers import Triggers
from tagged_songs import built, by_song, emotion_keys


def emotions_of(tag, keys):
    build = Build(**keys)
    found = Triggers(read_affect(lexicon_files(build)), build).find(tag)
    return [trigger.emotion for trigger in found if not trigger.ignored]


@pytest.mark.parametrize(
    ("tag", "emotions"),
    [
        ("Makes me HAPPY!", ["joy"]), ("happy-sad", ["joy", "sadness"]), ("so fed up", ["anger"]),
        ("grieving", ["sadness"]), ("calms", ["trust"]), ("i love this sad song", ["sadness"]),
        ("love this song", []), ("loved", []), ("likes", []), ("black metal", []), ("thing", []),
        ("not very happy", []), ("isn't sad", []), ("crusade", []), ("eerie", []),
    ],
)  # fmt: skip
def test_trigger_words(tmp_path, tag, emotions):
    assert emotions_of(tag, emotion_keys(tmp_path, [])) == emotions


def test_the_config_adds_corrects_and_ignores_words(tmp_path):
    own = {"chill": "trust", "Hype": "anticipation"}
    keys = emotion_keys(tmp_path, [], emotions=own, ignore=["calm", "Happy Mondays"])
    assert emotions_of("chill hype calm", keys) == ["trust", "anticipation"]
    assert emotions_of("like happy mondays", keys) == []
    assert emotions_of("happy fridays", keys) == ["joy"]


SONGS = [
    ("id", "artist", "genres", "tags"),
    ("heaviest", "A", "", "{'sad': 40, 'sad songs': 40, 'happy': 60, 'calm': 5}"),
    ("summed", "B", "", "{'sad': 40, 'grieving': 6, 'happy': 40}"),
    ("tied", "C", "", "{'calm': 9, 'happy': 9}"),
    ("light", "D", "", "{'sad': 5}"),
    ("liked", "E", "", "{'love this song': 100}"),
    ("named", "Sad Wrens", "happy hardcore", "{'sad wrens': 100, 'happy hardcore': 100}"),
    ("unweighted", "G", "", "calm"),
]


def test_multi_and_single_labels(tmp_path):
    tables = built(emotion_keys(tmp_path, SONGS))
    marks = tables["multi"].set_index("song")[list(EMOTIONS)]
    assert {song: list(row.index[row == 1]) for song, row in marks.iterrows()} == {
        "heaviest": ["joy", "sadness"],
        "summed": ["joy", "sadness"],
        "tied": ["joy", "trust"],
        "unweighted": ["trust"],
    }
    single = {"heaviest": "joy", "summed": "sadness", "unweighted": "trust"}
    assert by_song(tables["single"], "emotion") == single
    assert set(tables["removed"]["song"]) == {"light", "liked", "named"}
    words = tables["words"].set_index(["word", "ignored"])
    assert list(words.loc["sad", ""]) == ["sadness", 2, "sad; sad songs"]
    assert list(words.loc["love", "ambiguous"]) == ["trust", 1, "love this song"]


def test_a_rare_emotion_can_be_left_out_of_the_single_label_set(tmp_path):
    rows = [*SONGS, ("another", "H", "", "sad")]
    tables = built(emotion_keys(tmp_path, rows, min_songs=2))
    assert by_song(tables["single"], "emotion") == {"another": "sadness", "summed": "sadness"}
    assert len(tables["multi"]) == 5


def test_rules_are_those_of_the_definition():
    marks = pd.DataFrame(np.random.default_rng(0).random((200, 5)) < 0.4, columns=list("abcde"))
    sets = [list(own) for size in range(1, 6) for own in combinations("abcde", size)]
    share = {" + ".join(own): marks[own].all(axis=1).mean() for own in sets}
    expected = {}
    for given in sets:
        for then in (own for own in sets if set(own).isdisjoint(given)):
            first, second, both = map(" + ".join, (given, then, sorted(given + then)))
            if share[both] >= 0.05 and (confidence := share[both] / share[first]) >= 0.3:
                measures = share[both], confidence, confidence / share[second]
                expected[first, second] = pytest.approx(measures, abs=1e-4)
    rules = association_rules(marks, 0.05, 0.3).itertuples()
    assert any("+" in given for given, _ in expected)
    assert {(r.given, r.then): (r.support, r.confidence, r.lift) for r in rules} == expected


def test_opposites_are_plutchik_s():
    marks = pd.DataFrame(False, range(4), EMOTIONS)
    marks.loc[:1, ["joy", "sadness"]] = True
    assert opposites(marks).to_numpy().tolist() == [
        ["joy", "sadness", 2, 1],
        ["trust", "disgust", 0, 0],
        ["fear", "anger", 0, 0],
        ["surprise", "anticipation", 0, 0],
    ]


def write_published_layout(folder, notice="  1 a notice\n"):
    """Synsets lie at byte 13, if the notice keeps its length."""
    synsets = {"noun": "n 02 pity 0 Fellow_feeling 1", "adj": "s 01 sorry-ish(p) 0"}
    (words := folder / "wordnet" / "dict").mkdir(parents=True, exist_ok=True)
    for kind in ("noun", "adj", "verb", "adv"):
        (words / f"data.{kind}").write_text(f"{notice}00000013 12 {synsets.get(kind)} 000 | so\n")
    (affect := folder / "domains" / "wn-affect-1.1").mkdir(parents=True, exist_ok=True)
    (affect / "a-hierarchy.xml").write_text(
        '<categ-list><categ name="root"/><categ name="liking" isa="root"/>'
        '<categ name="simpathy" isa="liking"/></categ-list>'
    )
    (affect / "a-synsets.xml").write_text(
        '<syn-list><noun-syn-list><noun-syn id="n#00000013" categ="sympathy"/></noun-syn-list>'
        '<adj-syn-list><adj-syn id="a#00000013" noun-id="n#00000013"/></adj-syn-list></syn-list>'
    )
    return {"tables": "t", "wordnet_affect": folder / "domains", "wordnet": folder / "wordnet"}


def test_wordnet_affect_is_read_in_its_published_layout(tmp_path):
    keys = write_published_layout(tmp_path)
    assert emotions_of("pity, fellow feeling, sorry-ish", keys) == ["joy"] * 3
    with pytest.raises(InputError, match=r"name WordNet 1\.6"):
        emotions_of("pity", keys | {"wordnet": None})
    with pytest.raises(InputError, match=r"needs version 1\.6"):
        emotions_of("pity", write_published_layout(tmp_path, "  1 another version\n"))


def test_onion_gets_emotions_and_liking_a_song_gives_none(data):
    keys = {
        "tables": sorted((data / "onion").glob("*.tsv")),
        "wordnet_affect": data / "lexicons" / "wordnet-affect.tsv",
    }
    for tag in ("love this song", "I love this song", "loved", "songs i like", "amazing", "blues"):
        assert emotions_of(tag, keys) == []
    assert emotions_of("angry, scary and sad", keys) == ["anger", "fear", "sadness"]
    tables = built(keys)
    assert (tables["emotions"]["multi"] > 0).all()
    joy_and_sadness = tables["opposites"].iloc[0]
    assert joy_and_sadness["songs"] < joy_and_sadness["by_chance"] / 2
