"""Numbers in a table's cells, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from merflow.errors import InputError

NULLS = frozenset(
    {"", "-", "--", "?", "na", "n/a", "nan", "<na>", "none", "null", "#n/a", "#div/0!", "#num!"}
)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def number(text: str) -> float | None:
    """A cell's value: NaN for a null, None for text that is no number."""
    if text.casefold() in NULLS:
        return math.nan
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def are_words(cells: Iterable[str]) -> bool:
    """Whether a column's cells are plainly text, and not numbers written in some odd way."""
    texts = {cell.casefold() for cell in cells} - NULLS
    return bool(texts) and all(number(t) is None and not re.match(r"\W*\d", t) for t in texts)


class NumberReader:
    """Reads one table's rows, and refuses a comma or point that may separate thousands."""

    def __init__(self, path: Path, names: Sequence[str], way_out: str) -> None:
        self._path, self._names, self._way_out = path, names, way_out
        self._first_with: dict[str, str] = {}
        self._comma_is_decimal = False

    def read(self, line: int, cells: Sequence[str]) -> list[float]:
        """The values of the cells under `names`, with NaN for nulls."""
        joined = "".join(cells)
        for mark in ".,":
            if mark in joined and mark not in self._first_with:
                place = next(place for place, cell in enumerate(cells) if mark in cell)
                self._first_with[mark] = self._describe(line, place, cells)
        if "," in joined and not self._comma_is_decimal:
            self._comma_is_decimal = any(
                "," in cell and not _MAYBE_THOUSANDS.fullmatch(cell) for cell in cells
            )
        try:
            return list(map(float, cells))
        except ValueError:
            values = [number(cell) for cell in cells]
        if None in values:
            cell = self._describe(line, values.index(None), cells)
            raise InputError(f"{self._path}, {cell} is not a number. {self._way_out}")
        return [value for value in values if value is not None]

    def finish(self) -> None:
        """Raise InputError if, with all rows read, the meaning of a comma or point is in doubt."""
        comma, point = self._first_with.get(","), self._first_with.get(".")
        if comma and point:
            raise InputError(
                f"{self._path}, {comma} has a comma, but {point} has a point. Write all numbers "
                "with one decimal mark and without thousands separators."
            )
        if comma and not self._comma_is_decimal:
            raise InputError(
                f"{self._path}, {comma} may have a decimal comma or a thousands separator. Write "
                "decimals with a point, and thousands without a separator."
            )

    def _describe(self, line: int, place: int, cells: Sequence[str]) -> str:
        return f"line {line}: '{cells[place][:60]}' in the column '{self._names[place]}'"
