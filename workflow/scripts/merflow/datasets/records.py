"""What a dataset's tables say about each song, joined by id."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

from merflow.datasets.columns import CERTAIN_IDS, no_such_column, plain
from merflow.datasets.copied_rows import marks_of_copies, with_digests
from merflow.datasets.files import examples, restore_numbers, song_id
from merflow.datasets.keys import Hashes
from merflow.datasets.roles import Roles, choose_id, id_candidates
from merflow.datasets.settings import Source
from merflow.datasets.tables import Table
from merflow.errors import InputError

_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


class Cell(NamedTuple):
    """A cell that is not blank, and where it stands."""

    text: str
    table: Table
    line: int

    @property
    def place(self) -> str:
        """The file and line, for a message."""
        return f"{self.table.path}, line {self.line}"


@dataclass
class Records:
    """`cells[column][id]` lists what the tables say there: several cells if the id is repeated."""

    cells: dict[str, dict[str, list[Cell]]] = field(default_factory=lambda: defaultdict(dict))
    ids: dict[Table, list[str]] = field(default_factory=dict)
    id_columns: set[str] = field(default_factory=set)
    row_marks: list[dict[str, str]] = field(default_factory=list)
    """For each feature table, its `marks_of_copies`."""
    remarks: list[str] = field(default_factory=list)

    def texts(self, column: str | None, song: str) -> list[str]:
        """The different texts that a column has for a song."""
        cells = self.cells[column].get(song, []) if column else []
        return list(dict.fromkeys(cell.text for cell in cells))

    def text(self, column: str | None, song: str) -> str:
        """The one text that a column has for a song, or an empty one."""
        texts = self.texts(column, song)
        if column and len(texts) > 1:
            raise contradiction(song, f"values of '{column}'", self.cells[column][song])
        return texts[0] if texts else ""


def contradiction(song: str, what: str, cells: Sequence[Cell]) -> InputError:
    """The error for an id that comes with different values."""
    values = " and ".join(f"'{cell.text[:60]}' ({cell.place})" for cell in cells[:5])
    return InputError(f"The id '{song}' has two {what}: {values}. Correct or remove a row.")


def read_records(
    source: Source,
    roles: Roles,
    features: Mapping[Table, Sequence[str]],
    files: Collection[str],
    hashes: Hashes,
) -> Records:
    """Read the columns that have a role. `files` holds the ids of the dataset's files."""
    records = Records()
    tables = roles.feature_tables + roles.label_tables
    given = source.columns.id
    if given and tables and not any(plain(given) in map(plain, t.header) for t in tables):
        raise no_such_column(str(tables[-1].path), tables[-1].header, "id", given)
    wanted = roles.columns
    known = set(files)
    for table in tables:
        own = {name: column for name in wanted if (column := roles.suppliers(name).get(table))}
        is_features = table in features
        candidates = id_candidates(table, given)[: 1 if is_features else None]
        names = list(dict.fromkeys([*candidates, *own.values()]))
        if is_features:
            rows = with_digests(table, names, features[table], hashes)
        else:
            rows = table.select(names)
        lines = [line for line, _ in rows]
        columns = {name: [cells[place] for _, cells in rows] for place, name in enumerate(names)}
        if not rows:
            raise InputError(f"{table.path}: has a header and no rows. Add a row for each song.")

        lyrics = own.get(roles.others.get("lyrics", ""))
        if lyrics and not (known or given or _is_certain(candidates)):
            ids = _row_ids(columns[candidates[0]] if candidates else [""] * len(rows))
        elif candidates:
            column = choose_id(table, {name: columns[name] for name in candidates}, known)
            ids = [song_id(cell) for cell in columns[column]]
            if not is_features:
                ids = _restored(table, ids, known, records.remarks)
            records.id_columns.add(column)
            _check_ids(table, column, lines, ids, known, records.remarks)
        else:
            raise no_id_column(table)
        songs = known or set(compress(ids, columns[lyrics]) if lyrics else ())
        _blank_summaries(table, lines, ids, songs, records.remarks)
        records.ids[table] = [song for song in dict.fromkeys(ids) if song]
        known = known or set(records.ids[table])
        if is_features:
            digests = {song: cells[-1] for song, (_, cells) in zip(ids, rows, strict=True) if song}
            records.row_marks.append(marks_of_copies(digests))
        for name, column in own.items():
            for song, line, text in zip(ids, lines, columns[column], strict=True):
                if song and text:
                    records.cells[name].setdefault(song, []).append(Cell(text, table, line))
    return records


def is_summary(song: str) -> bool:
    """Whether an id is what spreadsheets put beside a sum or a mean of the rows above."""
    return song.casefold().removesuffix(":") in _SUMMARIES


def _restored(table: Table, ids: list[str], known: set[str], remarks: list[str]) -> list[str]:
    restored = restore_numbers(ids, known)
    pairs = dict.fromkeys(zip(ids, restored, strict=True))
    if changed := [f"{written}' as '{meant}" for written, meant in pairs if written != meant]:
        remarks.append(f"{table.path}: ids that became numbers are read: {examples(changed)}.")
    return restored


def _blank_summaries(
    table: Table, lines: Sequence[int], ids: list[str], songs: set[str], remarks: list[str]
) -> None:
    """Take the id from last rows such as `Total`, unless they are among the known `songs`."""
    for row in reversed(range(len(ids))):
        if ids[row] in songs or not is_summary(ids[row]):
            return
        place = f"{table.path}, line {lines[row]}: '{ids[row]}'"
        if not songs:
            raise InputError(
                f"{place} looks like a summary of the rows above it. Remove the row or, if it is "
                "a song, move it up."
            )
        remarks.append(f"{place} is taken for a summary of the rows above it, and is left out.")
        ids[row] = ""


def no_id_column(table: Table) -> InputError:
    """The error for a table whose ids cannot be found."""
    return InputError(
        f"{table.path}, line {table.header_line}: none of the columns {examples(table.header)} "
        "has a usual name for ids. Name it in `columns: {id: ...}`; if it has no name, or the "
        "table has no header, add one."
    )


def _is_certain(candidates: Sequence[str]) -> bool:
    return bool(candidates) and plain(candidates[0]) in CERTAIN_IDS


def _row_ids(names: Sequence[str]) -> list[str]:
    """Ids for a table in which each row is a song: its name, numbered where that repeats."""
    seen: Counter[str] = Counter()
    ids = []
    for row, name in enumerate(names, 1):
        song = base = song_id(name) or f"row {row}"
        while song in seen:
            seen[base] += 1
            song = f"{base} ({seen[base]})"
        seen[song] = 1
        ids.append(song)
    return ids


def _check_ids(
    table: Table,
    column: str,
    lines: Sequence[int],
    ids: Sequence[str],
    known: set[str],
    remarks: list[str],
) -> None:
    if not any(ids):
        raise InputError(
            f"{table.path}: the column of ids, '{column}', is empty. Fill it, or name another in "
            "`columns: {id: ...}`."
        )
    if known and known.isdisjoint(ids):
        raise InputError(
            f"{table.path}: no id in the column '{column}' ({examples(ids[:3])}) belongs to a song "
            f"of the dataset ({examples(sorted(known)[:3])}). Name the right column in "
            "`columns: {id: ...}`, or correct the ids: spreadsheets drop leading zeros."
        )
    for line, song in zip(lines, ids, strict=True):
        if not song:
            remarks.append(f"{table.path}, line {line} has no id and is left out.")
    for song, count in Counter(ids).items():
        if song and count > 1:
            remarks.append(f"'{song}' has {count} rows in {table.path}, and counts as one song.")
