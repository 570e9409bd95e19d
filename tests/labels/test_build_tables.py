"""A build's tables, lexicons and sheets as spreadsheets save them."""

import pytest

from merflow.errors import InputError
from merflow.labels.catalogue import read_catalogue
from merflow.labels.lexicons import read_affect, read_ratings
from merflow.labels.settings import Build
from merflow.labels.sheets import FORMAT, read_sheet
from tagged_songs import quadrant_keys, write_rows


def weighted(folder, *rows):
    keys = quadrant_keys(folder, [("id", "tag", "n"), *rows], columns={"weight": "n"})
    return read_catalogue(Build(**keys))


def test_a_weight_with_a_thousands_separator_is_not_a_thousand_times_too_small(tmp_path):
    rows = [("a", "sad", "1,500"), ("a", "calm", "80")]
    with pytest.raises(InputError, match=r"line 2: '1,500' in the column 'n'.*thousands"):
        weighted(tmp_path, *rows)
    catalogue = weighted(tmp_path, ("a", "dark", "1,200,000"), *rows)
    assert catalogue.tags.weight.tolist() == [1_200_000, 1500, 80]


def test_rows_of_units_and_totals_are_no_songs_and_a_full_stop_makes_no_tag(tmp_path):
    rows = [("", "", "(count)"), ("a", "Sad.", 9), ("Mean", "sad", 7), ("Total", "", 16)]
    catalogue = weighted(tmp_path, *rows)
    assert (catalogue.ids, catalogue.tags.names) == (["Mean", "a"], ["sad"])


def test_readers_get_the_lyrics_as_written_or_the_build_says_why_not(tmp_path):
    (tmp_path / "a.txt").write_bytes("corazón".encode("utf-16"))
    (tmp_path / "b.txt").write_bytes("corazón".encode("cp1252"))
    keys = quadrant_keys(tmp_path, [("id", "tags"), ("a", "sad"), ("b", "sad")], lyrics=tmp_path)
    catalogue = read_catalogue(Build(**keys))
    assert catalogue.lyrics_of(0) == "corazón"
    with pytest.raises(InputError, match=r"b\.txt: line 1 is not UTF-8"):
        catalogue.lyrics_of(1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no words in the column 'word'"),
        ([("sad", 2, 3), ("sad", 8, 3)], "line 3: 'sad' is rated otherwise above"),
        ([("sad", "", 3)], "line 2: 'sad' is rated '', '3', but needs two ratings"),
    ],
)
def test_a_lexicon_that_says_nothing_or_two_things_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_ratings(write_rows(tmp_path / "w.csv", [("word", "valence", "arousal"), *rows]))


def test_a_lexicons_units_case_and_spaces_do_no_harm(tmp_path):
    rows = [("word", "valence", "arousal"), ("", "1-9", "1-9"), ("sad", 1, 3)]
    assert read_ratings(write_rows(tmp_path / "w.csv", rows)) == {"sad": (-1, -0.5)}
    file = write_rows(tmp_path / "a.csv", [("Word", "Category"), ("sad", "Negative / Sadness")])
    assert read_affect([file]) == {"sad": [["negative", "sadness"]]}


def test_answers_as_listeners_type_them(tmp_path):
    answers = ["Q1.", "2.0", "q 3", "\uff31\uff14", "Unclear."]
    rows = [(answer, "Audio", "k1", FORMAT) for answer in answers]
    file = write_rows(tmp_path / "s.csv", [("answer", "medium", "key", "format"), *rows])
    entries = read_sheet(file)
    assert [entry.answer for entry in entries] == ["Q1", "Q2", "Q3", "Q4", "unclear"]
    assert {entry.medium for entry in entries} == {"audio"}
