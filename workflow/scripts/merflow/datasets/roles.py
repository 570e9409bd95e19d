"""Which column of a dataset's tables holds what."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from merflow.datasets.columns import (
    CERTAIN_IDS,
    DIMENSIONS,
    DOUBTFUL_IDS,
    USUAL,
    artist_columns,
    expected_names,
    named,
    no_such_column,
    plain,
    with_names,
)
from merflow.datasets.files import examples, restore_numbers, song_id
from merflow.datasets.settings import Source
from merflow.datasets.tables import Table, read_table
from merflow.errors import InputError

_SHORTEST_LYRICS = 20  # characters


@dataclass(frozen=True)
class Roles:
    """A dataset's tables, and the columns found in them.

    `labels`, `artists` and the values of `others` are column names. `others` is indexed by
    "title", "lyrics", "lyrics_id", "group", "split" and "label_source", where present.
    """

    label_tables: list[Table]
    feature_tables: list[Table]
    labels: list[str]
    artists: list[str]
    others: dict[str, str]

    @property
    def columns(self) -> list[str]:
        """Every column that has a role, ids aside."""
        return [*self.labels, *self.artists, *self.others.values()]

    def suppliers(self, name: str) -> dict[Table, str]:
        """The tables that a column is read from, with its name there. Label tables come first."""
        for tables in (self.label_tables, self.feature_tables):
            found = {table: own for table in tables if (own := named(table.header, name))}
            if found:
                return found
        return {}


def find_roles(source: Source) -> Roles:
    """Open the dataset's tables and find their columns. Only headers are read."""
    expected = expected_names(source)
    label_tables = [read_table(path, expected) for path in source.labels]
    feature_tables = [read_table(path, expected) for path in source.features]
    headers = [_names(label_tables), _names(feature_tables)]
    everything = _names(label_tables + feature_tables)
    where = ", ".join(map(str, source.labels + source.features)) or "The dataset has no `labels`"

    def required(role: str, name: str) -> str:
        if column := named(headers[0], name) or named(headers[1], name):
            return column
        raise no_such_column(where, everything, role, name)

    others = {}
    for role in ("title", "lyrics", "lyrics_id"):
        if given := getattr(source.columns, role):
            others[role] = required(role, given)
        elif role != "lyrics" and (found := with_names(everything, USUAL[role])):
            others[role] = found[0]
    if "label_source" in everything:
        others["label_source"] = "label_source"
    if source.lyrics and source.columns.lyrics:
        raise InputError(f"{where}: give lyrics as a folder or as `columns.lyrics`, not as both.")
    if not (source.lyrics or source.columns.lyrics):
        for name in filter(None, map(usual_lyrics, label_tables)):
            others.setdefault("lyrics", name)
    for role, setting in (("group", source.group), ("split", source.split)):
        # Not `named`: a pattern or a path must not pass for a column once punctuation is ignored.
        alike = [column for column in everything if column.casefold() == str(setting).casefold()]
        if isinstance(setting, str) and alike:
            others[role] = alike[0]

    label = source.columns.label
    if label is None:
        labels = usual_labels(headers[0], where) or usual_labels(headers[1], where)
    else:
        labels = [
            required("label", name) for name in ([label] if isinstance(label, str) else label)
        ]
    artist = source.columns.artist
    artists = [required("artist", artist)] if artist else artist_columns(everything)
    return Roles(label_tables, feature_tables, labels, artists, others)


def _names(tables: Sequence[Table]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.header if name))


def usual_lyrics(table: Table) -> str | None:
    """The column with a usual name for lyrics, if it holds texts rather than flags or links."""
    for name in with_names(table.header, USUAL["lyrics"]):
        if any(
            len(cell) > _SHORTEST_LYRICS and re.search(r"\s", cell)
            for cell in table.first_cells(name)
        ):
            return name
    return None


def usual_labels(header: Sequence[str], where: str) -> list[str]:
    """The one column of classes; or else the columns of valence and arousal; or none."""
    classes = list({plain(name): name for name in with_names(header, USUAL["label"])}.values())
    if len(classes) > 1:
        raise InputError(
            f"{where}: the columns {examples(classes)} could each be the label. Name one, as in "
            f"`columns: {{label: {classes[0]}}}`."
        )
    dimensions = [name for name in header if DIMENSIONS.fullmatch(plain(name))]
    return classes or (sorted(dimensions, key=plain, reverse=True) if len(dimensions) == 2 else [])


def id_candidates(table: Table, given: str | None) -> list[str]:
    """The columns that may hold ids, the likeliest first."""
    if given and (column := named(table.header, given)):
        return [column]
    found = with_names(table.header, CERTAIN_IDS + DOUBTFUL_IDS)
    # pandas and R write their index, which may be the ids, under no name.
    return found or ([""] if "" in table.header and any(table.first_cells("")) else [])


def choose_id(table: Table, candidates: dict[str, list[str]], known: Collection[str]) -> str:
    """The candidate column whose cells name the most of the `known` songs."""
    ids = {name: [song_id(cell) for cell in cells] for name, cells in candidates.items()}
    if not any(song in known for songs in ids.values() for song in songs):
        ids = {name: restore_numbers(songs, known) for name, songs in ids.items()}
    matches = {name: sum(song in known for song in set(songs)) for name, songs in ids.items()}
    best, *rivals = (name for name in ids if matches[name] == max(matches.values()))
    if matches[best] and (rivals := [name for name in rivals if ids[name] != ids[best]]):
        raise InputError(
            f"{table.path}: the columns {examples([best, *rivals])} could each be the id. Name "
            f"one, as in `columns: {{id: {best}}}`."
        )
    return best
