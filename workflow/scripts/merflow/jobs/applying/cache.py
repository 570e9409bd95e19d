"""What is kept of a song between predictions. The folder is laid out as a study's `results`."""

import gzip
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from merflow.datasets.keys import text_key
from merflow.datasets.songs import Song
from merflow.drafts import drafting
from merflow.jobs.job import RESULTS, SONGS, WORK


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def at(cls, folder: str | os.PathLike[str] | None) -> "Cache":
        """In the user's cache folder, unless another is given."""
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        return cls(Path(folder or Path(home, "merflow")).expanduser().absolute())

    def place(self, in_results: Path) -> Path:
        """Where something lies here that the workflow keeps under `results`."""
        return self.folder / in_results.relative_to(RESULTS)

    @property
    def studied(self) -> Path:
        """A study's own song results. They are read, and never written."""
        return self.place(SONGS)

    @property
    def libraries(self) -> Path:
        return self.place(WORK / "libraries")

    def entry(self, song: Song, name: str) -> Path:
        key = text_key(*(f"{medium}={key}" for medium, key in sorted(song.keys.items())))
        return self.place(WORK / "applied" / key[:2] / key / f"{name}.json.gz")


def read_entry(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def write_entry(path: Path, value: object) -> None:
    with drafting(path) as draft:
        draft.write_bytes(gzip.compress(json.dumps(value).encode(), compresslevel=3))
