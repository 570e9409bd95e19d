"""The one reader of users' tables. Cells are text, so that `001`, `1e5` and `NA` stay ids."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeAlias
from zipfile import BadZipFile

from merflow.datasets import parquet
from merflow.datasets.columns import plain
from merflow.datasets.files import damaged, examples
from merflow.datasets.layout import find_delimiter, find_header
from merflow.datasets.parquet import as_text
from merflow.errors import InputError

MAX_BYTES = 8 * 2**30  # on disk; rows are streamed, so this bounds time and not memory
MAX_ROWS = 2_000_000
MAX_LINE = 2**22  # characters; a row of 100,000 features takes half of it
_SAMPLE = 60  # rows from which the layout is judged
_OPENERS: dict[str, Callable[..., IO[str]]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
    ".xz": lzma.open,
}
_WORKBOOKS = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", *_WORKBOOKS, *parquet.SUFFIXES, *_OPENERS)
_UNNAMED = re.compile(r"^(Unnamed: \d+|__index_level_\d+__)$")  # how pandas names the nameless
_RESAVE = 'Save it as "CSV UTF-8" or as an Excel workbook (.xlsx).'

Row: TypeAlias = tuple[int, list[str]]
"""A row's line in the file, counted from 1, and its cells."""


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
        for count, (line, cells) in enumerate(_filled(self._read())):
            if count > MAX_ROWS:
                raise InputError(f"{self.path}: has over {MAX_ROWS:,} rows. Keep those you need.")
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
        place = self.header.index(name)
        return [cells[place] for _, cells in islice(self.rows(), _SAMPLE)]

    def select(self, names: Sequence[str]) -> list[Row]:
        """The rows, with only the named columns."""
        for name in names:
            if name and self.header.count(name) > 1:
                raise InputError(
                    f"{self.path}, line {self.header_line}: two columns are named '{name}'. "
                    "Rename or remove one."
                )
        places = [self.header.index(name) for name in names]
        if self.is_parquet:
            rows = islice(parquet.text_rows(self.path, places), 1, None)
            return [(line, list(map(str.strip, cells))) for line, cells in enumerate(rows, 2)]
        return [(line, [cells[place] for place in places]) for line, cells in self.rows()]


def read_table(path: Path, expected: Collection[str] = ()) -> Table:
    """Open delimited UTF-8 text (also compressed), an Excel workbook or a Parquet file.

    `expected` holds plain column names, which tell the header from a title above it, and the
    sheet with the table from other sheets.
    """
    if not path.is_file():
        raise InputError(
            f"{path}: there is no such file. Correct the path in the config; a relative one "
            "starts at the working directory."
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: is over {MAX_BYTES >> 30} GB. Keep only the rows you need.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {suffix} files cannot be read. {_RESAVE}")
    read: Callable[[], Iterator[Row]]
    if suffix in _WORKBOOKS:
        read = partial(iter, _workbook_rows(path, expected))
    elif suffix in parquet.SUFFIXES:
        read = partial(_parquet_rows, path)
    else:
        csv.field_size_limit(MAX_LINE * _SAMPLE)
        delimiter = find_delimiter(list(islice(filter(str.strip, _lines(path)), _SAMPLE)))
        read = partial(_text_rows, path, delimiter)
    sample = list(islice(_filled(read()), 1 if suffix in parquet.SUFFIXES else _SAMPLE))
    if not sample:
        raise InputError(f"{path}: is empty. A table needs a header and a row for each song.")
    line, header = sample[find_header([cells for _, cells in sample], expected)]
    return Table(path, [_UNNAMED.sub("", name) for name in header], line, read)


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if any(stripped := list(map(str.strip, cells))):
            yield line, stripped


def _lines(path: Path) -> Iterator[str]:
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE or "\0" in line:
                    raise InputError(f"{path}: is not a table in UTF-8 text. {_RESAVE}")
                yield line
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.start + 20]
        raise InputError(
            f"{path}: is not UTF-8 text, near {near!r}; spreadsheets also write UTF-16 and "
            f"Windows encodings. {_RESAVE}"
        ) from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        # Decompressors give no error number. Any other but a refusal is the disk's fault.
        if getattr(error, "errno", None) and not isinstance(error, PermissionError):
            raise
        raise damaged(path, error) from error


def _text_rows(path: Path, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(_lines(path), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is not closed at the end of its cell. Put "
            'the whole cell in quotes, and write "" for each quotation mark inside it.'
        ) from error


def _workbook_rows(path: Path, expected: Collection[str]) -> list[Row]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some writers state a wrong size
            cells = ([_shown(cell) for cell in row] for row in sheet.iter_rows())
            if sheet.sheet_state == "visible" and (rows := list(_filled(enumerate(cells, 1)))):
                sheets[sheet.title] = rows
        book.close()
    except (BadZipFile, KeyError, ValueError, SyntaxError, PermissionError, zlib.error) as error:
        raise damaged(path, error) from error
    known = {
        title: max(len(set(map(plain, cells)) & set(expected)) for _, cells in rows[:_SAMPLE])
        for title, rows in sheets.items()
    }
    tables = [title for title in sheets if known[title] >= min(2, max(known.values()))]
    if len(tables) > 1:
        raise InputError(
            f"{path}: the sheets {examples(tables)} could each be the table. Save the one you "
            "mean as a file of its own."
        )
    return sheets[tables[0]] if tables else []


def _shown(cell: Any) -> str:
    """A cell's text. The number 8 in the format `000` is the id `008` that its author sees."""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return as_text(cell.value)


def _parquet_rows(path: Path) -> Iterator[Row]:
    return enumerate(parquet.text_rows(path), 1)
