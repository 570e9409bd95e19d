"""`merflow similar`: the songs of a library that are nearest in emotion to one of them."""

import json
from itertools import islice
from pathlib import Path

from merflow.apply.playlists import find_song, m3u8, similar
from merflow.commands.libraries import emit, open_library
from merflow.report.cells import line

_HEADER = ("path", "artist", "title", "label", "distance")


def main(
    song: str, count: int, other_artists: bool, form: str, library: Path | None, cache: Path | None
) -> None:
    songs = open_library(library, cache)
    ranked = similar(songs, find_song(songs, song), other_artists=other_artists)
    nearest = list(islice(ranked, count))
    rows = [(t.path, t.artist, t.title, ";".join(t.labels), round(far, 4)) for t, far in nearest]
    if form == "m3u8":
        emit(m3u8([track for track, _ in nearest]))
    elif form == "json":
        emit(json.dumps([dict(zip(_HEADER, row, strict=True)) for row in rows], indent=1) + "\n")
    else:
        emit("".join(map(line, [_HEADER, *rows])))
