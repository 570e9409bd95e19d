"""Labels from columns or from folder names: classes, sets of classes, or values."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from merflow.datasets.columns import DIMENSIONS, folded, plain
from merflow.datasets.numbers import NULLS, NumberReader, number
from merflow.datasets.records import Cell, Records, contradiction
from merflow.datasets.songs import QUADRANTS, Kind, Label
from merflow.datasets.splits import PARTS
from merflow.datasets.tag_cells import parse_tags
from merflow.errors import InputError

T = TypeVar("T")
# Spreadsheets write TRUE and FALSE in the language of their user.
_YES = "true t yes y x ✓ ✔ ✅ wahr vrai vero verdadero verdadeiro waar"
_NO = "false f no n falsch faux falso onwaar"
_TRUTH = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)
_STRAY_SHARE = 0.1  # Fewer cells of another kind than this are slips.
_NO_CLASS = NULLS - {"none"}  # "none" is a fair name for a class: no emotion


@dataclass(frozen=True)
class Labels:
    """The labels of the songs that have one. `names` are the labels or dimensions, if any."""

    kind: Kind
    of: Mapping[str, Label]
    names: tuple[str, ...] = ()


def truth(text: str) -> int | None:
    """1 or 0 for a cell that says that a label does or does not apply, and else None."""
    value = _TRUTH.get(folded(text), number(text))
    return int(value) if value is not None and value in (0, 1) else None


def from_columns(records: Records, names: Sequence[str], *, as_list: bool) -> Labels:
    """Classes from one column; sets of classes from 0/1 columns or lists; or else values."""
    columns = [records.cells[name] for name in names]
    cells = [cell for column in columns for own in column.values() for cell in own]
    texts = {cell.text for cell in cells if cell.text.casefold() not in NULLS}
    if len(names) > 1:
        marks = {text: mark for text in texts if (mark := truth(text)) is not None}
        if len(marks) == len(texts):
            return _sets(names, columns, marks)
        _refuse_stray_marks(cells, texts - marks.keys())
    if len(names) > 1 or _is_measurement(names[0], texts, as_list):
        return _values(names, columns)
    if lists := _as_lists(cells, as_list):
        return _listed_sets(columns[0], lists)
    return _classes(names[0], columns[0])


def from_folders(files: Mapping[str, Path]) -> Labels:
    """Classes from the first level of folders at which the files part, splits aside."""
    folders = {
        song: [part for part in path.parts[:-1] if part.casefold() not in PARTS]
        for song, path in files.items()
    }
    first, last = min(folders.values(), default=[]), max(folders.values(), default=[])
    deepest = min(len(first), len(last))
    depth = next((level for level in range(deepest) if first[level] != last[level]), deepest)
    names = {song: parts[depth] for song, parts in folders.items() if len(parts) > depth}
    spelling = _spellings(names.values())
    if len(set(spelling.values())) < 2:
        return Labels("none", {})
    return Labels("single", {song: spelling[name] for song, name in names.items()})


def _is_measurement(name: str, texts: set[str], as_list: bool) -> bool:
    values = [number(text) for text in texts]
    numbers = [value for value in values if value is not None]
    if 2 * len(numbers) <= len(values):
        return False
    has_fractions = not all(value.is_integer() for value in numbers)
    return (
        has_fractions or (as_list and len(numbers) > 2) or bool(DIMENSIONS.fullmatch(plain(name)))
    )


def _spellings(texts: Iterable[str], column: str = "") -> dict[str, str]:
    """The class of each text: the commonest of the spellings that fold alike."""
    counts = Counter(texts)
    tidy = {text: " ".join(unicodedata.normalize("NFC", text).split()) for text in counts}
    # pandas writes whole numbers as 1.0 once a column has a blank.
    tidy = {text: re.sub(r"^(\d+)[.,]0+$", r"\1", name) for text, name in tidy.items()}
    if plain(column) in ("4q", "quadrant"):
        tidy = {
            text: f"Q{name}" if f"Q{name}" in QUADRANTS else name for text, name in tidy.items()
        }
    chosen = {quadrant.casefold(): quadrant for quadrant in QUADRANTS}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        chosen.setdefault(folded(tidy[text]), tidy[text])
    return {text: chosen[folded(name)] for text, name in tidy.items()}


def _classes(name: str, column: dict[str, list[Cell]]) -> Labels:
    spelling = _spellings((cell.text for cells in column.values() for cell in cells), name)
    classes = {text: own for text, own in spelling.items() if text.casefold() not in _NO_CLASS}
    return Labels("single", _agreed(column, classes, "labels"))


def _as_lists(cells: Sequence[Cell], as_list: bool) -> dict[str, list[str]]:
    """The labels in each text, if the cells are lists such as `joy, fear`.

    A class may have a comma in its name, as `high, low`, `+,-` and `2,0` have. But then it is no
    other cell with a label added.
    """
    lists: dict[str, list[str]] = {}
    for cell in cells:
        if cell.text not in lists and cell.text.casefold() not in _NO_CLASS:
            try:
                lists[cell.text] = parse_tags(cell.text)[0]
            except ValueError:
                raise InputError(
                    f"{cell.place}: {cell.text[:60]} is no whole list. Write it as joy, fear."
                ) from None
    if all(len(own) < 2 for own in lists.values()):
        return {}
    if as_list:
        return lists
    # `+,-` is read as the list of `+`, since a dash is a null.
    worded = (own for text, own in lists.items() if any(map(str.isalnum, text)))
    if None not in map(number, lists) or not _one_extends_another(worded):
        return {}
    listing = [cell for cell in cells if len(lists.get(cell.text, ())) > 1]
    if len(listing) < _STRAY_SHARE * len(cells):
        raise InputError(
            f"{listing[0].place}: '{listing[0].text[:60]}' is several labels, where nearly all "
            "songs have one. Keep one; or, for a multi-label study, put the column's name in "
            "brackets, as in `columns: {label: [Mood]}`."
        )
    return lists


def _one_extends_another(lists: Iterable[list[str]]) -> bool:
    known = {tuple(sorted(map(folded, own))) for own in lists if own}
    return any(
        (name,) in known or own[:place] + own[place + 1 :] in known
        for own in known
        if len(own) > 1
        for place, name in enumerate(own)
    )


def _listed_sets(column: dict[str, list[Cell]], lists: Mapping[str, list[str]]) -> Labels:
    texts = (cell.text for cells in column.values() for cell in cells)
    spelling = _spellings(name for text in texts for name in lists.get(text, ()))
    sets = {text: tuple(sorted({spelling[name] for name in own})) for text, own in lists.items()}
    return Labels("multi", _agreed(column, sets, "labels"), tuple(sorted(set(spelling.values()))))


def _agreed(column: dict[str, list[Cell]], meanings: Mapping[str, T], what: str) -> dict[str, T]:
    """What each song's cells mean. A text without a meaning is a null."""
    agreed = {}
    for song, cells in column.items():
        said = {meanings[cell.text] for cell in cells if cell.text in meanings}
        if len(said) > 1:
            raise contradiction(song, what, cells)
        if said:
            agreed[song] = said.pop()
    return agreed


