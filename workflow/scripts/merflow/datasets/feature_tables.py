"""Ready tables of features, made by other tools."""

from collections.abc import Container, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import TYPE_CHECKING

from merflow.datasets import parquet
from merflow.datasets.columns import CERTAIN_IDS, DIMENSIONS, DOUBTFUL_IDS, USUAL, named, plain
from merflow.datasets.files import examples, song_id
from merflow.datasets.numbers import NumberReader, are_words
from merflow.datasets.records import no_id_column
from merflow.datasets.roles import Roles, find_roles, id_candidates
from merflow.datasets.settings import Source
from merflow.datasets.tables import Table
from merflow.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

_NOT_FEATURES = frozenset({*CERTAIN_IDS, *DOUBTFUL_IDS, "split", "fold"}.union(*USUAL.values()))
_FIRST_ROWS = 20
_WAY_OUT = "Correct it, or choose the features with patterns, as in `columns: {features: [mfcc*]}`."


def feature_columns(source: Source, roles: Roles) -> dict[Table, list[str]]:
    """The columns of each feature table that are features.

    A column with a role never is. One that only has the usual name of an id or a label, such as
    `valence` in a study of quadrants, is a feature if `columns.features` names it in full.
    """
    patterns = source.columns.features
    in_full = set(patterns)
    chosen = {}
    for table in roles.feature_tables:
        used = [*roles.columns, *id_candidates(table, source.columns.id)[:1]]
        taken = {"", *(named(table.header, name) for name in used)}
        free = [name for name in table.header if name not in taken]
        wanted = [name for name in free if name in in_full or _is_wanted(name, patterns)]
        chosen[table] = _numeric(table, wanted)
    names = {name for own in chosen.values() for name in own}
    for pattern in patterns or ["*"]:
        if chosen and not (pattern in names or any(fnmatchcase(name, pattern) for name in names)):
            raise InputError(
                f"{examples(source.features)}: no feature is named like '{pattern}'. Set "
                f"`columns.features` to match some of {examples(roles.feature_tables[0].header)}."
            )
    return chosen


def _numeric(table: Table, names: Sequence[str]) -> list[str]:
    """The columns that are not words. Odd numbers are refused now, before any audio is analysed."""
    rows = list(islice(table.rows(), _FIRST_ROWS))
    places = zip(names, table.places(names), strict=True)
    kept = {name: place for name, place in places if not are_words(row[place] for _, row in rows)}
    reader = NumberReader(table.path, list(kept), _WAY_OUT)
    for line, row in rows:
        reader.read(line, [row[place] for place in kept.values()])
    return list(kept)


def _is_wanted(name: str, patterns: Sequence[str]) -> bool:
    bare = plain(name)
    if bare in _NOT_FEATURES or DIMENSIONS.fullmatch(bare):
        return False
    return not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)


def read_features(source: Source, ids: Sequence[str]) -> "DataFrame":
    """The songs' features (ids × features, float64), with NaN for null and infinite cells.

    With several tables, each name starts with its table's, as in `mfcc.mean_1`. A song that a
    table lacks has nulls there. Only the rows of `ids` are held in memory.
    """
    import numpy as np
    import pandas as pd

    columns = feature_columns(source, find_roles(source))
    rows = {song: row for row, song in enumerate(ids)}
    values = np.full((len(ids), sum(map(len, columns.values()))), np.nan)
    names: list[str] = []
    for (table, own), prefix in zip(columns.items(), _prefixes(list(columns)), strict=True):
        if not (candidates := id_candidates(table, source.columns.id)):
            raise no_id_column(table)
        block = values[:, len(names) : len(names) + len(own)]
        first_lines: dict[str, int] = {}
        for line, song, numbers in _numbers(table, candidates[0], own, rows):
            read = np.array(numbers)
            read[np.isinf(read)] = np.nan
            first = first_lines.setdefault(song, line)
            if first != line and not np.array_equal(read, block[rows[song]], equal_nan=True):
                raise InputError(
                    f"{table.path}, lines {first} and {line}: '{song}' has two rows with different "
                    "features. Keep one, or give segments ids of their own and a `group`."
                )
            block[rows[song]] = read
        names += [prefix + name for name in own]
    return pd.DataFrame(values, index=pd.Index(ids, name="song"), columns=names, copy=False)


def _numbers(
    table: Table, id_column: str, names: Sequence[str], wanted: Container[str]
) -> Iterator[tuple[int, str, Iterable[float]]]:
    """The line, the id and the named values of each wanted song's rows."""
    places, id_place = table.places(names), table.header.index(id_column)
    if places and table.is_parquet and parquet.holds_numbers(table.path, places):
        rows = zip(table.select([id_column]), parquet.number_rows(table.path, places), strict=True)
        for (line, (cell,)), numbers in rows:
            if (song := song_id(cell)) in wanted:
                yield line, song, numbers
        return
    reader = NumberReader(table.path, names, _WAY_OUT)
    for line, cells in table.rows():
        if (song := song_id(cells[id_place])) in wanted:
            yield line, song, reader.read(line, [cells[place] for place in places])
    reader.finish()


def _prefixes(tables: Sequence[Table]) -> list[str]:
    stems = [table.path.name.partition(".")[0] for table in tables]
    if len(set(stems)) < len(stems):
        stems = [f"{stem}_{number}" for number, stem in enumerate(stems, 1)]
    return [f"{stem}." for stem in stems] if len(stems) > 1 else [""] * len(stems)
