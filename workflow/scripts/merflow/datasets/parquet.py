"""Parquet, read by column: a wide table's numbers never pass through text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from merflow.datasets.files import damaged

if TYPE_CHECKING:
    from numpy.typing import NDArray

SUFFIXES = (".parquet", ".pq")
_ROWS_A_BATCH = 1024


def as_text(value: object) -> str:
    """A typed cell as it would stand in a text table."""
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value)


def text_rows(path: Path, places: Sequence[int] | None = None) -> Iterator[list[str]]:
    """The names of all columns, or of those at `places`, and then their rows."""
    names = _schema(path).names
    chosen = names if places is None else [names[place] for place in places]
    yield chosen
    for batch in _batches(path, chosen):
        columns = batch.columns if places is None else map(batch.column, chosen)
        for values in zip(*(column.to_pylist() for column in columns), strict=True):
            yield list(map(as_text, values))


def holds_numbers(path: Path, places: Sequence[int]) -> bool:
    from pyarrow import types

    kinds = _schema(path).types
    return all(types.is_floating(kinds[p]) or types.is_integer(kinds[p]) for p in places)


def number_rows(path: Path, places: Sequence[int]) -> Iterator["NDArray[Any]"]:
    """The rows of columns that `holds_numbers`, with NaN for null."""
    import numpy as np

    names = _schema(path).names
    for batch in _batches(path, [names[place] for place in places]):
        columns = [column.to_numpy(zero_copy_only=False) for column in batch.columns]
        yield from np.array(columns, np.float64).T


def _schema(path: Path) -> Any:
    import pyarrow.parquet

    try:
        return pyarrow.parquet.read_schema(path)
    except (pyarrow.ArrowInvalid, PermissionError) as error:
        raise damaged(path, error) from error


def _batches(path: Path, names: Sequence[str]) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield from file.iter_batches(_ROWS_A_BATCH, columns=list(dict.fromkeys(names)))
    except pyarrow.ArrowInvalid as error:
        raise damaged(path, error) from error
