"""Numbers in a table's cells, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from merflow.errors import InputError

NULLS = frozenset(
    {"", "-", "--", "?", "na", "n/a", "nan", "<na>", "none", "null"}
    | {"#n/a", "#div/0!", "#num!", "#value!", "#ref!", "#name?"}
)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
# The typographer's minus, and the signs that East Asian keyboards type.
_SIGNS = str.maketrans("\u2212\uff0d\uff0b\uff0e", "--+.")


def number(text: str) -> float | None:
    """A cell's value: NaN for a null, None for text that is no number. `1,250` is 1.25."""
    if text.casefold() in NULLS:
        return math.nan
    with suppress(ValueError):
        return float(text.replace(",", "."))
    text = text.translate(_SIGNS)
    if separator := _thousands_separator(text):
        text = text.replace(separator, "")
    try:
        value = float(text.replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    return value / 100 if text.endswith("%") else value


def loose_numbers(cells: Sequence[str]) -> list[float]:
    """A row's values for comparing it with others, with NaN also for what is no number."""
    return _as_python_writes(cells) or [math.nan if v is None else v for v in map(number, cells)]


def _thousands_separator(text: str) -> str:
    """The mark that can only separate thousands, as in `1,250.5` or `1 250`; or none."""
    grouped = _GROUPED.fullmatch(text)
    return grouped[1] if grouped and not _MAYBE_THOUSANDS.fullmatch(text) else ""


def are_words(cells: Iterable[str]) -> bool:
    """Whether a column's cells are plainly text, and not numbers written in some odd way."""
    texts = {cell.casefold() for cell in cells} - NULLS
    return bool(texts) and all(number(t) is None and not re.match(r"\W*\d", t) for t in texts)


class NumberReader:
    """Reads one table's rows, and refuses a comma or point that may separate thousands.

    `1,250` is 1250 from the row on in which a cell such as `1,250.5` has shown that it must be.
    """

    def __init__(self, path: Path, names: Sequence[str], way_out: str) -> None:
        self._path, self._names, self._way_out = path, names, way_out
        self._first_with: dict[str, str] = {}
        self._separators: set[str] = set()
        self._comma_is_decimal = False

    def read(self, line: int, cells: Sequence[str]) -> list[float]:
        """The values of the cells under `names`, with NaN for nulls."""
        values = None if "." in self._separators else _as_python_writes(cells)
        if values is None:
            cells = self._without_separators(line, cells)
            read = list(map(number, cells))
            if None in read:
                cell = self._describe(line, read.index(None), cells)
                raise InputError(f"{self._path}, {cell} is not a number. {self._way_out}")
            values = [value for value in read if value is not None]
            self._comma_is_decimal = self._comma_is_decimal or any(
                "," in cell and not _MAYBE_THOUSANDS.fullmatch(cell) for cell in cells
            )
        joined = "".join(cells)
        for mark in ".,":
            if mark in joined and mark not in self._first_with:
                place = next(place for place, cell in enumerate(cells) if mark in cell)
                self._first_with[mark] = self._describe(line, place, cells)
        return values

    def _without_separators(self, line: int, cells: Sequence[str]) -> list[str]:
        cells = [cell.translate(_SIGNS) for cell in cells]
        found = list(map(_thousands_separator, cells))
        for place, separator in enumerate(found):
            if separator in (".", ",") and separator not in self._separators:
                self._separators.add(separator)
                decimal = "," if separator == "." else "."
                self._first_with.setdefault(decimal, self._describe(line, place, cells))
                self._comma_is_decimal |= decimal == ","
        for place, cell in enumerate(cells):
            if found[place]:
                cells[place] = cell.replace(found[place], "")
            elif cell[-4:-3] in self._separators and _MAYBE_THOUSANDS.fullmatch(cell):
                cells[place] = cell[:-4] + cell[-3:]
        return cells

    def finish(self) -> None:
        """Raise InputError if, with all rows read, the meaning of a comma or point is in doubt."""
        comma, point = self._first_with.get(","), self._first_with.get(".")
        if comma and point:
            raise InputError(
                f"{self._path}, {comma} may have a decimal comma, but {point} a decimal point. "
                "Write all numbers with one decimal mark and without thousands separators."
            )
        if comma and not self._comma_is_decimal:
            raise InputError(
                f"{self._path}, {comma} may have a decimal comma or a thousands separator. Write "
                "decimals with a point, and thousands without a separator."
            )

    def _describe(self, line: int, place: int, cells: Sequence[str]) -> str:
        return f"line {line}: '{cells[place][:60]}' in the column '{self._names[place]}'"


def _as_python_writes(cells: Sequence[str]) -> list[float] | None:
    """The values of a row that has only such numbers and nulls, which most rows are."""
    with suppress(ValueError):
        return list(map(float, cells))
    with suppress(ValueError):
        return [math.nan if cell.casefold() in NULLS else float(cell) for cell in cells]
    return None
