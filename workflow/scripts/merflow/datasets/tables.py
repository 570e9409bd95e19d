"""The one reader of users' tables. Cells are text, so that `001`, `1e5` and `NA` stay ids."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from merflow.datasets import delimited, parquet, workbooks
from merflow.datasets.layout import SAMPLE, Row, filled, find_header
from merflow.datasets.limits import MAX_HELD, check_bytes, too_large
from merflow.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", *workbooks.SUFFIXES, *parquet.SUFFIXES, *delimited.UNPACKERS)
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
"""Those of spreadsheets that must be saved in another format."""
_UNNAMED = re.compile(r"^(Unnamed: \d+|__index_level_\d+__)$")  # how pandas names the nameless


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose rows are read as they are needed. A column without a name has an empty one."""

    path: Path
    header: list[str]
    header_line: int
    _read: Callable[[], Iterator[Row]]

    @property
    def is_parquet(self) -> bool:
        return self.path.suffix.lower() in parquet.SUFFIXES

    def rows(self) -> Iterator[Row]:
        """The rows that hold something, each as wide as the header, with outer space removed."""
        width = len(self.header)
        for line, cells in filled(self.path, self._read()):
            if line <= self.header_line or cells == self.header:
                continue
            if extra := next(filter(None, cells[width:]), ""):
                raise InputError(
                    f"{self.path}, line {line}: '{extra[:60]}' lies beyond the {width} columns of "
                    f"the header on line {self.header_line}. Put quotes around cells that hold "
                    "the delimiter, or name the column."
                )
            yield line, cells[:width] + [""] * (width - len(cells))

    def first_cells(self, name: str) -> list[str]:
        """A column's first few cells."""
        return [cells[0] for _, cells in islice(self._columns([self.header.index(name)]), SAMPLE)]

    def places(self, names: Sequence[str]) -> list[int]:
        """Where the named columns are. Raises InputError if two have one of the names."""
        found: dict[str, int] = {}
        wanted = set(names) - {""}
        for place, name in enumerate(self.header):
            if found.setdefault(name, place) != place and name in wanted:
                raise InputError(
                    f"{self.path}, line {self.header_line}: two columns are named '{name}'. "
                    "Rename or remove one."
                )
        return [found[name] for name in names]

    def select(self, names: Sequence[str]) -> list[Row]:
        """The rows, with only the named columns."""
        rows, held = [], 0
        for row in self._columns(self.places(names)):
            held += sum(map(len, row[1]))
            if held > MAX_HELD:
                raise too_large(self.path, f"{MAX_HELD >> 30} GB of ids, labels and lyrics")
            rows.append(row)
        return rows

    def _columns(self, places: Sequence[int]) -> Iterator[Row]:
        if self.is_parquet:
            rows = islice(parquet.text_rows(self.path, places), 1, None)
            return ((line, list(map(str.strip, cells))) for line, cells in enumerate(rows, 2))
        return ((line, [cells[place] for place in places]) for line, cells in self.rows())


def read_table(path: Path, expected: Collection[str] = ()) -> Table:
    """Open delimited text (also compressed), an Excel workbook or a Parquet file.

    `expected` holds plain column names, which tell the header from a title above it, and the
    sheet with the table from other sheets.
    """
    if not path.is_file():
        raise InputError(
            f"{path}: there is no such file. Correct the path in the config; a relative one "
            "starts at the working directory."
        )
    check_bytes(path, path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in UNREAD_SUFFIXES:
        raise InputError(
            f"{path}: {suffix} files cannot be read. Save it as an Excel workbook (.xlsx) or as "
            '"CSV UTF-8".'
        )
    if suffix in workbooks.SUFFIXES:
        read = workbooks.open_workbook(path, expected)
    elif suffix in parquet.SUFFIXES:
        parquet.check_size(path)
        read = partial(_parquet_rows, path)
    else:
        read = delimited.open_text(path)
    sample = list(islice(filled(path, read()), 1 if suffix in parquet.SUFFIXES else SAMPLE))
    if not sample:
        raise InputError(f"{path}: is empty. A table needs a header and rows below it.")
    line, header = sample[find_header([cells for _, cells in sample], expected)]
    return Table(path, [_UNNAMED.sub("", name) for name in header], line, read)


def _parquet_rows(path: Path) -> Iterator[Row]:
    return enumerate(parquet.text_rows(path), 1)
