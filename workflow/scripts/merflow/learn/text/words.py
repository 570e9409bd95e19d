"""From lyrics to words, and from words to counts. No word is dropped for being common."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from merflow.learn.settings import TEXT

if TYPE_CHECKING:
    from pandas import DataFrame

# Scripts that put no space between words. Each of their characters counts as one.
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# "don't" is "do" and "n't", as in GloVe's files, so that all negations share a word.
_WORD = re.compile(r"n't\b|(?<=\w)'(?:s|m|d|re|ve|ll)\b|[^\s']+?(?=n't\b)|[^\s']+")


class _Spacing(dict[int, str]):
    """A table for `str.translate` that leaves words between spaces, in any script."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character)[0] not in "LMN":
            self[code] = " "
        elif unicodedata.name(character, "").startswith(UNSPACED):
            self[code] = f" {character} "
        else:
            self[code] = character
        return self[code]


_SPACING = _Spacing({ord("'"): "'"})


def texts_of(frame: "DataFrame") -> list[str]:
    """Each song's lyrics, or "" where it has none."""
    return [text if isinstance(text, str) else "" for text in frame[TEXT]]


def words(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return _WORD.findall(text.lower().translate(_SPACING))


def words_and_pairs(text: str) -> list[str]:
    """The words, and each two neighbours on a line, such as "not happy"."""
    lines = [words(line) for line in text.splitlines()]
    return [term for line in lines for term in (*line, *map(" ".join, pairwise(line)))]


def choose_vocabulary(songs: Iterable[Sequence[str]], most: int) -> list[str]:
    """The terms found in the most songs. Those of a single song count only if no other does."""
    spread = Counter(term for terms in songs for term in set(terms))
    shared = [term for term, count in spread.items() if count > 1] or list(spread)
    return sorted(shared, key=lambda term: (-spread[term], term))[:most]


def count_terms(songs: Sequence[Sequence[str]], vocabulary: Sequence[str]) -> csr_array:
    """Songs × vocabulary, float32."""
    place = {term: index for index, term in enumerate(vocabulary)}
    found = [[place[term] for term in terms if term in place] for terms in songs]
    columns = np.fromiter((index for song in found for index in song), np.int32)
    starts = np.cumsum([0, *map(len, found)])
    shape = len(songs), len(vocabulary)
    counts = csr_array((np.ones(len(columns), np.float32), columns, starts), shape)
    counts.sum_duplicates()
    return counts
