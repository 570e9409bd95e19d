import bz2
import csv
import gzip
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_files import write
from merflow.datasets.columns import expected_names
from merflow.datasets.tables import read_table
from merflow.errors import InputError

CLEAN = "Song,Artist,Mood\n001,Björk,sad\n1e5,=cmd(),happy\nNA,<script>,sad\n"
CELLS = [line.split(",") for line in CLEAN.splitlines()]


def cells(path):
    table = read_table(Path(path), expected_names())
    return [table.header, *(row for _, row in table.rows())]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,\n")),
        "\ufeff" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Moods of my songs\n\n" + CLEAN,
        "Title,,\nExported,2024,\n,,\n" + CLEAN,
        "Moods, by me, for you\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\nNA", "\nSong,Artist,Mood\nNA"),
        CLEAN.replace("\nNA", "\n\ufeffSong,Artist,Mood\nNA"),
        CLEAN.replace("sad\n", "sad,,\n"),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_spreadsheets_ways_give_the_clean_table(text):
    Path("t.csv").write_bytes(text.encode())
    assert cells("t.csv") == CELLS


@pytest.mark.parametrize(("name", "codec"), [("t.tsv.bz2", bz2), ("t.csv.GZ", gzip)])
def test_compressed_tables_are_read_and_cut_ones_refused(name, codec):
    packed = codec.compress(CLEAN.encode())
    Path(name).write_bytes(packed)
    assert cells(name) == CELLS
    Path(name).write_bytes(packed[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        cells(name)


def test_a_flipped_bit_in_bzip2_is_refused_or_harmless():
    packed, refused = bz2.compress(CLEAN.encode()), 0
    for place in range(len(packed)):
        Path("t.csv.bz2").write_bytes(
            packed[:place] + bytes([packed[place] ^ 4]) + packed[place + 1 :]
        )
        try:
            assert cells("t.csv.bz2") == CELLS
        except InputError:
            refused += 1
    assert refused > 0.9 * len(packed)


def test_bzip2_in_several_streams_is_read_whole():
    """As pbzip2 writes it."""
    Path("t.csv.bz2").write_bytes(b"".join(map(bz2.compress, CLEAN.encode().splitlines(True))))
    assert cells("t.csv.bz2") == CELLS


def test_a_workbook_gives_the_sheet_with_the_table_and_ids_as_shown():
    book = openpyxl.Workbook()
    book.active.append(["Some notes"])
    sheet = book.create_sheet("Labels")
    for row in [["My labels"], [], *CELLS]:
        sheet.append(row)
    sheet["A4"], sheet["A4"].number_format = 1, "000"
    sheet["B5"].data_type = "s"
    book.save("t.xlsx")
    assert cells("t.xlsx") == CELLS
    book.copy_worksheet(sheet)
    book.save("t.xlsx")
    with pytest.raises(InputError, match="'Labels', 'Labels Copy'"):
        cells("t.xlsx")


def test_decimal_commas_do_not_pass_for_the_delimiter():
    write("t.csv", text="id;a;b\nx;0,5;1,5\ny;0,25;2,5\n")
    assert cells("t.csv") == [["id", "a", "b"], ["x", "0,5", "1,5"], ["y", "0,25", "2,5"]]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_excels_unicode_text_is_read_also_when_compressed(encoding):
    content = ("\ufeff" + CLEAN.replace(",", "\t").replace("\n", "\r\n")).encode(encoding)
    Path("t.txt").write_bytes(content)
    Path("t.txt.gz").write_bytes(gzip.compress(content))
    assert cells("t.txt") == cells("t.txt.gz") == CELLS


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("cp1252", "line 2 is not UTF-8, near '001,Bj.rk,sad'"), ("utf-16-le", "line 2 is not UTF-8")],
)
def test_an_encoding_that_cannot_be_known_is_refused_with_the_way_out(encoding, cause):
    Path("t.csv").write_bytes(CLEAN.encode(encoding))
    with pytest.raises(InputError, match=rf"t\.csv: {cause}.*CSV UTF-8"):
        cells("t.csv")


def test_a_tsv_without_quoting_keeps_its_quotation_marks():
    rows = [["id", "artist", "title"], ["a", '"Weird Al" Yankovic', "Fat"], ["b", "X", '12" mix']]
    text = "".join("\t".join(row) + "\n" for row in rows)
    assert cells(write("t.tsv", text=text)) == rows
    with pytest.raises(InputError, match="line 4: a quotation mark"):
        cells(write("t.tsv", text=text + 'c\t"Heroes\tX\nd\tY\t"Help" me\n'))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", CLEAN + "x,Earth, Wind,sad\n", "line 5: 'sad' lies beyond the 3 columns"),
        ("t.csv", CLEAN.replace("Björk", '"Björk'), "line 2: a quotation mark"),
        ("t.csv", "\n,,\n", "is empty"),
        ("t.xls", CLEAN, r"\.xlsx"),
        ("t.xlsx", CLEAN, "cannot be read"),
        ("t.parquet", CLEAN, "cannot be read"),
        ("t.csv.gz", CLEAN, "cannot be read"),
    ],
)
def test_a_broken_table_is_refused_with_the_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        cells(write(name, text=text))


@given(
    st.lists(st.text("aé1 ,;|\t\"'\n", max_size=12).map(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_whatever_the_csv_module_writes_is_read_back(texts, delimiter):
    rows = [["id", "title", "mood"], *([f"s{n}", text, "sad"] for n, text in enumerate(texts))]
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert cells("t.csv") == rows
