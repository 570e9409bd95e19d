"""Listeners' sheets. They are people's work: this module adds files, and never changes one."""

import re
import tempfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from merflow.datasets.columns import folded, named, plain
from merflow.datasets.files import examples, walk
from merflow.datasets.keys import text_key
from merflow.datasets.songs import QUADRANTS
from merflow.datasets.tables import TABLE_SUFFIXES, UNREAD_SUFFIXES, read_table
from merflow.errors import InputError

FORMAT = "merflow sheet 1"
COLUMNS = ("song", "artist", "title", "answer", "note", "listener", "medium", "key", "format")
ANSWERS = (*QUADRANTS, "unclear", "invalid")
_SPELLINGS = {plain(answer): answer for answer in ANSWERS}
_SPELLINGS |= {quadrant[1]: quadrant for quadrant in QUADRANTS} | {"ambiguous": "unclear", "": ""}
_NEEDED = ("answer", "medium", "key", "format")
# Those that cannot be read are opened too, so that their answers are not passed over in silence.
_SUFFIXES = (*TABLE_SUFFIXES, ".txt", *UNREAD_SUFFIXES)
_HELP = (
    "Q1 happy, Q2 tense or angry, Q3 sad, Q4 calm. unclear: no one emotion. "
    "invalid: applause, silence, the wrong song, or broken lyrics."
)
_WIDTHS = (24, 30, 40, 10, 30, 12, 8, 20, 16)  # characters
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class Entry(NamedTuple):
    """A row of a sheet. `answer` is one of `ANSWERS`, or "" until it is given."""

    song: str
    artist: str
    title: str
    answer: str
    note: str
    listener: str
    medium: str
    key: str


def song_key(song: str) -> str:
    """What a row is known by: spreadsheets turn the ids `007` and `1e5` into numbers."""
    return "k" + text_key(song)


def sheet_files(folder: Path) -> list[Path]:
    files = walk(folder) if folder.exists() else ()
    return [file for file in files if file.suffix.lower() in _SUFFIXES]


def read_sheet(path: Path) -> list[Entry]:
    """A sheet as a workbook or as delimited text, with its rows and columns in any order."""
    table = read_table(path, COLUMNS)
    present = {column: own for column in COLUMNS if (own := named(table.header, column))}
    if missing := [column for column in _NEEDED if column not in present]:
        raise InputError(
            f"{path}: is no listener's sheet, since it lacks the columns {examples(missing)}. "
            "Put them back, or move the file out of this folder."
        )
    entries = []
    for line, cells in table.select(list(present.values())):
        row = dict.fromkeys(COLUMNS, "") | dict(zip(present, cells, strict=True))
        if not any(row[column] for column in _NEEDED):
            continue  # a listener's remark under the table
        row["medium"] = folded(row["medium"])
        if problem := _problem(row):
            raise InputError(f"{path}, line {line}: {problem}")
        del row["format"]
        entries.append(Entry(**row)._replace(answer=_SPELLINGS[_compact(row["answer"])]))
    return entries


def _compact(answer: str) -> str:
    return re.sub(r" |[.,]0$", "", folded(answer))


def _problem(row: dict[str, str]) -> str:
    if row["format"] not in (FORMAT, ""):
        return f"its format is '{row['format']}', and this merflow reads '{FORMAT}'. Update it."
    if not (row["key"] and row["format"] and row["medium"] in ("audio", "lyrics")):
        return "the cells under medium, key and format were changed. Put them back."
    if _compact(row["answer"]) not in _SPELLINGS:
        return (
            f"'{row['answer'][:60]}' is no answer. Write one of {', '.join(ANSWERS)}, or nothing."
        )
    return ""


def add_sheet(folder: Path, entries: Sequence[Entry]) -> Path:
    """Write one listener's entries to a new workbook, under a name that no sheet has."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        draft = Path(scratch, "sheet")
        _write_workbook(draft, entries)
        taken = {file.stem.casefold() for file in sheet_files(folder)}
        names = (f"{entries[0].medium}-{entries[0].listener}-{number}" for number in count(1))
        path = folder / f"{next(name for name in names if name.casefold() not in taken)}.xlsx"
        path.touch(exist_ok=False)  # so that the rename can replace nothing but this empty file
        draft.replace(path)
    return path


def _write_workbook(path: Path, entries: Sequence[Entry]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.active
    for row, texts in enumerate([COLUMNS, *((*entry, FORMAT) for entry in entries)], 1):
        for column, text in enumerate(texts, 1):
            cell = sheet.cell(row, column, _NOT_IN_XML.sub(" ", text))
            cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
    for heading, width in zip(sheet[1], _WIDTHS, strict=True):
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = width
    sheet.freeze_panes = "A2"
    menu = DataValidation("list", f'"{",".join(ANSWERS)}"', prompt=_HELP, showInputMessage=True)
    letter = sheet[1][COLUMNS.index("answer")].column_letter
    menu.add(f"{letter}2:{letter}{len(entries) + 1}")
    sheet.add_data_validation(menu)
    book.save(path)
