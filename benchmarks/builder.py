"""The dataset builder on 500,000 songs, and two of its steps beside the usual way to do them.

The songs take their tags and genres from `onion`. One in 50 copies another's name with a slip.
"""

import argparse
import ast
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process

from merflow.datasets.tables import read_table
from merflow.datasets.tag_cells import parse_tags
from merflow.jobs.publishing.building import publish_build
from merflow.labels.duplicates import find_versions
from merflow.labels.settings import Build
from merflow.report.sheets import read_tsv

COPY_EVERY = 50
ALL_PAIRS = 20_000  # songs, of which every pair can still be compared


def made_up_names(count, generator):
    """Artists and titles. Each song at a multiple of `COPY_EVERY` is followed by its copy."""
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


def timed(function, *arguments, **options):
    started = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - started, result


def compare_steps(cells, artists, titles):
    ours, _ = timed(lambda: [parse_tags(cell) for cell in cells])
    peer, _ = timed(lambda: [ast.literal_eval(cell) for cell in cells])
    print(f"parsing: {ours:.2f} s, ast.literal_eval {peer:.2f} s, ratio {peer / ours:.1f}")
    ours, firsts = timed(find_versions, artists, titles, 0.88)
    names = [f"{artist} {title}" for artist, title in zip(artists, titles, strict=True)]
    peer, _ = timed(process.cdist, names, names, scorer=fuzz.ratio, score_cutoff=88, dtype=np.uint8)
    copies = range(1, len(names), COPY_EVERY)
    found = sum(firsts[song] == song - 1 for song in copies)
    false = sum(first != song for song, first in enumerate(firsts)) - found
    print(
        f"duplicates in {len(names):,}: {ours:.2f} s, all pairs by rapidfuzz {peer:.2f} s, ratio "
        f"{peer / ours:.1f}; {found} of {len(copies)} found, {false} false"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--songs", type=int, default=500_000)
    count = parser.parse_args().songs
    data, generator = Path(os.environ["MERFLOW_DATA"]), np.random.default_rng(0)
    tags, genres = (
        [cells[1] for _, cells in read_table(data / "onion" / name).rows()]
        for name in ("id_tags_dict.tsv", "id_genres_mmsr.tsv")
    )
    artists, titles = made_up_names(count, generator)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "tags.tsv").open("w", encoding="utf-8") as file:
            print("id", "artist", "title", "tags", "genres", sep="\t", file=file)
            for song, (artist, title) in enumerate(zip(artists, titles, strict=True)):
                like = song // 2 % len(tags)
                print(song, artist, title, tags[like], genres[like], sep="\t", file=file)
        ratings = data / "lexicons" / "Ratings_Warriner_et_al.csv"
        build = Build(tables=folder / "tags.tsv", warriner=ratings, require=["genre"])
        seconds, _ = timed(publish_build, folder / "stamp", build, folder, folder / ".sheets")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        size = (folder / "tags.tsv").stat().st_size / 1e6
        print(f"{count:,} songs ({size:.0f} MB): {seconds:.1f} CPU seconds, {peak:.2f} GB")
        for name in ("funnel", "variety"):
            print(read_tsv(folder / f"{name}.tsv").to_string(index=False))
    compare_steps(tags, artists[:ALL_PAIRS], titles[:ALL_PAIRS])


if __name__ == "__main__":
    main()
