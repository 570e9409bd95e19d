"""Published splits: which songs are for training, validating and testing."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from merflow.datasets.columns import expected_names, folded
from merflow.datasets.files import examples, restore_numbers, song_id, walk
from merflow.datasets.records import Records, no_id_column
from merflow.datasets.roles import choose_id, id_candidates
from merflow.datasets.settings import Source
from merflow.datasets.tables import TABLE_SUFFIXES, read_table
from merflow.errors import InputError

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validate", "validation", "valid", "val", "dev"), "validate"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def split_tables(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """The tables whose names hold the word for exactly one part, by part."""
    tables: dict[str, list[Path]] = {}
    for path in paths:
        parts = {PARTS[word] for word in re.findall("[a-z]+", path.name.lower()) if word in PARTS}
        if len(parts) == 1 and path.suffix.lower() in (*TABLE_SUFFIXES, ".txt"):
            tables.setdefault(parts.pop(), []).append(path)
    return tables


def from_column(records: Records, column: str) -> dict[str, str]:
    """Each song's part, from a column."""
    parts = {}
    for song, cells in records.cells[column].items():
        word = records.text(column, song)
        if folded(word) not in PARTS:
            raise InputError(
                f"{cells[0].place}: '{word}' in the column '{column}' is no part of a split. "
                "Write train, validate or test."
            )
        parts[song] = PARTS[folded(word)]
    return parts


def from_tables(source: Source, songs: Mapping[str, str]) -> dict[str, str]:
    """Each listed id's part. `songs` maps every name that a song goes by to its id."""
    tables = source.split if isinstance(source.split, dict) else _in_folder(str(source.split))
    if not {"train", "test"} <= set(tables):
        raise InputError(
            f"The split '{source.split}' needs a train and a test table. Name them, as in "
            "`split: {train: a.csv, validate: b.csv, test: c.csv}`."
        )
    parts: dict[str, str] = {}
    for part, path in tables.items():
        names = _listed(path, source, songs)
        if not any(name in songs for name in names):
            raise InputError(
                f"{path}: none of its ids ({examples(names[:3])}) belongs to a song of the "
                f"dataset ({examples(sorted(songs)[:3])}). Give the split of this dataset."
            )
        for song in (songs.get(name, name) for name in names):
            if parts.setdefault(song, part) != part:
                raise InputError(
                    f"{path}: '{song}' is in both the {parts[song]} and the {part} part of the "
                    "split. Remove it from one."
                )
    return parts


def _in_folder(name: str) -> dict[str, Path]:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"The split '{name}' is neither a folder nor a column of the label table. Give one of "
            "those, or tables, as in `split: {train: a.csv, validate: b.csv, test: c.csv}`."
        )
    tables = split_tables(walk(folder))
    for part, paths in tables.items():
        if len(paths) > 1:
            raise InputError(
                f"{folder}: {examples(paths)} could each be the {part} table. Point `split` at "
                "one split's folder, or name its tables, as in `split: {train: a.csv, ...}`."
            )
    return {part: paths[0] for part, paths in tables.items()}


def _listed(path: Path, source: Source, songs: Mapping[str, str]) -> list[str]:
    table = read_table(path, expected_names(source))
    if candidates := id_candidates(table, source.columns.id):
        rows = table.select(candidates)
        columns = {name: [row[place] for _, row in rows] for place, name in enumerate(candidates)}
        cells = columns[choose_id(table, columns, songs)]
    elif len(table.header) == 1:  # a bare list, whose first line is an id too
        cells = [*table.header, *(row[0] for _, row in table.rows())]
    else:
        raise no_id_column(table)
    return restore_numbers([song_id(cell) for cell in cells if cell], songs)
