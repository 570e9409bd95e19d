"""How large a table may be. docs/datasets.md lists these limits."""

from pathlib import Path

from merflow.errors import InputError

MAX_BYTES = 8 * 2**30
"""On disk, and unpacked. Rows are streamed, so this bounds time and not memory."""
MAX_WORKBOOK_BYTES = 256 * 2**20
"""Unpacked: about 5 million cells, which take half a minute to read."""
MAX_ROWS = 2_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 10**9
"""As features they take 8 GB."""
MAX_HELD = 2**30
"""Characters in the columns that are kept in memory: ids, labels, artists, titles and lyrics."""


def too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path}: is over the limit of {limit}. Keep only what you need of it.")


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise too_large(path, f"{MAX_BYTES >> 30} GB")


def check_shape(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise too_large(path, f"{MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise too_large(path, f"{MAX_COLUMNS:,} columns")
    if rows * columns > MAX_CELLS:
        raise too_large(path, f"{MAX_CELLS:,} cells")
