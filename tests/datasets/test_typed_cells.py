"""Ids, labels and numbers as people type them and as spreadsheets save them."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_files import by_id, load, write
from merflow.datasets.numbers import NumberReader
from merflow.errors import InputError

BOTH = {"label": ["Joy", "Fear"]}


def labelled(*rows, ids="abc", **keys):
    write(*(f"audio/{song}.mp3" for song in ids))
    return load(audio="audio", labels=write("labels.csv", text="\n".join(rows)), **keys)


def numbers(*rows):
    reader = NumberReader(Path("t.csv"), "xyz", "Correct it.")
    values = [value for line, row in enumerate(rows, 2) for value in reader.read(line, row)]
    reader.finish()
    return values


def test_ids_that_lost_their_zeros_match_in_labels_and_splits():
    split = {"train": write("train.txt", text="2\n5\n"), "test": write("test.txt", text="140\n")}
    ids = ["000002", "000005", "000140"]
    table = labelled("track_id,mood", "2,sad", "5.0,glad", "140,sad", ids=ids, split=split)
    assert by_id(table, "label") == dict(zip(ids, ["sad", "glad", "sad"], strict=True))
    assert list(by_id(table, "split").values()) == ["train", "train", "test"]
    assert "'2' as '000002', '5.0' as '000005'" in " ".join(table.remarks)


def test_a_number_that_could_mean_two_songs_or_a_listed_one_means_none():
    table = labelled("id,mood", "1,sad", "2,sad", "02,glad", ids=["01", "001", "02"])
    assert by_id(table, "label") == {"02": "glad"}
    assert [song for song, _ in table.skipped] == ["1", "2"]


def test_a_full_stop_and_wide_letters_make_no_new_class():
    rows = ["a,sad", "b,sad", "c,Sad.", "d,\uff53\uff41\uff44", "e,\uff31\uff11."]
    assert labelled("id,mood", *rows, ids="abcde").classes == ("Q1", "sad")


@pytest.mark.parametrize(
    ("yes", "no"),
    [("TRUE", "FALSE"), ("WAHR", "FALSCH"), ("Y", "N"), ("✓", ""), ("X", "-"), ("1,00", "0,00"),
     ("1.0E+00", "0.0E+00"), ("\uff11", "\uff10")],
)  # fmt: skip
def test_marks_of_multi_label_columns(yes, no):
    table = labelled("id;Joy;Fear", f"a;{yes};{no}", f"b;{yes};{yes}", columns=BOTH)
    assert (table.kind, by_id(table, "label")) == ("multi", {"a": ("Joy",), "b": ("Joy", "Fear")})


def test_rows_of_sums_do_not_turn_labels_into_values():
    rows = ["id,Joy,Fear", "a,1,0", "b,1,1", "c,1,1", "d,0,0"]
    table = labelled(*rows, "Total:,3,2", "Average,0.75,0.5", ids="abcd", columns=BOTH)
    assert (table.kind, len(table.songs), table.skipped) == ("multi", 4, [])
    assert "line 6: 'Total:' is taken for a summary" in " ".join(table.remarks)
    with pytest.raises(InputError, match="line 6: '3' stands among labels that are 0 or 1"):
        labelled(*rows, "Summe,3,2", ids="abcd", columns=BOTH)


def test_a_song_may_be_called_mean():
    assert by_id(labelled("id,mood", "Mean,sad", ids=["Mean"]), "label") == {"Mean": "sad"}
    rows = "Title,Lyrics\nHome,words that go on and on\nMean,other words that go on\nTotal,\n"
    table = load(labels=write("t.csv", text=rows), columns={"label": []})
    assert (list(by_id(table, "id")), table.skipped) == (["Home", "Mean"], [])


@pytest.mark.parametrize("both", ['"joy, fear"', "Fear;joy", "joy|fear|", "\"['fear', 'joy']\""])
def test_several_labels_in_a_cell_make_a_multi_label_study(both):
    table = labelled("id,mood,year", f"a,{both},1", "b,fear,1", "c,fear,1", "d,,1", ids="abcd")
    assert (table.kind, table.classes) == ("multi", ("fear", "joy"))
    assert by_id(table, "label") == {"a": ("fear", "joy"), "b": ("fear",), "c": ("fear",)}
    assert table.skipped == [("d", "its label is blank or incomplete")]


def test_a_comma_in_the_name_of_a_class_makes_no_list():
    rows = ["id;mood", "a;glad, tense", "b;glad, calm", "c;sad, calm"]
    assert labelled(*rows).classes == ("glad, calm", "glad, tense", "sad, calm")
    assert labelled(*rows, columns={"label": ["mood"]}).classes == ("calm", "glad", "sad", "tense")
    assert labelled(*rows, "d;calm, tense, sad", ids="abcd").kind == "multi"


@pytest.mark.parametrize(
    "cells",
    [
        ["high, high", "high, low", "low, high", "low, low"],
        ["high|high", "high|low", "low|high", "neutral"],
        ["+,+", "+,-", "-,+", "-,-"],
        ["1,0", "2,0", "3,0", "0"],
    ],
)
def test_coordinates_and_decimal_commas_are_classes(cells):
    table = labelled("id;mood", *map("{};{}".format, "abcd", cells), ids="abcd")
    assert (table.kind, len(table.classes)) == ("single", 4)


def test_one_cell_with_two_labels_does_not_change_the_kind_of_study():
    rows = ["id;mood", *(f"{song};sad" for song in "abcdefghij"), "k;sad, calm"]
    with pytest.raises(InputError, match=r"line 12: 'sad, calm' is several labels.*\[Mood\]"):
        labelled(*rows, ids="abcdefghijk")


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        ([["1,200.25", "1,800"], ["0.5", "2,400"]], [1200.25, 1800, 0.5, 2400]),
        ([["1.200,25", "1.800"], ["2.400"], ["1,250"]], [1200.25, 1800, 2400, 1.25]),
        ([["1\u00a0200,25", "1 800"], ["1'000", "1,250"]], [1200.25, 1800, 1000, 1.25]),
        ([["1,234,567", "1,250"]], [1234567, 1250]),
        ([["45%", "\u22120.5", "\uff0d\uff10\uff0e\uff18"]], [0.45, -0.5, -0.8]),
    ],
)  # fmt: skip
def test_formatted_numbers(rows, values):
    assert numbers(*rows) == values


@pytest.mark.parametrize(
    "rows",
    [[["0.5"], ["1,250"]], [["1,250"], ["1,234,567"]], [["1.250"], ["1.200,5"]],
     [["1.5", "1.200,5"]], [["1,200.5"], ["1.200,5"]],
     [["1,200.5", "0,5"]], [["(0.8)"]], [["1,2,3"]]],
)  # fmt: skip
def test_numbers_that_could_mean_two_things_are_refused(rows):
    with pytest.raises(InputError, match=r"t\.csv, line \d: '.+' in the column '[xy]'"):
        numbers(*rows)


@given(
    st.lists(st.tuples(st.integers(-(10**9), 10**9), st.integers(0, 3)), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_a_formatted_number_is_read_rightly_or_refused(parts, marks):
    values = [whole / 10**digits for whole, digits in parts]
    cells = [f"{whole / 10**digits:,.{digits}f}" for whole, digits in parts]
    cells = [cell.translate(str.maketrans(",.", marks)) for cell in cells]
    # With no cell to show otherwise, 1.250 has a decimal point.
    cells.append("0.5".replace(".", marks[1]))
    try:
        read = numbers(*([cell] for cell in cells))
    except InputError:
        assert any(cell.count(marks[0]) == 1 and marks[1] not in cell for cell in cells)
    else:
        assert all(map(math.isclose, read, values))
