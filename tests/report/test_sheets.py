import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up_study import made_up_study
from merflow.report.sheets import read_tsv, write_tsv

FORMULAS = ["=cmd()", "+1+1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1", "-"]


def round_trip(folder, frame):
    write_tsv(folder / "table.tsv", frame)
    return read_tsv(folder / "table.tsv")


@pytest.mark.parametrize("formula", FORMULAS)
def test_no_cell_or_heading_starts_as_a_formula(tmp_path, formula):
    frame = pd.DataFrame({formula: [formula], "title": [f"a\t{formula}\n{formula}"]})
    pd.testing.assert_frame_equal(round_trip(tmp_path, frame), frame)
    with (tmp_path / "table.tsv").open(newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    assert [[cell[0] for cell in row] for row in rows] == [["'", "t"], ["'", "a"]]


@pytest.mark.parametrize("ids", [["001", "002"], ["1e5", "12"], ["NA", "nan"], ["12", "-3"]])
def test_ids_stay_text(tmp_path, ids):
    assert list(round_trip(tmp_path, pd.DataFrame({"song": ids}))["song"]) == ids


def test_ordinary_cells_are_written_bare(tmp_path):
    frame = pd.DataFrame({"song": ["a b", "快乐"], "low": [-0.25, np.nan], "fold": [0, 1]})
    write_tsv(tmp_path / "table.tsv", frame)
    expected = "song\tlow\tfold\na b\t-0.25\t0\n快乐\t\t1\n"
    assert (tmp_path / "table.tsv").read_bytes() == expected.encode()


def test_every_result_table_comes_back_unchanged(tmp_path):
    tables, _ = made_up_study(classes=("1", "2"))
    for frame in tables.values():
        back = round_trip(tmp_path, frame)
        pd.testing.assert_frame_equal(back, frame, check_exact=True, check_dtype=not frame.empty)


@given(st.lists(st.tuples(st.text() | st.text("'=\"\t\r\n 1-"), st.floats()), min_size=1))
def test_any_text_and_any_number_come_back_exactly(tmp_path_factory, rows):
    folder, frame = tmp_path_factory.mktemp("sheet"), pd.DataFrame(rows, columns=["title", "mean"])
    for part in (frame, frame[["title"]], frame[["mean"]]):
        pd.testing.assert_frame_equal(round_trip(folder, part), part, check_exact=True)
