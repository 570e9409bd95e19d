"""The config keys that say where a dataset's files are."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from merflow.settings import Settings


def _as_list(given: Any) -> Any:
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


def _as_meant(path: Path) -> Path:
    if "\\" in str(path) and not path.exists():
        raise ValueError(f"'{path}' is a Windows path. Write it with /, as this machine names it")
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises for an unknown user)


UserPath = Annotated[Path, AfterValidator(_as_meant)]
Paths = Annotated[list[UserPath], BeforeValidator(_as_list)]
Part = Literal["train", "validate", "test"]


class Columns(Settings):
    """Names of columns, needed only where the usual names leave doubt."""

    id: str | None = None
    """The column of song ids: file names, with or without the extension."""
    label: str | list[str] | None = None
    """The column of classes; or a list of 0/1 columns (multi-label) or of numeric columns
    (continuous). An empty list means no labels, whatever the tables and folders suggest."""
    artist: str | None = None
    """The column of artists. Songs that share any artist share a fold."""
    title: str | None = None
    """The column of titles."""
    lyrics: str | None = None
    """The column that holds the lyrics themselves."""
    lyrics_id: str | None = None
    """The column that names each song's lyrics file, where that differs from its id."""
    features: Annotated[list[str], BeforeValidator(_as_list)] = Field(default=[])
    """Patterns, such as `mfcc_*`, that choose columns of the feature tables. Default: all."""


class Source(Settings):
    """A dataset's files. Relative paths start at the working directory."""

    audio: UserPath | None = None
    """A folder of audio, searched recursively. A file's stem is its id."""
    labels: Paths = Field(default=[])
    """A table of labels, or several that are joined by id. Without it, folder names are labels."""
    columns: Columns = Columns()
    """Names of columns, needed only where the usual names leave doubt."""
    group: str | None = None
    """A column, or a regular expression over ids, for songs that must share a fold."""
    midi: UserPath | None = None
    """A folder of MIDI files."""
    stems: UserPath | None = None
    """A folder of stems made elsewhere: a folder a song, as Demucs and Spleeter write them."""
    lyrics: UserPath | None = None
    """A folder of lyrics, as `.txt` or `.lrc` files."""
    features: Paths = Field(default=[])
    """A ready table of features with a row a song, or several that are joined by id."""
    split: str | Path | dict[Part, UserPath] | None = None
    """A published split: a column, a folder with a train, a validate and a test table, or a
    mapping from those three words to tables."""
    limit: PositiveInt | None = None
    """Use only this many songs, for a trial run. The sample is stable and keeps every class.
    It gets fewer folds if it is too small for `evaluation.folds`."""

    @model_validator(mode="after")
    def _needs_songs(self) -> Self:
        if not (self.audio or self.midi or self.lyrics or self.features or self.labels):
            raise ValueError("a dataset needs `audio`, `midi`, `lyrics` or `features`")
        if self.stems and not self.audio:
            raise ValueError("`stems` needs `audio` too: the songs that they were made from")
        return self
