"""Excel workbooks, with each cell as its author sees it."""

import io
import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from merflow.datasets.columns import plain
from merflow.datasets.files import examples
from merflow.datasets.layout import SAMPLE, Row, filled
from merflow.datasets.limits import MAX_WORKBOOK_BYTES, too_large
from merflow.datasets.parquet import as_text
from merflow.errors import InputError

SUFFIXES = (".xlsx", ".xlsm")
# openpyxl tells of neither while it streams a sheet.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>/]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def open_workbook(path: Path, expected: Collection[str]) -> Callable[[], Iterator[Row]]:
    """What reads the rows of the one visible sheet that has the `expected` column names."""
    import openpyxl

    # It warns of each thing that it would lose in saving, such as a drop-down menu.
    warnings.filterwarnings("ignore", module="openpyxl")
    with _refusing_damage(path):
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise too_large(path, f"{MAX_WORKBOOK_BYTES >> 20} MB for a workbook, unpacked")
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    known = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some writers state a wrong size
            rows = islice(filled(path, _rows(path, sheet, {})), SAMPLE)
            if counts := [len(set(map(plain, cells)) & set(expected)) for _, cells in rows]:
                known[sheet.title] = max(counts)
    titles = [title for title in known if known[title] >= min(2, max(known.values()))]
    if len(titles) > 1:
        raise InputError(
            f"{path}: the sheets {examples(titles)} could each be the table. Hide the others, or "
            "save the one you mean as a file of its own."
        )
    if not titles:
        return partial(iter, ())
    return partial(_rows, path, book[titles[0]], _survey(path, book[titles[0]]))


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, LookupError, OSError, SyntaxError, TypeError, ValueError) as e:
        raise InputError(
            f"{path}: cannot be read as a workbook ({e}). Open it, and save it again as .xlsx, "
            "without a password."
        ) from e


def _survey(path: Path, sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By their first row, the place and last row of merged cells. Refuses uncomputed formulas."""
    from openpyxl.utils import range_boundaries

    merged = defaultdict(list)
    with _refusing_damage(path), sheet._get_source() as source:
        xml = source.read()
        for area in _MERGED.findall(xml):
            column, first, _, last = range_boundaries(area.decode())
            merged[first].append((column - 1, last))
    if formula := _UNCOMPUTED.search(xml):
        raise InputError(
            f"{path}: the cell {formula[1].decode()} of the sheet '{sheet.title}' is a formula "
            "whose value was never computed. Open the workbook in a spreadsheet, and save it."
        )
    return merged


def _rows(path: Path, sheet: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """A cell that is merged over several rows, such as their artist, stands in each of them."""
    above: list[tuple[int, int, str]] = []
    with _refusing_damage(path):
        for line, row in enumerate(sheet.iter_rows(), 1):
            cells = list(map(_shown, row))
            above = [entry for entry in above if entry[1] >= line]
            for place, _, text in above if any(cells) else ():
                cells += [""] * (place + 1 - len(cells))
                cells[place] = text
            above += [(p, last, cells[p]) for p, last in merged.get(line, ()) if p < len(cells)]
            yield line, cells


def _shown(cell: Any) -> str:
    """A cell's text. The number 8 in the format `000` is the id `008` that its author sees."""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    # Excel stores the carriage returns of pasted text in this way.
    return as_text(cell.value).replace("_x000D_\n", "\n").replace("_x000D_", "\n")
