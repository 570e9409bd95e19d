"""Result tables as TSV that is safe to open in a spreadsheet and reads back unchanged."""

import csv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from merflow.report.cells import GUARD, NUMBER, line

# Text even where every value looks like a number: an id may be `12`, and a class `1`.
TEXT_COLUMNS = frozenset({
    "artist", "aspect", "block", "class", "feature", "feature_set", "group", "key", "label",
    "metric", "model", "model_a", "model_b", "parameter", "path", "predicted", "protocol",
    "reason", "remark", "set_a", "set_b", "song", "source", "stage", "title", "true", "value",
})  # fmt: skip


def write_tsv(path: Path, frame: pd.DataFrame) -> None:
    """Write `frame` without its index, in UTF-8. A missing value is an empty cell."""
    rows = [frame.columns, *frame.astype(object).where(frame.notna(), "").to_numpy()]
    path.write_text("".join(map(line, rows)), encoding="utf-8", newline="")


def read_tsv(path: Path) -> pd.DataFrame:
    """Read what `write_tsv` wrote. An empty cell is NaN among numbers and "" among text."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = (
            [cell.removeprefix(GUARD) for cell in row] for row in csv.reader(file, delimiter="\t")
        )
    # A table of one column has a blank line for an empty cell.
    columns = {name: [row[i] if row else "" for row in rows] for i, name in enumerate(header)}
    return pd.DataFrame({name: _column(name, cells) for name, cells in columns.items()})


def _column(name: str, cells: Sequence[str]) -> pd.Series:
    if name in TEXT_COLUMNS or not all(NUMBER.fullmatch(cell) for cell in cells if cell):
        return pd.Series(cells, dtype=str)
    if cells and all(cell.removeprefix("-").isdigit() for cell in cells):
        return pd.Series([int(cell) for cell in cells])
    return pd.Series([float(cell or "nan") for cell in cells], dtype=float)
