"""The table of songs, which is all that later stages know of a dataset."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

MEDIA = ("audio", "midi", "stems", "lyrics", "features")
QUADRANTS = ("Q1", "Q2", "Q3", "Q4")

Kind: TypeAlias = Literal["single", "multi", "continuous", "none"]
Label: TypeAlias = str | tuple[str, ...] | tuple[float, ...] | None
"""A class; the classes that apply; a value for each dimension; or nothing."""


@dataclass(frozen=True)
class Song:
    """One song. `files` and `keys` are indexed by the `MEDIA` that it has.

    Lyrics from a table's column have a key and no file: their text is in `lyrics`. `artist` is
    the credit as written, and `artists` the names in it, in a form made for comparing. `group` is
    the first id among the songs that must share its fold. `split` is "train", "validate", "test"
    or empty. `rows` has a digest of each row of ready features that only its copies share.
    """

    id: str
    files: dict[str, Path]
    keys: dict[str, str]
    label: Label = None
    group: str = ""
    artists: tuple[str, ...] = ()
    artist: str = ""
    title: str = ""
    split: str = ""
    lyrics: str = ""
    rows: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The content key of the song's first medium: 16 hexadecimal digits."""
        return next(self.keys[medium] for medium in MEDIA if medium in self.keys)


@dataclass(frozen=True)
class SongTable:
    """A dataset's songs, sorted by id.

    `classes` names the classes, labels or dimensions. `skipped` holds (id, reason) for songs that
    the dataset lists but that cannot be used. `remarks` are sentences, the most general first.
    """

    songs: list[Song]
    kind: Kind
    classes: tuple[str, ...]
    skipped: list[tuple[str, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    label_sources: tuple[str, ...] = ()
    """The values of a column `label_source`, which merflow writes beside labels that it made."""
