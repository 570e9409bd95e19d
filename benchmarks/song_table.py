"""CPU time of loading a dataset: 4QAED with no cached keys, and 35,000 songs with them."""

import os
import tempfile
import time
from pathlib import Path

from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source

SONGS = 35_000


def seconds_to_load(source: Source, cache: Path) -> tuple[float, int]:
    start = time.process_time()
    hashes = Hashes(cache)
    table = load_songs(source, hashes)
    hashes.save()
    return time.process_time() - start, len(table.songs)


def write_many(folder: Path) -> Source:
    """Tiny MIDI-named files: with cached keys, neither a file's size nor its medium matters."""
    rows = ["song,mood,artist"]
    for song in range(SONGS):
        (folder / f"{song}.mid").write_text(str(song))
        rows.append(f"{song},Q{song % 4 + 1},Artist {song % 9000} feat. Guest {song % 9000}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return Source(midi=folder, labels=folder / "labels.csv")


def main() -> None:
    real = Path(os.environ["MERFLOW_DATA"], "4qaed")
    with tempfile.TemporaryDirectory() as name:
        cache = Path(name, "hashes.json")
        seconds, songs = seconds_to_load(Source(audio=real), cache)
        print(f"4QAED, cold: {1000 * seconds / songs:.1f} ms a clip")
        many = write_many(Path(name))
        seconds_to_load(many, cache)
        seconds, songs = seconds_to_load(many, cache)
        print(f"{songs:,} songs, warm: {seconds:.1f} s")


if __name__ == "__main__":
    main()
