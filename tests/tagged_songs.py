"""Made-up tables of tagged songs, with tiny made-up lexicons."""

import csv

from merflow.labels.catalogue import read_catalogue
from merflow.labels.lexicons import lexicon_files, read_affect, read_ratings
from merflow.labels.plutchik import build_emotions
from merflow.labels.quadrants import build_quadrants
from merflow.labels.settings import Build

RATINGS = [
    ("Word", "V.Mean.Sum", "A.Mean.Sum"),
    ("happy", 9, 7), ("lively", 7, 9), ("angry", 1, 8), ("sad", 2, 3), ("calm", 8, 1),
    ("plain", 5.8, 4.2), ("mild", 5.9, 4.9), ("love", 8, 6), ("sleep", 7, 2), ("Slayer", 2, 7),
]  # fmt: skip
SENSES = [
    ("word", "category"),
    ("happy", "positive-emotion/joy/happiness"),
    ("calm", "positive-emotion/calmness"),
    ("love", "positive-emotion/love"),
    ("like", "positive-emotion/liking"),
    ("sad", "negative-emotion/sadness"),
    ("grieve", "negative-emotion/sadness/sorrow"),
    ("fed up", "negative-emotion/general-dislike/dislike"),
    ("black", "negative-emotion/shame"),
    ("chill", "negative-emotion/negative-fear"),
    ("thing", "ambiguous-emotion/thing"),
    ("eerie", "negative-emotion/negative-fear"),
    ("eerie", "ambiguous-emotion/surprise"),
]
MOODS = {"Q1": "happy", "Q2": "angry", "Q3": "sad", "Q4": "calm"}


def write_rows(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def even_songs(count):
    """A table of songs `Q1-0`, `Q2-0` and on, each tagged with its quadrant's mood."""
    return [("id", "artist", "title", "tags", "lyrics")] + [
        (f"{quadrant}-{n}", f"Bänd {mood}", f"Song {n}", mood, f"many {mood} words to sing, {n}")
        for n in range(count)
        for quadrant, mood in MOODS.items()
    ]


def quadrant_keys(folder, rows, **keys):
    """The config of a build, whose files are written into `folder`."""
    table, lexicon = write_rows(folder / "tags.csv", rows), write_rows(folder / "w.csv", RATINGS)
    return {"tables": [str(table)], "warriner": str(lexicon)} | keys


def emotion_keys(folder, rows, **keys):
    table, lexicon = write_rows(folder / "tags.csv", rows), write_rows(folder / "a.csv", SENSES)
    return {"tables": [str(table)], "wordnet_affect": str(lexicon)} | keys


def built(keys):
    """The tables of a build, without listeners."""
    build = Build(**keys)
    catalogue, files = read_catalogue(build), lexicon_files(build)
    if build.warriner:
        return build_quadrants(catalogue, read_ratings(files[0]), build)
    return build_emotions(catalogue, read_affect(files), build)


def by_song(table, column):
    return dict(zip(table["song"], table[column], strict=True))
