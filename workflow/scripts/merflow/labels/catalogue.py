"""The songs of a build's tables, joined by id. Tags are held as numbers, 12 bytes each."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from merflow.datasets.columns import folded, plain
from merflow.datasets.files import examples, find_files, song_id
from merflow.datasets.numbers import NULLS, NumberReader
from merflow.datasets.records import is_summary
from merflow.datasets.tag_cells import parse_tags
from merflow.errors import InputError
from merflow.labels.settings import Build
from merflow.labels.tag_tables import TagTable, open_tables
from merflow.plaintext import LONGEST_LYRICS, TextError, read_text

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
_TEXTS = ("artist", "title", "lyrics")
_LONGEST_PLACEHOLDER = 40  # bytes or characters, of what stands in for missing lyrics


@dataclass(frozen=True)
class Tags:
    """Who has which tag: `song`, `name` and `weight` (NaN if none) have an entry for each use."""

    names: list[str]
    song: NDArray[np.int32]
    name: NDArray[np.int32]
    weight: NDArray[np.float32]

    def uses(self, wanted: Mask) -> pd.DataFrame:
        """The wanted uses as song, name and weight. A repeated tag counts once, at its heaviest."""
        columns = {"song": self.song, "name": self.name, "weight": self.weight}
        frame = pd.DataFrame({key: values[wanted] for key, values in columns.items()})
        return frame.groupby(["song", "name"], as_index=False).max()


@dataclass(frozen=True)
class Catalogue:
    """Every list has an entry for each song, in the order of the ids."""

    ids: list[str]
    artists: list[str]
    titles: list[str]
    lyrics: Sequence[str | Path]
    """The text, its file, or ""."""
    audio: list[Path | None]
    tags: Tags
    genres: Tags

    @cached_property
    def genre_uses(self) -> pd.DataFrame:
        return self.genres.uses(np.ones(len(self.genres.song), bool))

    def lyrics_of(self, song: int) -> str:
        lyrics = self.lyrics[song]
        try:
            return read_text(lyrics, LONGEST_LYRICS) if isinstance(lyrics, Path) else lyrics
        except TextError as error:
            raise InputError(f"{lyrics}: {error}") from None

    def having(self, songs: Places, what: str) -> Mask:
        """Which of the songs have a "genre", "audio" or "lyrics"."""
        if what == "genre":
            return np.isin(songs, self.genres.song)
        if what == "audio":
            return np.array([self.audio[song] is not None for song in songs], bool)
        return np.array([self._has_words(song) for song in songs], bool)

    def _has_words(self, song: int) -> bool:
        lyrics = self.lyrics[song]
        size = lyrics.stat().st_size if isinstance(lyrics, Path) else len(lyrics)
        if size > _LONGEST_PLACEHOLDER:
            return True
        return plain(self.lyrics_of(song)) not in NULLS | {"instrumental"}

    def describe(self, songs: Places) -> pd.DataFrame:
        """The songs' id, artist, title and genres, and lyrics if a table holds them."""
        texts = {"song": self.ids, "artist": self.artists, "title": self.titles}
        columns = {key: [own[song] for song in songs] for key, own in texts.items()}
        columns["genres"] = joined(self.genre_uses, self.genres.names, songs)
        if any(lyrics and isinstance(lyrics, str) for lyrics in self.lyrics):
            columns["lyrics"] = [self.lyrics_of(song) for song in songs]
        return pd.DataFrame(columns, index=songs, dtype=str)


def joined(uses: pd.DataFrame, names: Sequence[str], songs: Places) -> list[str]:
    """Each song's names as one text. `uses` has the columns song, which is sorted, and name."""
    texts = [names[name] for name in uses["name"].tolist()]
    owners = uses["song"].to_numpy()
    starts, ends = np.searchsorted(owners, [songs, songs + 1]).tolist()
    return ["; ".join(texts[start:end]) for start, end in zip(starts, ends, strict=True)]


def tidy(tag: str) -> str:
    """A tag or a lexicon's word, in the form in which they are compared."""
    return folded(tag.replace("_", " "))


def read_catalogue(build: Build) -> Catalogue:
    """Read the tables. Rows with one id are one song, with all of their tags and genres."""
    reader = _Reader(build.separator)
    for table in open_tables(build):
        reader.read(table)
    ids = sorted(reader.songs)
    met = [reader.songs[song] for song in ids]
    artists, titles, lyrics = ([reader.texts[role].get(n, "") for n in met] for role in _TEXTS)
    audio, lyrics_files = (_files(build, medium, ids) for medium in ("audio", "lyrics"))
    tags, genres = (reader.lists[role].finish(np.argsort(met)) for role in ("tags", "genres"))
    words = [file or text for file, text in zip(lyrics_files, lyrics, strict=True)]
    return Catalogue(ids, artists, titles, words, audio, tags, genres)


