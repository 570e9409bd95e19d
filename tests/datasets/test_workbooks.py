"""Workbooks as researchers keep them."""

import datetime
import warnings
from zipfile import ZipFile

import openpyxl
import pytest

from dataset_files import by_id, load, write
from merflow.errors import InputError

HEADER = ("Song", "Artist", "Mood")


def workbook(*rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    book.save("t.xlsx")
    return book


def edit_sheet(old, new):
    """Put in what Excel writes and openpyxl does not."""
    with ZipFile("t.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    with ZipFile("t.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new) if "sheet1" in name else content)


def songs(ids="abc", **keys):
    write(*(f"audio/{song}.mp3" for song in ids))
    return load(audio="audio", labels="t.xlsx", **keys)


def test_a_merged_cell_stands_for_each_of_its_rows():
    rows = [("a", "X", "sad"), ("b", None, "glad"), ("c",), ("d", None, "sad")]
    workbook(["My songs"], HEADER, *rows, merged=["A1:C1", "B3:B4", "C4:C5"])
    table = songs("abcd")
    assert by_id(table, "label") == {"a": "sad", "b": "glad", "c": "glad", "d": "sad"}
    assert by_id(table, "group") == {"a": "a", "b": "a", "c": "c", "d": "d"}


def test_a_header_of_two_rows_gives_the_names_above_the_values():
    rows = [("Song", "Ratings"), (None, "Valence", "Arousal"), ("a", 0.5, -1), ("b", 0.25, 1)]
    workbook(*rows, merged=["A1:A2", "B1:C1"])
    assert by_id(songs("ab"), "label") == {"a": (0.5, -1), "b": (0.25, 1)}


def test_a_formula_gives_its_value_and_is_refused_if_it_has_none():
    workbook(HEADER, ("a", "X", "sad"), ("b", "=B2", "glad"), ("c", '=""', "sad"))
    with pytest.raises(InputError, match="cell B3 of the sheet 'Sheet' is a formula"):
        songs()
    edit_sheet(b'"B3"><f>B2</f><v />', b'"B3" t="str"><f>B2</f><v>X</v>')
    edit_sheet(b'"B4"><f>', b'"B4" t="str"><f>')
    assert by_id(songs(), "artist") == {"a": "X", "b": "X", "c": ""}


def test_checkboxes_are_labels():
    workbook(("Song", "Joy", "Fear"), ("a", True, False), ("b", True, True))
    table = songs("ab", columns={"label": ["Joy", "Fear"]})
    assert by_id(table, "label") == {"a": ("Joy",), "b": ("Joy", "Fear")}


def test_ids_that_became_numbers_are_found_and_those_that_became_dates_are_explained():
    workbook(HEADER, (8, "X", "sad"), (datetime.datetime(2024, 1, 2), "Y", "glad"))
    table = songs(["008", "1-2"])
    assert by_id(table, "label") == {"008": "sad"}
    assert "format its column as text" in dict(table.skipped)["2024-01-02 00:00:00"]


def test_pasted_lyrics_keep_their_line_breaks():
    workbook(("Title", "Lyrics"), ("Rain", "Rain falls on me_x000D_\nand on you_x000D_too"))
    (song,) = load(labels="t.xlsx", columns={"label": []}).songs
    assert song.lyrics == "Rain falls on me\nand on you\ntoo"


def test_hiding_the_other_sheets_chooses_the_table():
    book = workbook(HEADER, ("a", "X", "sad"))
    book.copy_worksheet(book.active)["C2"] = "glad"
    book.save("t.xlsx")
    with pytest.raises(InputError, match="Hide the others"):
        songs("a")
    book.active.sheet_state = "hidden"
    book.save("t.xlsx")
    assert by_id(songs("a"), "label") == {"a": "glad"}


def test_a_drop_down_menu_causes_no_warning():
    workbook(HEADER, ("a", "X", "sad"))
    menu = b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst>'
    edit_sheet(b"</worksheet>", menu + b"</worksheet>")
    with warnings.catch_warnings(action="error"):
        assert by_id(songs("a"), "label") == {"a": "sad"}


@pytest.mark.parametrize(
    ("old", "new"), [(b"</sheetData>", b""), (b"<v>7</v>", b"<v>x</v>"), (b't="n"', b's="99"')]
)
def test_a_damaged_sheet_is_refused_by_name(old, new):
    workbook(HEADER, (7, "X", "sad"))
    edit_sheet(old, new)
    with pytest.raises(InputError, match=r"t\.xlsx: cannot be read as a workbook"):
        songs("7")
