"""What `playlist`, `similar` and `map` share: finding the library, and writing the result."""

import io
import sys
from pathlib import Path

from merflow.apply.library import Library, read_library
from merflow.errors import InputError
from merflow.jobs.applying.cache import Cache


def open_library(library: Path | None, cache: Path | None) -> Library:
    """The file given, or else the songs of the model that last predicted into the cache."""
    kept = list(Cache.at(cache).libraries.glob("*.json"))
    if not (library or kept):
        raise InputError("There is no library yet. `merflow predict MODEL FOLDER` makes one.")
    return read_library(library or max(kept, key=lambda file: file.stat().st_mtime_ns))


def say(message: str) -> None:
    print(message, file=sys.stderr)


def emit(text: str) -> None:
    """Write to standard output in UTF-8, with any other bytes of a file's name as they are."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    sys.stdout.write(text)
    sys.stdout.flush()