def _files(build: Build, medium: str, ids: list[str]) -> list[Path | None]:
    folder = getattr(build, medium)
    files = find_files(folder, medium) if folder else {}
    if files and files.keys().isdisjoint(ids):
        raise InputError(
            f"{folder}: no file ({examples(list(files)[:3])}) is named after a song of the tables "
            f"({examples(ids[:3])}). A file's stem is its id: correct `{medium}` or `columns.id`."
        )
    return [files.get(song) for song in ids]


class _Numbering(dict[str, int]):
    """Numbers texts in the order in which they are first looked up."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


class _Collector:
    def __init__(self) -> None:
        self._spellings = _Numbering()
        self._songs, self._names, self._weights = array("i"), array("i"), array("f")

    def add(self, song: int, tags: list[str], weights: list[float]) -> None:
        self._songs.fromlist([song] * len(tags))
        self._names.fromlist(list(map(self._spellings.__getitem__, tags)))
        self._weights.fromlist(weights)

    def finish(self, places: Places) -> Tags:
        """Songs are renumbered by `places`, and names in alphabetical order."""
        tidied = list(map(tidy, self._spellings))
        names = sorted(set(tidied) - {""})
        place_of = {name: place for place, name in enumerate(names)}
        renamed = np.array([place_of.get(text, -1) for text in tidied], np.int32)[self._names]
        named = renamed >= 0
        songs = places.astype(np.int32)[self._songs]
        return Tags(names, songs[named], renamed[named], np.asarray(self._weights)[named])


class _Reader:
    def __init__(self, separator: str | None) -> None:
        self.songs = _Numbering()
        self.texts: dict[str, dict[int, str]] = {role: {} for role in _TEXTS}
        self.lists = {"tags": _Collector(), "genres": _Collector()}
        self._separator = separator
        self._has_tags = False

    def read(self, source: TagTable) -> None:
        table = source.table
        at = dict(zip(source.columns, table.places(list(source.columns.values())), strict=True))
        known, rows, is_joined = len(self.songs), 0, False
        numbers = NumberReader(table.path, [source.columns.get("weight", "")], "Correct it.")
        for line, cells in table.rows():
            row = {role: cells[place] for role, place in at.items()}
            if _is_no_song(row):
                continue
            weight = numbers.read(line, [row["weight"]])[0] if "weight" in row else None
            try:
                is_joined |= self._add(row, weight) < known
            except InputError as error:
                raise InputError(f"{table.path}, line {line}: {error}") from None
            rows += 1
        numbers.finish()
        if not rows:
            raise InputError(f"{table.path}: has a header and no rows. Add a row for each song.")
        has_more_songs = "tags" in at and self._has_tags
        if known and not (is_joined or has_more_songs):
            self._refuse_strangers(source, known)
        self._has_tags |= "tags" in at

    def _refuse_strangers(self, source: TagTable, known: int) -> None:
        ids = list(self.songs)
        raise InputError(
            f"{source.table.path}: no id in the column '{source.columns['id']}' "
            f"({examples(ids[known : known + 3])}) is in the tables before it "
            f"({examples(ids[: min(known, 3)])}). Name the right column in `columns.id`."
        )

    def _add(self, row: dict[str, str], weight: float | None) -> int:
        if weight in (np.inf, -np.inf):
            raise InputError(f"the weight '{row['weight']}' is infinite. Correct it.")
        if not (name := song_id(row["id"])):
            raise InputError("the row has no id. Give it one, or remove it.")
        song = self.songs[name]
        for role, texts in self.texts.items():
            text = row.get(role)
            if text and texts.setdefault(song, text) != text and plain(texts[song]) != plain(text):
                raise InputError(
                    f"'{name}' has the {role} '{text[:60]}' here and '{texts[song][:60]}' in "
                    "another row. Give each song an id of its own, in a column named `id`."
                )
        for role, collector in self.lists.items():
            if cell := row.get(role):
                tags, weights = self._parse(cell)
                if role == "tags" and weight is not None:
                    weights = [weight] * len(tags)
                collector.add(song, tags, weights)
        return song

    def _parse(self, cell: str) -> tuple[list[str], list[float]]:
        try:
            return parse_tags(cell, self._separator)
        except ValueError:
            raise InputError(
                f"{cell[:60]}{'…' * (len(cell) > 60)} is cut short, or holds more than tags in "
                "quotes and their weights. Write it as ['sad', 'calm'], {'sad': 80} or sad; calm."
            ) from None


def _is_no_song(row: dict[str, str]) -> bool:
    """Whether it is a row of units or of totals, which has no id and says nothing of a song."""
    if row["id"] and not is_summary(row["id"]):
        return False
    return all(row[role].casefold() in NULLS for role in row.keys() - {"id", "weight"})
