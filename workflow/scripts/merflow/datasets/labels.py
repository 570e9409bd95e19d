"""Labels from columns or from folder names: classes, sets of classes, or values."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from merflow.datasets.columns import DIMENSIONS, plain
from merflow.datasets.numbers import NULLS, NumberReader, number
from merflow.datasets.records import Cell, Records, contradiction
from merflow.datasets.songs import QUADRANTS, Kind, Label
from merflow.datasets.splits import PARTS
from merflow.errors import InputError

TRUTH = {"1": 1, "1.0": 1, "1,0": 1, "true": 1, "yes": 1, "x": 1}
TRUTH |= {"0": 0, "0.0": 0, "0,0": 0, "false": 0, "no": 0}
_NO_CLASS = NULLS - {"none"}  # "none" is a fair name for a class: no emotion


@dataclass(frozen=True)
class Labels:
    """The labels of the songs that have one. `names` are the labels or dimensions, if any."""

    kind: Kind
    of: Mapping[str, Label]
    names: tuple[str, ...] = ()


def from_columns(records: Records, names: Sequence[str], *, as_list: bool) -> Labels:
    """Classes from one column; sets of classes from 0/1 columns; values from numeric ones."""
    columns = [records.cells[name] for name in names]
    texts = {cell.text.casefold() for cs in columns for cells in cs.values() for cell in cells}
    if len(names) > 1 and texts - NULLS <= TRUTH.keys():
        return _sets(names, columns)
    if len(names) > 1 or _is_measurement(names[0], texts, as_list):
        return _values(names, columns)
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
    values = [number(text) for text in texts - NULLS]
    numbers = [value for value in values if value is not None]
    if 2 * len(numbers) <= len(values):
        return False
    has_fractions = not all(value.is_integer() for value in numbers)
    return (
        has_fractions or (as_list and len(numbers) > 2) or bool(DIMENSIONS.fullmatch(plain(name)))
    )


def _spellings(texts: Iterable[str], column: str = "") -> dict[str, str]:
    """The class of each text: the commonest of the spellings that differ in case or spaces."""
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
        chosen.setdefault(tidy[text].casefold(), tidy[text])
    return {text: chosen[name.casefold()] for text, name in tidy.items()}


def _classes(name: str, column: dict[str, list[Cell]]) -> Labels:
    spelling = _spellings((cell.text for cells in column.values() for cell in cells), name)
    labels = {}
    for song, cells in column.items():
        classes = {spelling[c.text] for c in cells if c.text.casefold() not in _NO_CLASS}
        if len(classes) > 1:
            raise contradiction(song, "labels", cells)
        if classes:
            labels[song] = classes.pop()
    return Labels("single", labels)


def _sets(names: Sequence[str], columns: Sequence[dict[str, list[Cell]]]) -> Labels:
    # A table that never writes a 0 marks with ticks, and leaves the rest blank.
    has_zeros = any(
        TRUTH.get(cell.text.casefold()) == 0 for cs in columns for c in cs.values() for cell in c
    )
    marks: dict[str, dict[str, int]] = defaultdict(dict)
    for name, column in zip(names, columns, strict=True):
        for song, cells in column.items():
            said = {TRUTH[text] for cell in cells if (text := cell.text.casefold()) in TRUTH}
            if len(said) > 1:
                raise contradiction(song, f"values of '{name}'", cells)
            if said:
                marks[song][name] = said.pop()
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
    _refuse_stray_marks(names, columns)
    labels = {song: tuple(own) for song, own in values.items() if len(own) == len(names)}
    return Labels("continuous", labels, tuple(names))


def _refuse_stray_marks(names: Sequence[str], columns: Sequence[dict[str, list[Cell]]]) -> None:
    """One mistyped 2 must not turn a multi-label study into a regression."""
    cells = [cell for column in columns for own in column.values() for cell in own]
    marks = TRUTH.keys() | NULLS
    strays = [cell for cell in cells if cell.text.casefold() not in marks]
    if len(names) > 1 and strays and 10 * len(strays) < len(cells):
        raise InputError(
            f"{strays[0].place}: '{strays[0].text}' stands among labels that are 0 or 1. "
            "Correct it."
        )
