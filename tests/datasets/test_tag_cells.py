"""Tags are read from cells and tables in every usual form, and nothing in them is run."""

import json
import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.datasets.tag_cells import parse_tags
from merflow.errors import InputError
from tagged_songs import built, by_song, quadrant_keys, write_rows


def parsed(cell, separator=None):
    pairs = zip(*parse_tags(cell, separator), strict=True)
    return {tag: None if math.isnan(weight) else weight for tag, weight in pairs}


@pytest.mark.parametrize(
    "cell",
    ["sad; hip hop", "sad,hip hop", "sad|hip hop|", "['sad', 'hip hop']", '["sad","hip hop"]',
     "['sad' 'hip hop']", "{'sad', 'hip hop'}", "[sad, hip hop]", "(u'sad', u'hip hop')"],
)  # fmt: skip
def test_lists(cell):
    assert parsed(cell) == {"sad": None, "hip hop": None}


@pytest.mark.parametrize(
    "cell",
    ["{'sad': 80, '90s': 2.5}", "[('sad', 80), ('90s', 2.5)]", '[["sad", "80"], ["90s", "2.5"]]',
     "sad:80; 90s: 2.5", "{sad: 80, 90s: 2.5}"],
)  # fmt: skip
def test_weights(cell):
    assert parsed(cell) == {"sad": 80, "90s": 2.5}


@pytest.mark.parametrize("cell", ["[]", "{}", "set()", "nan", " ; "])
def test_no_tags(cell):
    assert parsed(cell) == {}


def test_numbers_and_brackets_may_be_tags():
    assert parsed("['1999', '2000']") == {"1999": None, "2000": None}
    assert parsed("[live]; 4:44") == {"[live]": None, "4:44": None}
    assert parsed("folk, world/pop", "/") == {"folk, world": None, "pop": None}


@given(st.dictionaries(st.text(), st.integers(0, 100), min_size=1))
def test_whatever_python_or_json_wrote_is_read_back(tags):
    for write in (repr, json.dumps):
        assert parsed(write(tags)) == parsed(write(list(tags.items()))) == tags
        assert list(parsed(write(list(tags)))) == list(tags)


def test_code_is_text_or_refused_and_never_run(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert parsed(code, ";") == {code: None}
    for cell in (f"['sad', {code}]", f"{{'sad': {code}}}", "['sad', 'ca", "{'sad': 9, 'calm'}"):
        with pytest.raises(InputError, match=r"tags\.csv, line 3: .* is cut short, or holds more"):
            built(quadrant_keys(tmp_path, [("id", "tags"), ("a", "sad"), ("b", cell)]))
    assert not (tmp_path / "ran").exists()


def test_tables_are_joined_by_id_whatever_their_order_and_format(tmp_path):
    keys = quadrant_keys(tmp_path, [("id", "(tag, weight)"), ("001", "{'Sad': 9}"), ("1", "calm")])
    names = [("id", "artist", "song"), ("1", "B", "Two"), ("001", "A", "One")]
    genres = pd.DataFrame({"id": ["1", "001"], "genre": [["Pop", "ska"], []]})
    genres.to_parquet(tmp_path / "genres.parquet")
    keys["tables"] += [write_rows(tmp_path / "names.csv", names, delimiter=";")]
    keys["tables"] += [tmp_path / "genres.parquet"]
    assert built(keys)["complete"].iloc[:, :5].to_numpy().tolist() == [
        ["001", "Q3", "A", "One", ""],
        ["1", "Q4", "B", "Two", "pop; ska"],
    ]


def test_a_row_for_each_tag_and_a_repeated_tag_counts_once(tmp_path):
    rows = [("id", "tag", "n"), ("a", "sad", 30), ("a", "SAD", 30), ("a", "angry", 50)]
    tables = built(quadrant_keys(tmp_path, rows, columns={"weight": "n"}))
    assert by_song(tables["complete"], "agreement") == {"a": 50 / 80}


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        ([("id", "words"), ("a", "sad")], {}, "usual name for tags"),
        ([("id", "tags"), ("a", "sad")], {"columns": {"tags": "tgas"}}, "no column is named"),
        ([("id", "tags"), ("a", "sad")], {"require": ["genre"]}, "usual name for genres"),
        ([("id", "tags")], {}, "no rows"),
        ([("id", "tags"), ("a", "sad"), ("", "sad")], {}, "line 3: the row has no id"),
        ([("id", "tags"), ("a", "sad calm")], {}, "such as 'sad calm'"),
        ([("id", "tags"), ("a", "{'sad': 0.9}")], {}, "Lower `weights_above`"),
        ([("title", "artist", "tags"), ("Hi", "A", "sad"), ("Hi", "B", "sad")], {}, "its own"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_the_way_out(tmp_path, rows, keys, message):
    with pytest.raises(InputError, match=message):
        built(quadrant_keys(tmp_path, rows, **keys))


def test_a_table_with_other_ids_is_refused(tmp_path):
    keys = quadrant_keys(tmp_path, [("id", "tags"), ("007", "sad")])
    keys["tables"].append(write_rows(tmp_path / "names.csv", [("id", "artist"), ("7", "A")]))
    with pytest.raises(InputError, match=r"names\.csv: no id .*'7'.*'007'"):
        built(keys)
    with pytest.raises(InputError, match=r"tags\.csv: no id"):
        built(keys | {"tables": keys["tables"][::-1]})


def test_a_second_table_of_tags_may_add_songs(tmp_path):
    keys = quadrant_keys(tmp_path, [("id", "tags"), ("a", "sad")])
    keys["tables"].append(write_rows(tmp_path / "more.csv", [("id", "moods"), ("b", "calm")]))
    assert by_song(built(keys)["complete"], "quadrant") == {"a": "Q3", "b": "Q4"}
