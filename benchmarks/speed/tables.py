"""Reading a dataset's tables, and building a dataset from tags."""

from functools import cache

import numpy as np
import pandas as pd

from merflow.datasets.feature_tables import read_features
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
from merflow.datasets.tables import read_table
from merflow.jobs.publishing.building import publish_build
from merflow.labels.duplicates import find_versions
from merflow.labels.settings import Build
from speed import inputs
from speed.commands import datasets
from speed.inputs import data, new_folder
from speed.table import Case

BUILT_SONGS, COMPARED_SONGS = 50_000, 2000
COPY_EVERY = 50


@cache
def compressed(large):
    """A table in the form of Music4All-Onion's, with numbers of nine digits."""
    values = np.random.default_rng(0).normal(size=(inputs.rows(large), inputs.COLUMNS))
    ids = [f"song{row:012}" for row in range(len(values))]
    frame = pd.DataFrame(values, pd.Index(ids, name="id")).add_prefix("feature_")
    frame.to_csv(path := new_folder() / "id_essentia.tsv.bz2", sep="\t", float_format="%.9g")
    return [(path, ids)]


def read_by_pyarrow(given):
    from pyarrow import csv

    return csv.read_csv(given[0], parse_options=csv.ParseOptions(delimiter="\t")).to_pandas()


def made_up_names(count):
    """Artists and titles. Each song at a multiple of `COPY_EVERY` is followed by its copy."""
    generator = np.random.default_rng(0)
    syllables = [first + second for first in "hklmnprst" for second in "aeiou"]

    def words(amount):
        return ["".join(word) for word in generator.choice(syllables, (amount, 3)).tolist()]

    def pairs(amount):
        return [f"{one} {other}" for one, other in zip(words(amount), words(amount), strict=True)]

    artists, titles = generator.choice(pairs(count // 10), count).tolist(), pairs(count)
    for song in range(0, count - 1, COPY_EVERY):
        names, which, at = [artists[song], titles[song]], *generator.integers([2, 13])
        names[which] = names[which][:at] + "z" + names[which][at + 1 :]
        artists[song + 1], titles[song + 1] = names
    return artists, titles


@cache
def names(large):
    return [made_up_names(COMPARED_SONGS * inputs.TIMES**large)]


def all_pairs(given):
    from rapidfuzz import fuzz, process

    whole = [f"{artist} {title}" for artist, title in zip(*given, strict=True)]
    return process.cdist(whole, whole, scorer=fuzz.ratio, score_cutoff=88, dtype=np.uint8)


@cache
def tag_tables(large):
    """Made-up songs with the tags and genres of Onion's."""
    tags, genres = (
        [cells[1] for _, cells in read_table(data("onion", name)).rows()]
        for name in ("id_tags_dict.tsv", "id_genres_mmsr.tsv")
    )
    artists, titles = made_up_names(BUILT_SONGS * inputs.TIMES**large)
    with (path := new_folder() / "tags.tsv").open("w", encoding="utf-8") as file:
        print("id", "artist", "title", "tags", "genres", sep="\t", file=file)
        for song, (artist, title) in enumerate(zip(artists, titles, strict=True)):
            like = song // 2 % len(tags)
            print(song, artist, title, tags[like], genres[like], sep="\t", file=file)
    return [path]


def build(table):
    ratings, folder = data("lexicons", "Ratings_Warriner_et_al.csv"), new_folder()
    settings = Build(tables=table, warriner=ratings, require=["genre"])
    publish_build(folder / "stamp", settings, folder, folder / ".sheets")


CASES = [
    Case("songs", datasets, lambda d: load_songs(Source(**d), Hashes(new_folder() / "hashes"))),
    Case(
        "features",
        compressed,
        lambda given: read_features(Source(features=[given[0]]), given[1]),
        {"pyarrow": read_by_pyarrow, "pandas": lambda given: pd.read_csv(given[0], sep="\t")},
    ),
    Case("duplicates", names, lambda given: find_versions(*given, 0.88), {"rapidfuzz": all_pairs}),
    Case("build", tag_tables, build),
]
