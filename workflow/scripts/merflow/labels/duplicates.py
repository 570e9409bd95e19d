"""Versions of one song, found by artist and title in n log n time.

Equal names are joined by hashing. The rest are sorted in four orders (by artist or by title, with
the other read forwards or backwards), and each is compared with its next few neighbours. A slip
in one of the two names leaves the pair close together in at least one of the orders.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from merflow.datasets.artists import artists_of
from merflow.datasets.groups import merge_groups, sharing

NEIGHBOURS = 4
_VERSION = (
    r"\b(?:live|remaster\w*|version|edit|mix|remix|mono|stereo|demo|acoustic|unplugged|single|"
    r"bonus|explicit|clean|instrumental|deluxe|extended|re-?recorded|session|take|from|feat|ft|"
    r"featuring|with)\b"
)
_ASIDE = re.compile(
    rf"(?<=.)[(\[][^()\[\]]*{_VERSION}[^()\[\]]*[)\]]|\s[-–—]\s(?:(?!\s[-–—]\s).)*{_VERSION}.*"
    r"|\s(?:feat|ft|featuring)\b.*"
)
_PART = re.compile(r"\b(?:part|pt|no|vol)\W+(?:\d+|[ivx]+)\b")
_UNSPOKEN = re.compile(r"['`\u2019\u0300-\u036f]")  # apostrophes, and accents once split off
# "Part 1" and "Part 2", or "in A minor" and "in D minor", are one letter apart and not one song.
_TELLING = re.compile(r"\d+|\b(?:[ivx]+|[a-g]|major|minor|one|two|three)\b")
_NOT_LETTERS = re.compile(r"[\W_]")
_UNTITLED = re.compile(r"|untitled|unknown|(?:audio)?track\d*")


class _Name(NamedTuple):
    artist: str
    title: str
    telling: str


def find_versions(artists: Sequence[str], titles: Sequence[str], similarity: float) -> list[int]:
    """For each song, the first song that it is a version of, which may be itself.

    Songs without a known artist or a title are versions of nothing.
    """
    credited = cache(lambda credit: artists_of([credit]))
    names = [
        [_Name(artist, title, telling) for artist in credited(credit)]
        if not _UNTITLED.fullmatch(title)
        else []
        for credit, (title, telling) in zip(artists, map(_bare_title, titles), strict=True)
    ]
    distinct = {name: song for song, own in enumerate(names) for name in own}
    songs = list(distinct.values())
    near = ((songs[one], songs[other]) for one, other in _near(list(distinct), similarity))
    numbers = [f"{song:09}" for song in range(len(names))]
    return list(map(int, merge_groups(numbers, [*sharing(names), *near])))


def _bare_title(title: str) -> tuple[str, str]:
    """The letters of a title without what marks a version, and the parts that must not differ."""
    text = _UNSPOKEN.sub("", unicodedata.normalize("NFKD", title.casefold()))
    text = _ASIDE.sub(lambda aside: " ".join(["", *_PART.findall(aside[0]), ""]), text)
    text = text.replace("&", " and ")
    return _NOT_LETTERS.sub("", text), " ".join(_TELLING.findall(text))


def _near(names: list[_Name], similarity: float) -> Iterator[tuple[int, int]]:
    if len(names) < 2:
        return
    artists, titles, telling = (np.array(column, object) for column in zip(*names, strict=True))
    for first, second in ((artists, titles), (titles, artists)):
        for direction in (1, -1):
            keys = [f"{a} {b[::direction]}" for a, b in zip(first, second, strict=True)]
            order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
            for gap in range(1, NEIGHBOURS + 1):
                pairs = np.stack([order[:-gap], order[gap:]])
                pairs = pairs[:, telling[pairs[0]] == telling[pairs[1]]]
                for texts in (second, first):
                    scores = cpdist(*texts[pairs], scorer=OSA.normalized_similarity)
                    pairs = pairs[:, scores.ravel() >= similarity]
                yield from zip(*pairs.tolist(), strict=True)
