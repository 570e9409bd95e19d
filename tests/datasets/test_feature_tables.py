import numpy as np
import pandas as pd
import pytest

from dataset_files import by_id, load, write
from merflow.datasets.feature_tables import read_features
from merflow.datasets.settings import Source
from merflow.errors import InputError


def features(text, ids="ab", **keys):
    return read_features(Source(features=write("f.csv", text=text), **keys), list(ids))


def test_ids_labels_and_row_numbers_are_never_features():
    text = "Unnamed: 0,SongID,x,Artist,album,valence,4Q\n0,a,1,X,7,0.1,1\n1,b,2,Y,8,0.2,2\n"
    assert features(text, "ba", group="album").to_dict() == {"x": {"b": 2, "a": 1}}
    chosen = features(text, columns={"features": ["a*", "valence", "x"]})
    assert list(chosen) == ["x", "album", "valence"]
    table = load(features="f.csv")
    assert by_id(table, "label") == {"a": "Q1", "b": "Q2"}
    assert table.songs[0].key != table.songs[1].key
    assert "f.csv: not used as features: 'valence'." in table.remarks


def test_decimal_commas_and_nulls():
    frame = features("id;x;y;z\na;1,250;NA;-inf\nb;-2,5e-1;;3\n")
    np.testing.assert_array_equal(frame, [[1.25, np.nan, np.nan], [-0.25, np.nan, 3]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\na,1\nb,high\n", "line 3: 'high' in the column 'x'.*features"),
        ('id,x\na,"1,234"\nb,5\n', "line 2: '1,234'.*thousands"),
        ("id;x\na;0,5\nb;1.234\n", "line 2: '0,5'.*line 3: '1.234'"),
        ("id,x\na,1\na,2\n", "lines 2 and 3: 'a'"),
        ("id,x,x\na,1,2\n", "two columns are named 'x'"),
        ("x,y\n1,2\n", "usual name for ids"),
        ("id,mood\na,sad\n", "no feature"),
    ],
)
def test_doubt_stops_the_run_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        features(text)


def test_a_column_of_words_is_named_and_left_out():
    assert list(features("id,x,genre\na,1,rock\nb,2,\n")) == ["x"]
    assert load(features="f.csv").remarks == ["f.csv: not used as features: 'genre'."]


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,x,y\na,1,(0.5)\n", "line 2: '.0.5.'"), ("id,x\na,1\nTotal,1\n", "line 3: 'Total'")],
)
def test_odd_numbers_and_a_row_of_totals_are_refused_before_any_work(text, message):
    with pytest.raises(InputError, match=message):
        load(features=write("f.csv", text=text))


def test_several_tables_join_by_id_with_a_separate_label_table():
    values = np.random.default_rng(0).normal(size=(3, 2))
    frame = pd.DataFrame(values, index=["001", "002", "003"], columns=["x", "y"])
    frame.to_parquet("mfcc.parquet")
    frame[1:].to_csv("chroma.tsv.bz2", sep="\t")
    write("l.csv", text="id,mood\n001,sad\n002,glad\n009,sad\n")
    keys = {"features": ["mfcc.parquet", "chroma.tsv.bz2"], "labels": "l.csv"}
    table = load(**keys)
    assert table == load(**keys)  # now from the cache
    assert [song for song, _ in table.skipped] == ["009"]
    assert "1 of 2 songs have no row in chroma.tsv.bz2: '001'." in table.remarks
    joined = read_features(Source(**keys), list(by_id(table, "id")))
    assert list(joined) == ["mfcc.x", "mfcc.y", "chroma.x", "chroma.y"]
    np.testing.assert_array_equal(joined, [[*values[0], np.nan, np.nan], [*values[1]] * 2])


def test_the_key_follows_the_values_and_the_choice_of_columns():
    write("f.csv", text="id,x,y\na,1,2\n")
    keys = {load(features="f.csv", columns={"features": p}).songs[0].key for p in ("*", "x")}
    write("f.csv", text="id,x,y\na,1,2.5\n")
    assert len(keys | {load(features="f.csv").songs[0].key}) == 3


def test_the_key_follows_the_names_of_several_tables_since_their_features_do():
    write("a.csv", text="song,x\n1,2\n")
    write("b.csv", "c.csv", text="song,y\n1,3\n")
    before, after = (by_id(load(features=["a.csv", own]), "key") for own in ("b.csv", "c.csv"))
    assert before != after
