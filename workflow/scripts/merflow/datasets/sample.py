"""The songs of a trial run."""

from collections import Counter
from collections.abc import Sequence

from merflow.datasets.keys import text_key
from merflow.datasets.songs import Kind, Song, SongTable


def sample(songs: Sequence[Song], kind: Kind, limit: int) -> list[Song]:
    """`limit` songs, or one of each class if that is more, taken from the classes in turn.

    The order within a class comes from a hash of the id. So a larger limit keeps the songs of a
    smaller one, and their results are reused.
    """
    sizes = Counter(name for song in songs for name in _classes(song, kind))
    taken: Counter[tuple[str, str]] = Counter()
    turns = []
    for song in sorted(songs, key=lambda song: text_key(song.id)):
        rarest = min(_classes(song, kind), key=lambda name: (sizes[name], name), default="")
        turns.append((taken[rarest, song.split], song))
        taken[rarest, song.split] += 1
    in_turn = [song for _, song in sorted(turns, key=lambda turn: turn[0])]

    chosen: dict[str, Song] = {}
    missing = set(sizes)
    for song in in_turn:
        if not missing.isdisjoint(_classes(song, kind)):
            missing.difference_update(_classes(song, kind))
            chosen[song.id] = song
    for song in in_turn:
        if len(chosen) < limit:
            chosen[song.id] = song
    return [chosen[song] for song in sorted(chosen)]


def most_folds(table: SongTable) -> int:
    """How many folds can each have two songs, a group of their own and a song of every class."""
    if table.kind == "none":
        return 0
    sizes = Counter(song.label for song in table.songs if table.kind == "single")
    return min(len(table.songs) // 2, len({song.group for song in table.songs}), *sizes.values())


def _classes(song: Song, kind: Kind) -> list[str]:
    if kind == "multi" and isinstance(song.label, tuple):
        return [str(name) for name in song.label]
    return [str(song.label)] if kind == "single" else []
