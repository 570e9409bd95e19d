"""The demo's songs and labels, as a user would have them on disk."""

import csv
from pathlib import Path

import numpy as np
import soundfile

from merflow.audio.signal import RATE
from merflow.demo.compose import MOODS, compose
from merflow.demo.synthesis import render

SONGS = 40
ARTISTS = 20
SECONDS = (6.0, 8.0)


def write_demo(folder: Path) -> None:
    """Writes `song-01.wav` and on, and last of all `labels.csv` with song, label and artist.

    Each artist has two songs, in different moods, so that timbre tells nothing of the label.
    """
    folder.mkdir(parents=True, exist_ok=True)
    moods = list(MOODS)
    table = [("song", "label", "artist")]
    for index, seconds in enumerate(np.random.default_rng(0).uniform(*SECONDS, SONGS)):
        second_song, artist = divmod(index, ARTISTS)
        # Each run of four artists pairs the moods in another way.
        shift = second_song * (1 + artist // len(moods) % (len(moods) - 1))
        mood = moods[(artist + shift) % len(moods)]
        stems = render(compose(mood, index, float(seconds)), artist)
        song = f"song-{index + 1:02}"
        soundfile.write(folder / f"{song}.wav", sum(stems.values()), RATE, subtype="PCM_16")
        table.append((song, mood, f"artist-{artist + 1:02}"))
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(table)
