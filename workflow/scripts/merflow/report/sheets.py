"""Result tables as TSV that is safe to open in a spreadsheet and reads back unchanged."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

# Text even where every value looks like a number: an id may be `12`, and a class `1`.
TEXT_COLUMNS = frozenset({
    "artist", "aspect", "block", "class", "feature", "feature_set", "group", "key", "label",
    "metric", "model", "model_a", "model_b", "parameter", "path", "predicted", "protocol",
    "reason", "remark", "set_a", "set_b", "song", "source", "stage", "title", "true", "value",
})  # fmt: skip
# A spreadsheet takes a cell that starts with this for text.
GUARD = "'"
# What starts a formula, full-width forms included. The guard is guarded too, so it can be undone.
NEEDS_GUARD = re.compile(r"['\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
NEEDS_QUOTES = re.compile(r'["\t\r\n]')
# Numbers as Python prints them, which `001` and `1e5` are not.
NUMBER = re.compile(r"-?(inf|(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-][0-9]{2,3})?)")


def write_tsv(path: Path, frame: pd.DataFrame) -> None:
    """Write `frame` without its index, in UTF-8. A missing value is an empty cell."""
    rows = [frame.columns, *frame.astype(object).where(frame.notna(), "").to_numpy()]
    lines = ("\t".join(_cell(str(value)) for value in row) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8", newline="")


def read_tsv(path: Path) -> pd.DataFrame:
    """Read what `write_tsv` wrote. An empty cell is NaN among numbers and "" among text."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = (
            [cell.removeprefix(GUARD) for cell in row] for row in csv.reader(file, delimiter="\t")
        )
    # A table of one column has a blank line for an empty cell.
    columns = {name: [row[i] if row else "" for row in rows] for i, name in enumerate(header)}
    return pd.DataFrame({name: _column(name, cells) for name, cells in columns.items()})


def _cell(text: str) -> str:
    if NEEDS_GUARD.match(text) and not NUMBER.fullmatch(text):
        text = GUARD + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _column(name: str, cells: Sequence[str]) -> pd.Series:
    if name in TEXT_COLUMNS or not all(NUMBER.fullmatch(cell) for cell in cells if cell):
        return pd.Series(cells, dtype=str)
    if cells and all(cell.removeprefix("-").isdigit() for cell in cells):
        return pd.Series([int(cell) for cell in cells])
    return pd.Series([float(cell or "nan") for cell in cells], dtype=float)