def _sets(
    names: Sequence[str], columns: Sequence[dict[str, list[Cell]]], truths: Mapping[str, int]
) -> Labels:
    # A table that never writes a 0 marks with ticks, and leaves the rest blank.
    has_zeros = 0 in truths.values()
    marks: dict[str, dict[str, int]] = defaultdict(dict)
    for name, column in zip(names, columns, strict=True):
        for song, mark in _agreed(column, truths, f"values of '{name}'").items():
            marks[song][name] = mark
    labels = {
        song: tuple(name for name in own if own[name])
        for song, own in marks.items()
        if len(own) == len(names) or not has_zeros
    }
    return Labels("multi", labels, tuple(names))


def _values(names: Sequence[str], columns: Sequence[dict[str, list[Cell]]]) -> Labels:
    way_out = "Continuous labels must be numbers, and multi-label columns 0 or 1."
    values: dict[str, list[float]] = defaultdict(list)
    for name, column in zip(names, columns, strict=True):
        paths = {cell.table.path for cells in column.values() for cell in cells}
        readers = {path: NumberReader(path, [name], way_out) for path in paths}
        for song, cells in column.items():
            read = (readers[cell.table.path].read(cell.line, [cell.text])[0] for cell in cells)
            said = set(filter(math.isfinite, read))
            if len(said) > 1:
                raise contradiction(song, f"values of '{name}'", cells)
            values[song].extend(said)
        for reader in readers.values():
            reader.finish()
    labels = {song: tuple(own) for song, own in values.items() if len(own) == len(names)}
    return Labels("continuous", labels, tuple(names))


def _refuse_stray_marks(cells: Sequence[Cell], others: set[str]) -> None:
    """One mistyped 2, or one row of sums, must not turn a multi-label study into a regression."""
    strays = [cell for cell in cells if cell.text in others]
    rows, stray_rows = ({cell.place for cell in own} for own in (cells, strays))
    if len(strays) < _STRAY_SHARE * len(cells) or (len(stray_rows) == 1 and len(rows) > 4):
        raise InputError(
            f"{strays[0].place}: '{strays[0].text[:60]}' stands among labels that are 0 or 1. "
            "Correct it."
        )
