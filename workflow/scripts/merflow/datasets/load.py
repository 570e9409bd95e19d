"""The user's files in, one table of songs out."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from merflow.datasets.files import examples
from merflow.datasets.groups import merge_groups, sharing
from merflow.datasets.inventory import Inventory
from merflow.datasets.keys import Hashes, lyrics_key, text_key
from merflow.datasets.numbers import NULLS
from merflow.datasets.sample import sample
from merflow.datasets.settings import Source
from merflow.datasets.songs import MEDIA, Song, SongTable
from merflow.errors import InputError, UnusableError

_NO_LYRICS = lyrics_key("")
# What lyrics sites give for a song without words. Songs that share it have nothing in common.
_INSTRUMENTAL = frozenset(
    lyrics_key(form % word)
    for form in ("%s", "[%s]", "(%s)")
    for word in ("instrumental", "Instrumental", "INSTRUMENTAL")
)


def load_songs(source: Source, hashes: Hashes) -> SongTable:
    """Find, label, key and group a dataset's songs. The caller saves `hashes`."""
    inventory = Inventory(source, hashes)
    labels = inventory.labels
    songs, skipped, notes = inventory.songs()
    remarks = inventory.remarks()
    marks = _group_marks(inventory, songs, remarks)
    if source.limit and source.limit < len(songs):
        total, songs = len(songs), sample(songs, labels.kind, source.limit)
        remarks.insert(0, f"This is a trial run on {len(songs)} of {total} songs (`limit`).")

    tables = [hashes.key(path, "features") for path in source.features]
    if len(tables) > 1:  # Their names then begin the names of their features.
        tables += [path.name for path in source.features]
    # The choice of columns is part of what a song's row holds.
    features = text_key(*tables, *(name for own in inventory.features.values() for name in own))
    keyed = []
    for song in songs:
        try:
            keyed.append(_with_keys(song, inventory.medium, features, hashes, notes))
        except UnusableError as error:
            skipped.append((song.id, str(error)))
    if not keyed:
        reasons = examples([f"{song}: {reason}" for song, reason in skipped] or notes)
        raise InputError(f"No song of the dataset can be used: {reasons}. Check labels and files.")

    pairs = sharing(traits(song, marks.get(song.id, [])) for song in keyed)
    groups = merge_groups([song.id for song in keyed], pairs)
    keyed = [replace(song, group=group) for song, group in zip(keyed, groups, strict=True)]
    classes = labels.names
    if labels.kind == "single":
        classes = tuple(sorted({str(song.label) for song in keyed}, key=_natural_order))
    remarks += [*_copies(keyed), *notes]
    column = inventory.roles.others.get("label_source") if labels.kind != "none" else None
    origins = {text for song in keyed for text in inventory.records.texts(column, song.id)}
    return SongTable(keyed, labels.kind, classes, sorted(skipped), remarks, tuple(sorted(origins)))


def _with_keys(song: Song, main: str, features: str, hashes: Hashes, notes: list[str]) -> Song:
    keys = {"lyrics": lyrics_key(song.lyrics)} if song.lyrics else {}
    files: dict[str, Path] = {}
    for medium, path in song.files.items():
        try:
            key = text_key(features, song.id) if medium == "features" else hashes.key(path, medium)
            problem = "is empty" if medium == "lyrics" and key == _NO_LYRICS else ""
        except (FileNotFoundError, PermissionError) as error:
            problem = f"cannot be opened ({error.strerror})"
        if not problem:
            keys[medium], files[medium] = key, path
        elif medium in (main, "stems"):
            raise UnusableError(f"{path} {problem}")
        else:
            notes.append(f"'{song.id}' has no {medium}: {path} {problem}.")
    return replace(song, files=files, keys=keys)


def _group_marks(
    inventory: Inventory, songs: Sequence[Song], remarks: list[str]
) -> dict[str, list[str]]:
    """What the user's `group` says of each song: its cells, or the part of its id that matches."""
    group = inventory.source.group
    if not group or not songs:
        return {}
    if column := inventory.roles.others.get("group"):
        marks = {song.id: inventory.records.texts(column, song.id) for song in songs}
        marks = {
            song: sorted(set(map(str.casefold, texts)) - NULLS) for song, texts in marks.items()
        }
    else:
        try:
            matches = {song.id: re.search(group, song.id) for song in songs}
        except re.error as error:
            raise InputError(
                f"The group '{group}' is neither a column nor a regular expression ({error}). "
                "Correct it."
            ) from error
        marks = {s: [str(m.groups() or m[0])] if m else [] for s, m in matches.items()}
    without = [song for song, own in marks.items() if not own]
    if len(without) == len(songs):
        raise InputError(
            f"The group '{group}' is neither a filled column nor a pattern that matches ids such "
            f"as {examples(without[:3])}. Name a column, or put the shared part of the id in "
            "brackets, as in '^(.+)_\\d+$'."
        )
    if without:
        remarks.append(f"The group '{group}' says nothing of {examples(without)}.")
    return marks


def traits(song: Song, marks: Sequence[str] = ()) -> Iterator[Hashable]:
    """What puts two songs in one group if they share it."""
    yield from _contents(song)
    yield from (("artist", artist) for artist in song.artists)
    yield from (("group", mark) for mark in marks)


def _contents(song: Song) -> list[tuple[str, str]]:
    """What only a song's copies have in common with it, each with its medium."""
    own = [(medium, key) for medium, key in song.keys.items() if key not in _INSTRUMENTAL]
    return own + [("features", digest) for digest in song.rows]


def _copies(songs: Sequence[Song]) -> Iterator[str]:
    for first, second in dict.fromkeys(sharing(map(_contents, songs))):
        one, other = songs[first], songs[second]
        shared = {medium for medium, _ in set(_contents(one)).intersection(_contents(other))}
        media = " and ".join(medium for medium in MEDIA if medium in shared)
        differ = "" if one.label == other.label else " Their labels differ."
        yield f"'{one.id}' and '{other.id}' have the same {media}, and share a fold.{differ}"


def _natural_order(name: str) -> list[str]:
    """Puts `Cluster 2` before `Cluster 10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
