"""Made-up files at the paths that an example config names: enough to plan it, not to run it."""

import shutil
from pathlib import Path

import pandas as pd

from dataset_files import write
from tagged_songs import RATINGS, even_songs, write_rows

# Ten of each class for the default folds, with ids in EMOPIA's form.
SONGS = [f"Q{number % 4 + 1}_tune{number}_0" for number in range(40)]
PARTS = {"train": SONGS[:24], "validate": SONGS[24:32], "test": SONGS[32:]}
SUFFIXES = {"audio": ".mp3", "midi": ".mid", "lyrics": ".txt"}
MODEL = Path(__file__).parent / "apply" / "release-0.1.0" / "models" / "audio.merflow"
LEXICON_FILES = {
    "wordnet_affect": ["a-hierarchy.xml", "a-synsets.xml"],
    "wordnet": ["data.noun", "data.adj", "data.verb", "data.adv"],
}


def write_example_data(config):
    for dataset in config.datasets.values():
        _write_dataset(dataset)
    for build in config.builds.values():
        _write_build(build)
    for library in config.libraries.values():
        write(*(folder / "new.mp3" for folder in library.songs))
        Path(library.model).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(MODEL, library.model)
    if config.evaluation.text.glove:
        write(config.evaluation.text.glove)


def _write_media(owner):
    for medium, suffix in SUFFIXES.items():
        if folder := getattr(owner, medium, None):
            write(*(folder / song[:2] / f"{song}{suffix}" for song in SONGS))


def _write_table(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(path, sep="\t" if ".tsv" in path.suffixes else ",", index=False)


def _write_dataset(dataset):
    _write_media(dataset)
    numbers = range(len(SONGS))
    # Otherwise `train_on` would find every artist on both sides.
    artists = {path: [f"{path.stem} {n}" for n in numbers] for path in dataset.labels}
    labels = {"label": [song[:2] for song in SONGS]}
    if names := dataset.columns.label:
        labels = {name: [(n + shift) % 2 for n in numbers] for shift, name in enumerate(names)}
    if not (dataset.audio or dataset.midi or dataset.features):
        labels["lyrics"] = [f"The words of {song}" for song in SONGS]
    for path in dataset.labels:
        _write_table(path, id=SONGS, artist=artists[path], **labels)
    for path in dataset.features:
        _write_table(path, id=SONGS, tempo=numbers)
    if dataset.split:
        for part, songs in PARTS.items():
            _write_table(Path(dataset.split, f"{part}.csv"), id=songs)


def _write_build(build):
    _write_media(build)
    header, *rows = even_songs(1)
    for path in build.tables:
        columns = dict(zip(header, zip(*rows, strict=True), strict=True))
        _write_table(path, **columns, genres="rock")
    if build.warriner:
        write_rows(build.warriner, RATINGS)
    for key, names in LEXICON_FILES.items():
        if folder := getattr(build, key):
            write(*(folder / name for name in names))
