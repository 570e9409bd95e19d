"""Adding a model's answers to a library's file."""

from collections.abc import Sequence
from pathlib import Path

from merflow.apply.cataloguing import empty_library, with_tracks
from merflow.apply.library import Library, Track, read_library, write_library
from merflow.datasets.songs import Song
from merflow.jobs.applying.cache import read_entry
from merflow.jobs.applying.model import Model
from merflow.jobs.stages import SIGNATURE


def shelve(path: Path, model: Model, tracks: Sequence[Track]) -> Library:
    """Answers of two models cannot be compared, so another model's library starts anew."""

    def signature_of(track: Track) -> list[int]:
        entry = model.cache.entry(Song("", {}, track.keys), SIGNATURE.file_name)
        return list(read_entry(entry)) if entry.exists() else []

    library = empty_library(model.saved, model.key)
    if path.exists() and (earlier := read_library(path)).model == model.key:
        library = earlier
    library = with_tracks(library, tracks, signature_of)
    write_library(path, library)
    return library
