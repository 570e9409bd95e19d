"""Parquet, read by column: a wide table's numbers never pass through text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from merflow.datasets.files import damaged
from merflow.datasets.limits import check_bytes, check_shape

if TYPE_CHECKING:
    from numpy.typing import NDArray

SUFFIXES = (".parquet", ".pq")
# Rows a batch. A few bytes of the file may stand for a long text in each row.
_NUMBER_ROWS, _TEXT_ROWS = 1024, 64


def as_text(value: object) -> str:
    """A typed cell as it would stand in a text table."""
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else str(value)


def check_size(path: Path) -> None:
    """Raise InputError if the file says that it is beyond a limit."""
    stated = _metadata(path)
    check_shape(path, stated.num_rows, stated.num_columns)
    groups = map(stated.row_group, range(stated.num_row_groups))
    check_bytes(path, sum(group.total_byte_size for group in groups))


def text_rows(path: Path, places: Sequence[int] | None = None) -> Iterator[list[str]]:
    """The names of all columns, or of those at `places`, and then their rows."""
    names = _schema(path).names
    chosen = names if places is None else [names[place] for place in places]
    yield chosen
    for batch in _batches(path, chosen, _TEXT_ROWS):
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
    for batch in _batches(path, [names[place] for place in places], _NUMBER_ROWS):
        columns = [column.to_numpy(zero_copy_only=False) for column in batch.columns]
        yield from np.array(columns, np.float64).T


def _schema(path: Path) -> Any:
    return _metadata(path).schema.to_arrow_schema()


def _metadata(path: Path) -> Any:
    import pyarrow.parquet

    try:
        return pyarrow.parquet.read_metadata(path)
    except (pyarrow.ArrowInvalid, PermissionError) as error:
        raise damaged(path, error) from error


def _batches(path: Path, names: Sequence[str], rows: int) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield from file.iter_batches(rows, columns=list(dict.fromkeys(names)))
    except pyarrow.ArrowInvalid as error:
        raise damaged(path, error) from error
