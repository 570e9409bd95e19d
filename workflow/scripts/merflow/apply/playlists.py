"""Choosing songs of a library: for a mood, for a journey between moods, or like one song."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from merflow.apply.library import Library, Track
from merflow.apply.moods import target
from merflow.datasets.artists import unaccented
from merflow.datasets.files import examples
from merflow.errors import InputError

# What would end a line of M3U, or cannot be written in UTF-8.
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]")


@dataclass
class _Heard:
    """What may not come again."""

    recordings: set[str] = field(default_factory=set)
    artists: set[str] = field(default_factory=set)

    def allows(self, track: Track) -> bool:
        fresh = track.recording not in self.recordings and self.artists.isdisjoint(track.artists)
        return fresh and Path(track.path).exists()


def playlist(library: Library, moods: Sequence[str], count: int) -> list[Track]:
    """Up to `count` songs of one mood, the clearest first, or along a path through several.

    No artist and no recording comes twice, and no song fills in whose label is another mood's.
    """
    stops = np.array([target(library, mood) for mood in moods])
    named = ~np.isnan(stops).all(axis=0)
    stops = np.nan_to_num(stops)
    wanted = {name for name, on in zip(library.classes, stops.any(axis=0), strict=True) if on}
    fitting = np.flatnonzero([
        bool(track.keys.keys() & {"audio", "midi"})
        and (library.kind == "continuous" or not wanted.isdisjoint(track.labels))
        for track in library.tracks
    ])  # fmt: skip
    points, stops = library.points[fitting][:, named], stops[:, named]
    progress = np.linspace(0, len(stops) - 1, min(count, len(fitting)))
    path = np.transpose([np.interp(progress, range(len(stops)), axis) for axis in stops.T])

    heard, free, chosen = _Heard(), np.ones(len(fitting), bool), []
    # The moods named come first, so that a small library still gets from the one to the other.
    for step in np.argsort(np.abs(progress - progress.round()), kind="stable"):
        distances = np.where(free, ((points - path[step]) ** 2).sum(axis=1), np.inf)
        while np.isfinite(distances[nearest := int(distances.argmin())]):
            free[nearest], distances[nearest] = False, np.inf
            if heard.allows(track := library.tracks[fitting[nearest]]):
                heard.recordings.add(track.recording)
                heard.artists.update(track.artists)
                chosen.append((_along(points[nearest], stops, progress[step]), track))
                break
    return [track for _, track in sorted(chosen, key=lambda entry: entry[0])]


def _along(
    point: NDArray[np.float64], stops: NDArray[np.float64], step: float
) -> tuple[int, float]:
    """The leg of the journey that a song was chosen for, and how far along it the song lies."""
    leg = max(min(int(step), len(stops) - 2), 0)
    direction = stops[min(leg + 1, len(stops) - 1)] - stops[leg]
    return leg, float(point @ direction)


def similar(library: Library, song: int, *, other_artists: bool) -> Iterator[tuple[Track, float]]:
    """The other recordings, nearest in emotion first, each with its distance."""
    own = library.tracks[song]
    heard = _Heard({own.recording}, set(own.artists) if other_artists else set())
    distances = np.linalg.norm(library.points - library.points[song], axis=1)
    for place in np.argsort(distances, kind="stable"):
        if heard.allows(track := library.tracks[place]):
            heard.recordings.add(track.recording)
            yield track, float(distances[place])


def find_song(library: Library, song: str) -> int:
    """The place of the track with that path, or of the one whose name has all those words."""
    path = os.path.abspath(song)  # noqa: PTH100  (links are kept, as in the library)
    found = [place for place, track in enumerate(library.tracks) if track.path == path]
    if found:
        return found[0]
    if os.path.isfile(song):  # noqa: PTH113  (a long query is no error)
        raise InputError(f"{song} is not in the library. Add it with `merflow predict` first.")
    words = _plain(song).split()
    names = [_plain(f"{t.artist} {t.title} {t.path.rpartition(os.sep)[2]}") for t in library.tracks]
    found = [at for at, name in enumerate(names) if all(word in name for word in words)]
    titled = [at for at in found if _plain(song) in _names(library.tracks[at])]
    found = titled or found
    if not found:
        raise InputError(f"No song of the library has '{song}' in its artist, title or file name.")
    if len({library.tracks[place].recording for place in found}) > 1:
        paths = examples(library.tracks[place].path for place in found)
        raise InputError(f"'{song}' fits several songs: {paths}. Give more words, or the path.")
    return found[0]


def _names(track: Track) -> set[str]:
    return {_plain(name) for name in (track.name, track.title, Path(track.path).stem)}


def _plain(text: str) -> str:
    return unaccented(text.casefold())


def m3u8(tracks: Sequence[Track]) -> str:
    """An extended M3U playlist. A path that a line cannot hold is written as a `file:` address."""
    lines = ["#EXTM3U"]
    for track in tracks:
        lines.append(f"#EXTINF:{round(track.seconds) or -1},{_UNWRITABLE.sub(' ', track.name)}")
        lines.append(Path(track.path).as_uri() if _UNWRITABLE.search(track.path) else track.path)
    return "\n".join(lines) + "\n"
