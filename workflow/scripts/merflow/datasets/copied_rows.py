"""Songs whose rows in a ready table are identical, and so are copies."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from merflow.datasets import parquet
from merflow.datasets.keys import Hashes, bytes_key, text_key
from merflow.datasets.layout import Row
from merflow.datasets.numbers import loose_numbers
from merflow.datasets.tables import Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Two different songs do not agree in so many different numbers.
_TELLING_VALUES = 8
_TELLING = "!"


def with_digests(
    table: Table, names: Sequence[str], features: Sequence[str], hashes: Hashes
) -> list[Row]:
    """The named columns, and last a digest of the row's features. They may take minutes to read."""
    topic = json.dumps([table.header_line, text_key(*features), *names])
    rows = hashes.remember(table.path, topic, lambda: json.dumps(_read(table, names, features)))
    return [(line, cells) for line, cells in json.loads(rows)]


def marks_of_copies(digests: Mapping[str, str]) -> dict[str, str]:
    """Those of one table's digests, by song, that only a song and its copies can have.

    In a coarse table, such as one of a few flags, most songs share their row with others that are
    no copies, and joining them would leave too few groups for folds.
    """
    filled = {song: digest for song, digest in digests.items() if digest}
    if 2 * len(set(filled.values())) >= len(filled):
        return filled
    return {song: digest for song, digest in filled.items() if digest.endswith(_TELLING)}


def _read(table: Table, names: Sequence[str], features: Sequence[str]) -> list[Row]:
    # In the order of their names, so that another dataset's table gives the same digests.
    features = sorted(features)
    heading = text_key(*features)
    rows = _numbers(table, names, table.places(features))
    return [(line, [*cells, _digest(heading, numbers)]) for (line, cells), numbers in rows]


def _numbers(
    table: Table, names: Sequence[str], places: Sequence[int]
) -> Iterator[tuple[Row, "ArrayLike"]]:
    if places and table.is_parquet and parquet.holds_numbers(table.path, places):
        yield from zip(table.select(names), parquet.number_rows(table.path, places), strict=True)
        return
    own = table.places(names)
    for line, cells in table.rows():
        yield (line, [cells[p] for p in own]), loose_numbers([cells[p] for p in places])


def _digest(heading: str, numbers: "ArrayLike") -> str:
    """Empty for a row of nulls, which says nothing of its song."""
    import numpy as np

    values = np.asarray(numbers, np.float64) + 0.0  # -0 becomes 0
    known = np.isfinite(values)
    if not known.any():
        return ""
    digest = bytes_key(heading.encode() + np.where(known, values, np.inf).tobytes())
    return digest + _TELLING * (len(np.unique(values[known])) >= _TELLING_VALUES)
