"""From answers to a library, with each song's artist and title and its copies found."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from merflow.apply.answers import Answer, labels
from merflow.apply.library import Library, Track
from merflow.apply.model_file import SavedModel
from merflow.apply.tags import read_names
from merflow.datasets.artists import artists_of
from merflow.datasets.groups import merge_groups, sharing
from merflow.datasets.keys import Hashes

# Copies are near in emotion, so a few new songs need be compared only with their neighbours.
_NEIGHBOURS = 50
# About the first minute of a signature, which keeps 10,000 whole songs within 0.5 GB.
_PEAKS = 1500


def track_of(answer: Answer, model: SavedModel, hashes: Hashes) -> Track:
    song, artist, title = answer.analysis.song, "", ""
    if audio := song.files.get("audio"):
        stored = hashes.remember(audio, "names", lambda: json.dumps(read_names(audio)))
        artist, title = json.loads(stored)
    return Track(
        path=os.path.abspath(song.id),  # noqa: PTH100  (without `..`, and with links kept)
        keys=song.keys,
        recording=song.key,
        artist=artist,
        title=title,
        artists=list(artists_of([artist], title)),
        seconds=round(float(answer.analysis.spans.max()), 2),
        labels=labels(model.fitted, answer.values[None])[0],
        values=answer.values.round(6).tolist(),
    )


def with_tracks(
    library: Library, tracks: Sequence[Track], signature_of: Callable[[Track], Sequence[int]]
) -> Library:
    """The library with these tracks added or renewed, and without those whose files are gone."""
    # A model of tables has no tracks, and so no need to import SciPy.
    from merflow.audio.signature import find_copies

    known = {track.path: track for track in library.tracks if Path(track.path).exists()}
    recordings = {str(track.keys): track.recording for track in library.tracks}
    for track in tracks:
        known[track.path] = track._replace(
            recording=recordings.get(str(track.keys), track.recording)
        )
    library = replace(library, tracks=sorted(known.values(), key=lambda track: track.path))
    new = [at for at, track in enumerate(library.tracks) if str(track.keys) not in recordings]
    compared = _with_neighbours(library, new)
    signatures = [np.array(signature_of(library.tracks[at])[:_PEAKS], np.uint32) for at in compared]
    pairs = (
        [(compared[one], compared[other]) for one, other in find_copies(signatures)] if new else []
    )
    pairs += sharing(map(_titles, library.tracks))
    groups = merge_groups([track.recording for track in library.tracks], pairs)
    merged = [t._replace(recording=group) for t, group in zip(library.tracks, groups, strict=True)]
    return replace(library, tracks=merged)


def _with_neighbours(library: Library, new: list[int]) -> list[int]:
    if len(new) * _NEIGHBOURS >= len(library.tracks):
        return list(range(len(library.tracks)))
    distances = (np.linalg.norm(library.points - library.points[at], axis=1) for at in new)
    return sorted({int(at) for own in distances for at in own.argsort()[:_NEIGHBOURS]} | set(new))


def _titles(track: Track) -> Iterator[tuple[object, ...]]:
    """A remaster keeps artist, title and length. A ripper's `Track 1` has only the first two."""
    if track.artists and track.title:
        yield tuple(track.artists), track.title.casefold(), round(track.seconds)
