"""From the files and folders that a user names to songs, with the files of one stem paired."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from merflow.datasets.files import SUFFIXES, of_medium, song_id, stem_files, walk
from merflow.datasets.keys import Hashes
from merflow.datasets.songs import MEDIA, Song
from merflow.errors import InputError

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".parquet", ".gz", ".bz2", ".xz"}


@dataclass
class Found:
    songs: list[Song] = field(default_factory=list)
    """In the order given, as yet without keys. An id is the path of the song's first file."""
    tables: list[Path] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Paths, with reasons."""


def collect(paths: Sequence[Path], media: Collection[str]) -> Found:
    """The songs among some paths, for a model that reads `media`."""
    found = Found()
    files: dict[str, list[Path]] = {m: [] for m in MEDIA if m in media and m in SUFFIXES}
    stems: list[Path] = []
    for path in paths:
        try:
            inside = list(walk(path)) if path.is_dir() else [path]
        except InputError as error:
            found.skipped.append((str(path), f"a folder cannot be read: {error.__cause__}"))
            continue
        own = {medium: of_medium(inside, medium) for medium in files}
        stems += [file.parent for file in stem_files(inside)] if "stems" in media else []
        if not path.exists():
            found.skipped.append((str(path), "there is no such file or folder"))
        elif any(own.values()):
            for medium in files:
                files[medium] += own[medium]
        elif "features" in media and path.suffix.lower() in _TABLE_SUFFIXES:
            found.tables.append(path)
        else:
            wanted = " or ".join([*files, *(["a table"] if "features" in media else [])])
            found.skipped.append((str(path), f"the model reads {wanted}, and this holds none"))
    separated = set(stems)
    files = {m: [f for f in own if f.parent not in separated] for m, own in files.items()}
    found.songs = _pair({medium: _once(own) for medium, own in (files | {"stems": stems}).items()})
    return found


def with_keys(song: Song, hashes: Hashes) -> Song | str:
    """The song with its content keys, or else why its files cannot be read."""
    keys = {}
    for medium, path in song.files.items():
        if medium != "stems" and not path.is_file():
            return f"{path.name} is a broken link, or not an ordinary file"
        try:
            keys[medium] = hashes.key(path, medium)
        except (FileNotFoundError, PermissionError) as error:
            return f"{path.name} cannot be opened ({error.strerror})"
    return Song(song.id, song.files, keys)


def _once(paths: Iterable[Path]) -> list[Path]:
    first: dict[Path, Path] = {}
    for path in paths:
        first.setdefault(path.absolute(), path)
    return list(first.values())


def _pair(files: dict[str, list[Path]]) -> list[Song]:
    """A file joins the songs of its name in its folder, or else the one such song elsewhere.

    Every album has an `01 Intro`, so a name that several folders have pairs nothing across them.
    """
    songs: list[Song] = []
    for medium, paths in files.items():
        earlier, rivals = defaultdict(list), defaultdict(list)
        for song in songs:
            earlier[song_id(Path(song.id).name)].append(song)
        for path in paths:
            rivals[song_id(path.name)].append(path)
        for path in paths:
            name = song_id(path.name)
            folders = [Path(song.id).absolute().parent for song in earlier[name]]
            here = path.absolute().parent
            partners = [s for s, at in zip(earlier[name], folders, strict=True) if at == here]
            if not partners and len(set(folders)) == len(rivals[name]) == 1:
                partners = earlier[name]
            for song in partners:
                song.files.setdefault(medium, path)
            if not partners and medium != "stems":
                songs.append(Song(str(path), {medium: path}, {}))
    return songs
