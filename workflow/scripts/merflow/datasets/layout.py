"""Where the table is in a file: its delimiter, its rows, and the one that is its header."""

import csv
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median_high
from typing import TypeAlias

from merflow.datasets.columns import plain
from merflow.datasets.limits import check_shape

Row: TypeAlias = tuple[int, list[str]]
"""A row's line in the file, counted from 1, and its cells."""
SAMPLE = 60
"""The number of rows from which the layout is judged."""

# On a tie the first wins: commas also occur inside cells, as decimal marks and in lists.
_DELIMITERS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?\s*')  # Excel's hint on the first line
_FENCE = re.compile(r"```\w*")  # around a table that was copied from Markdown
_HEADER_WITHIN = 20  # rows


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that cuts the most of a file's first lines into the same number of cells."""
    if lines and (declared := _DECLARED.fullmatch(lines[0])):
        return declared[1]
    return max(_DELIMITERS, key=lambda delimiter: _regularity(lines, delimiter))


def _regularity(lines: Sequence[str], delimiter: str) -> float:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in reader if "".join(row).strip())
    if not widths:
        return math.inf  # the file holds nothing else
    split = [rows for width, rows in widths.items() if width > 1]
    # A mark in under half of the rows is part of the text of a table with one column.
    if 2 * sum(split) <= widths.total():
        return 0
    return (max(split) + sum(split)) / widths.total()


def filled(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold something, with outer space removed, as far as the limits allow."""
    for count, (line, cells) in enumerate(rows):
        check_shape(path, count, len(cells))
        cells = list(map(str.strip, cells))
        if any(cells) and (any(cells[1:]) or not _FENCE.fullmatch(cells[0])):
            yield line, cells


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The header's position among a table's first rows that are not empty.

    It is the row with the most `expected` names, or else the first that is about as full as the
    rows below it, which a title is not.
    """
    usual = median_high(sum(map(bool, row)) for row in rows)

    def likelihood(position: int) -> tuple[bool, int]:
        row = rows[position]
        # pandas and R leave the cell above their row numbers empty.
        is_full = 2 * (sum(map(bool, row)) + (not row[0])) > usual
        return is_full, len({plain(cell) for cell in row}.intersection(expected))

    return max(range(min(len(rows), _HEADER_WITHIN)), key=likelihood)
