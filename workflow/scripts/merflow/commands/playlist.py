"""`merflow playlist`: M3U8 for a mood, or for a journey through several."""

from pathlib import Path

from merflow.apply.playlists import m3u8, playlist
from merflow.commands.libraries import emit, open_library, say
from merflow.errors import InputError


def main(
    moods: list[str], count: int, output: Path | None, library: Path | None, cache: Path | None
) -> None:
    tracks = playlist(open_library(library, cache), moods, count)
    if not tracks:
        raise InputError(f"The library has no music to play for {' or '.join(moods)}.")
    if len(tracks) < count:
        say(f"Only {len(tracks)} songs fit, without repeating an artist or a recording.")
    if output:
        output.write_text(m3u8(tracks), encoding="utf-8")
    else:
        emit(m3u8(tracks))
