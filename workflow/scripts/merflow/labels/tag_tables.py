"""Which column of a build's tables holds what. Only the first rows are read."""

from collections.abc import Sequence
from typing import NamedTuple

from merflow.datasets.columns import (
    USUAL,
    artist_columns,
    expected_names,
    named,
    no_such_column,
    plain,
    with_names,
)
from merflow.datasets.files import examples
from merflow.datasets.records import no_id_column
from merflow.datasets.roles import id_candidates, usual_lyrics
from merflow.datasets.tables import Table, read_table
from merflow.errors import InputError
from merflow.labels.settings import Build

# The likeliest first. In 4QAED's table, `Moods` and `Genres` are counts.
_USUAL = {
    "tags": ("moodsstrsplit", "moodtags", "moods", "tagweight", "tags", "tag", "mood"),
    "genres": ("genresstr", "genres", "genre"),
    "title": USUAL["title"],
}


class TagTable(NamedTuple):
    table: Table
    columns: dict[str, str]
    """The column for each key of `TagColumns` that the table has. It always has "id"."""


def open_tables(build: Build) -> list[TagTable]:
    """The build's tables. Raises InputError if they lack a column that it needs."""
    given = {role: name for role, name in build.columns.model_dump().items() if name}
    expected = expected_names().union(*_USUAL.values(), map(plain, given.values()))
    tables = [read_table(path, expected) for path in build.tables]
    header = [name for table in tables for name in table.header if name]
    where = ", ".join(map(str, build.tables))
    for role, name in given.items():
        if not any(named(table.header, name) for table in tables):
            raise no_such_column(where, header, role, name)
    found = [TagTable(table, _columns(table, given, build)) for table in tables]
    if not any("title" in columns for _, columns in found):
        for _, columns in found:
            if plain(columns["id"]) in _USUAL["title"]:
                columns["title"] = columns["id"]
    needed = ["tags", *["genres"] * ("genre" in build.require)]
    if not build.lyrics and ("lyrics" in build.require or build.listeners.lyrics):
        needed.append("lyrics")
    for role in needed:
        if not any(role in columns for _, columns in found):
            raise InputError(
                f"{where}: none of the columns {examples(header)} has a usual name for {role}. "
                f"Name it in `columns.{role}`, or add the table or folder that has them."
            )
    return found


def _columns(table: Table, given: dict[str, str], build: Build) -> dict[str, str]:
    ids = id_candidates(table, given.get("id"))
    if not ids:
        raise no_id_column(table)
    others = [name for name in table.header if name != ids[0]]
    found = {role: _first(with_names(others, names)) for role, names in _USUAL.items()}
    found["artist"] = _first(artist_columns(others))
    found["lyrics"] = None if build.lyrics else usual_lyrics(table)
    found |= {role: named(table.header, name) for role, name in given.items()}
    return {role: name for role, name in found.items() if name} | {"id": ids[0]}


def _first(names: Sequence[str]) -> str | None:
    return names[0] if names else None
