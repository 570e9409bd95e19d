"""Small datasets on disk, made for tests."""

from pathlib import Path

from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source


def write(*names, text=None):
    """Files that hold `text`, or else their own name, so that no two are copies."""
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(ascii(name) if text is None else text, encoding="utf-8")
    return names[0]


def load(**keys):
    """The table of songs for these config keys, with its cache in the working directory."""
    hashes = Hashes(Path(".hashes.json"))
    table = load_songs(Source(**keys), hashes)
    hashes.save()
    return table


def by_id(table, field):
    """One field of every song."""
    return {song.id: getattr(song, field) for song in table.songs}
