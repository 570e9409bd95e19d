"""Matching a dataset's files with its tables' rows, before any file is opened."""

import re
from pathlib import Path

from merflow.datasets import labels, splits
from merflow.datasets.artists import artists_of
from merflow.datasets.feature_tables import feature_columns
from merflow.datasets.files import examples, find_files, song_id
from merflow.datasets.keys import Hashes
from merflow.datasets.numbers import NULLS
from merflow.datasets.records import read_records
from merflow.datasets.roles import find_roles
from merflow.datasets.settings import Source
from merflow.datasets.songs import Song
from merflow.errors import InputError, UnusableError

# What spreadsheets make of the ids `1-2`, `MAR1`, `1e5` and `123456789012`.
_CONVERTED = re.compile(
    r"\d+[-/.]\d+[-/.]\d+( 00:00:00)?|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d|\d([.,]\d+)?[Ee]\+\d+"
)


class Inventory:
    """All that a dataset's folders and tables list.

    `medium` is what a song cannot do without: the first that the dataset has of audio, MIDI,
    ready features and lyrics. `files[medium][id]` is a path.
    """

    def __init__(self, source: Source, hashes: Hashes) -> None:
        self.source = source
        self.files = _find_media(source)
        self.roles = find_roles(source)
        self.features = feature_columns(source, self.roles)
        self.medium = self._main_medium()
        folder_of_songs = self.files.get(self.medium, {})
        self.records = read_records(source, self.roles, self.features, folder_of_songs, hashes)
        self.labels = self._find_labels(folder_of_songs)
        for table in reversed(self.roles.feature_tables):
            rows = dict.fromkeys(self.records.ids[table], table.path.absolute())
            self.files.setdefault("features", {}).update(rows)
        self._listed = self._ids_in(self.roles.labels)
        self._in_feature_table = {t: set(self.records.ids[t]) for t in self.roles.feature_tables}
        present = set(self.files.get(self.medium, {}))
        if self.medium == "lyrics" and not source.lyrics:
            present = self._ids_in([self.roles.others["lyrics"]])
        self._ids = sorted(self._listed | present)
        self._alike = {_loosely(song): path for song, path in folder_of_songs.items()}
        self._parts = self._find_parts()

    def songs(self) -> tuple[list[Song], list[tuple[str, str]], list[str]]:
        """The songs, as yet without keys or groups; those skipped; and remarks on single songs."""
        songs, skipped, notes = [], [], list(self.records.remarks)
        for song in self._ids:
            if self.labels.kind != "none" and not (song in self.labels.of or song in self._listed):
                notes.append(f"'{song}' has no label and is left out.")
                continue
            try:
                songs.append(self._song(song))
            except UnusableError as error:
                skipped.append((song, str(error)))
        for medium in ("midi", "lyrics"):
            used = {self._file_id(song, medium) for song in self._ids}
            strays = (path for song, path in self.files.get(medium, {}).items() if song not in used)
            notes += [f"{path} belongs to no song and is left out." for path in strays]
        strangers = sorted(self._parts.keys() - set(self._ids))
        notes += [f"'{song}' is in the split, but not in the dataset." for song in strangers]
        return songs, skipped, self._gaps(songs) + notes

    def remarks(self) -> list[str]:
        """What a reader of the results should know about the dataset as a whole."""
        remarks = []
        if self.labels.kind != "none" and not (self.source.group or self.roles.artists):
            remarks.append(
                "No artists are known, so an artist's songs may be in both training and test "
                "folds, which inflates scores. Add a table with an artist column to `labels`, or "
                "set `columns.artist` or `group`."
            )
        if self.labels.kind != "none" and not self.roles.labels:
            remarks.append("The labels are the names of the songs' folders.")
        for table, features in self.features.items():
            others = set(table.header) - {"", *features, *self.records.id_columns}
            others -= set(self.roles.columns)
            if others and not self.source.columns.features:
                remarks.append(f"{table.path}: not used as features: {examples(sorted(others))}.")
        return remarks

    def _ids_in(self, columns: list[str]) -> set[str]:
        tables = {table for column in columns for table in self.roles.suppliers(column)}
        return {song for table in tables for song in self.records.ids[table]}

    def _main_medium(self) -> str:
        for medium in ("audio", "midi", "features", "lyrics"):
            if getattr(self.source, medium) or medium in self.roles.others:
                return medium
        raise InputError(
            f"{examples(self.source.labels)}: the dataset has labels but no songs. Add `audio`, "
            "`midi`, `lyrics` or `features`, or name the column of lyrics in `columns.lyrics`."
        )

    def _find_labels(self, files: dict[str, Path]) -> labels.Labels:
        given = self.source.columns.label
        if given == []:
            return labels.Labels("none", {})
        if self.roles.labels:
            as_list = isinstance(given, list)
            return labels.from_columns(self.records, self.roles.labels, as_list=as_list)
        found = labels.from_folders(files)
        if found.kind == "none" and self.roles.label_tables:
            table = self.roles.label_tables[0]
            raise InputError(
                f"{table.path}, line {table.header_line}: none of the columns "
                f"{examples(filter(None, table.header))} has a usual name for labels. Set "
                "`columns.label` to the column of classes, to a list of 0/1 or numeric columns, "
                "or to [] for no labels."
            )
        return found

    def _find_parts(self) -> dict[str, str]:
        if column := self.roles.others.get("split"):
            return splits.from_column(self.records, column)
        if not self.source.split:
            return {}
        aliases = {self._file_id(song, "lyrics"): song for song in self._ids}
        return splits.from_tables(self.source, aliases | {song: song for song in self._ids})

    def _file_id(self, song: str, medium: str) -> str:
        """The stem of a song's file. MERGE's lyrics have ids of their own."""
        column = self.roles.others.get("lyrics_id") if medium == "lyrics" else None
        return song_id(self.records.text(column, song)) or song if column else song

    def _song(self, song: str) -> Song:
        columns = self.roles.others
        files = {
            medium: path
            for medium, found in self.files.items()
            if (path := found.get(self._file_id(song, medium)))
        }
        lyrics = self.records.text(columns.get("lyrics"), song)
        if lyrics.casefold() in NULLS:
            lyrics = ""
        if self.medium not in files and not (self.medium == "lyrics" and lyrics):
            raise UnusableError(self._absence(song))
        if self.source.stems and "stems" not in files:
            raise UnusableError(f"it has no folder of stems in {self.source.stems}")
        if self.labels.kind != "none" and song not in self.labels.of:
            raise UnusableError("its label is blank or incomplete")
        credits = [text for name in self.roles.artists for text in self.records.texts(name, song)]
        title_column = columns.get("title")
        titles = self.records.texts(title_column, song)
        title = titles[0] if titles and title_column not in self.records.id_columns else ""
        return Song(
            id=song,
            files=files,
            keys={},
            label=self.labels.of.get(song),
            artists=artists_of(credits, title),
            artist=credits[0] if credits else "",
            title=title,
            split=self._parts.get(song, ""),
            lyrics=lyrics,
            rows=tuple(marks[song] for marks in self.records.row_marks if song in marks),
        )

    def _absence(self, song: str) -> str:
        if self.medium == "features":
            return f"it has no row in {examples(self.source.features)}"
        if not (folder := getattr(self.source, self.medium)):
            return "its lyrics are blank"
        alike = self._alike.get(_loosely(song))
        hint = f"; correct the id if it means {alike.name}" if alike else ""
        if not alike and _CONVERTED.fullmatch(song):
            hint = "; if a spreadsheet made a date or number of the id, format its column as text"
        return f"it has no {self.medium} file in {folder}{hint}"

    def _gaps(self, songs: list[Song]) -> list[str]:
        """A remark for each thing that the dataset has and some of its songs lack."""
        lacking = {}
        if self.source.midi:
            lacking["MIDI file"] = [song.id for song in songs if "midi" not in song.files]
        if self.source.lyrics or "lyrics" in self.roles.others:
            lacking["lyrics"] = [s.id for s in songs if not (s.lyrics or "lyrics" in s.files)]
        if self.roles.artists:
            lacking["known artist"] = [song.id for song in songs if not song.artists]
        if self.source.split:
            lacking["part in the split"] = [song.id for song in songs if not song.split]
        for table, ids in self._in_feature_table.items():
            lacking[f"row in {table.path}"] = [song.id for song in songs if song.id not in ids]
        return [
            f"{len(ids)} of {len(songs)} songs have no {what}: {examples(ids)}."
            for what, ids in lacking.items()
            if ids
        ]


def _find_media(source: Source) -> dict[str, dict[str, Path]]:
    files = {"stems": find_files(source.stems, "stems")} if source.stems else {}
    for medium in ("audio", "midi", "lyrics"):
        if folder := getattr(source, medium):
            files[medium] = find_files(folder, medium, files.get("stems", {}).values())
    return files


def _loosely(song: str) -> str:
    """An id without what spreadsheets and Windows lose: leading zeros and case."""
    return song.casefold().lstrip("0")
