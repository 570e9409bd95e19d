"""The same content under two ids shares a fold, and is named."""

import numpy as np
import pandas as pd
import pytest

from dataset_files import by_id, load, write
from merflow.datasets.groups import sharing
from merflow.datasets.load import traits


def frame(rows, columns=3):
    values = np.random.default_rng(0).normal(size=(max(rows) + 1, columns))[list(rows)]
    names = [f"x{number}" for number in range(columns)]
    return pd.DataFrame(values, pd.Index(list("abcdefghi")[: len(rows)], name="id"), names)


def groups(table):
    return "".join(by_id(table, "group").values())


@pytest.mark.parametrize("name", ["f.csv", "f.xlsx", "f.parquet"])
def test_identical_rows_share_a_group_and_are_named(name):
    rows = frame([0, 1, 0, 2]).assign(mood=["sad", "sad", "glad", "glad"])
    getattr(rows, {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}[name[2:]])(name)
    for _ in ("read", "cached"):
        table = load(features=name)
        assert groups(table) == "abad"
        remark = "'a' and 'c' have the same features, and share a fold. Their labels differ."
        assert remark in table.remarks


def test_rows_are_compared_by_the_values_of_their_chosen_features():
    write("f.csv", text="id,x,y,z,take\na,1,0,NA,1\nb,1.0,-0.0,,2\nc,1,0,0,3\nd,,,,4\ne,NA,,,5\n")
    assert groups(load(features="f.csv")) == "abcde"
    assert groups(load(features="f.csv", columns={"features": "[xyz]"})) == "aacde"


def test_a_copy_in_one_of_several_tables_counts_also_beside_audio():
    frame([0, 0, 1]).to_csv("mfcc.csv")
    write("audio/a.mp3", "audio/b.mp3", "audio/c.mp3")
    frame([3, 4, 5]).to_csv("words.csv")
    assert groups(load(audio="audio", features=["mfcc.csv", "words.csv"])) == "aac"


def test_a_few_flags_make_no_copies_but_a_table_of_repeated_songs_does():
    (frame([0, 1, 2] * 3) > 0).astype(int).to_csv("flags.csv")
    assert groups(load(features="flags.csv")) == "abcdefghi"
    frame([0, 1, 2] * 3, columns=10).to_csv("upsampled.csv")
    assert groups(load(features="upsampled.csv")) == "abcabcabc"


def test_a_row_is_known_in_another_dataset_whatever_its_format_and_order():
    frame([0, 1, 2]).to_csv("train.csv")
    frame([3, 2]).iloc[:, ::-1].to_parquet("test.parquet")
    songs = load(features="train.csv").songs + load(features="test.parquet").songs
    assert list(sharing(map(traits, songs))) == [(2, 4)]


def test_identical_lyrics_and_midi_share_a_group_and_are_named_beside_audio():
    write(*(f"audio/{song}.mp3" for song in "abcde"), "midi/e.mid", "lyrics/e.txt")
    write("midi/a.mid", "midi/b.mid", text="the same notes")
    write("lyrics/c.txt", "lyrics/d.lrc", text="the same words")
    table = load(audio="audio", midi="midi", lyrics="lyrics")
    assert groups(table) == "aacce"
    assert "'a' and 'b' have the same midi, and share a fold." in table.remarks
    assert "'c' and 'd' have the same lyrics, and share a fold." in table.remarks
