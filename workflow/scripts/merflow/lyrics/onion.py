"""Music4All-Onion's preprocessing of lyrics, as Quaranta (2025, 3.2.1.4) describes it.

The description names no tools. Its sample has "dead" for "deadly", which is Snowball's stem and not
Porter's, and keeps "stuck", so only nouns are lemmatised. Translation into English is left out.
"""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer import EnglishStemmer

# The function words that NLTK drops, by kind. Contractions are spelled out before they are dropped.
_STOP_WORDS = frozenset(
    word
    for kind in (
        "i me my myself you your yours yourself yourselves we our ours ourselves it its itself",
        "he him his himself she her hers herself they them their theirs themselves",
        "a an the this that these those all any both each few more most other own same some such",
        "how what when where which who whom why",
        "am are be been being is was were can will should do does did doing had has have having",
        "and as because but if nor or so than until while",
        "about above after against at before below between by down during for from in into of off",
        "on out over through to under up with",
        "again further here just no not now once only then there too very",
        "d ll m o re s t ve y ain don ma won",
    )
    for word in kind.split()
)
_CONTRACTIONS = [
    (re.compile(short), spelled)
    for short, spelled in (
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\bshan't\b", "shall not"),
        (r"\bain't\b", "are not"),
        (r"\blet's\b", "let us"),
        (r"\by'all\b", "you all"),
        (r"\bgonna\b", "going to"),
        (r"\bwanna\b", "want to"),
        (r"\bgotta\b", "got to"),
        (r"\bgimme\b", "give me"),
        (r"\blemme\b", "let me"),
        (r"\B'cause\b", "because"),
        (r"\B'till?\b", "until"),
        (r"\B'em\b", "them"),
        (r"\Bin'\B", "ing"),
        (r"n't\b", " not"),
        (r"\b'd\b", " would"),
    )
]
# The stemmer deals with regular plurals.
_SINGULARS = {
    "children": "child", "feet": "foot", "geese": "goose", "halves": "half", "knives": "knife",
    "leaves": "leaf", "lives": "life", "mice": "mouse", "shelves": "shelf", "teeth": "tooth",
    "thieves": "thief", "wives": "wife", "wolves": "wolf", "women": "woman",
}  # fmt: skip
_UNITS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12}")
# Half of the words of plain lyrics are stop words. Stemmed ones keep a few ("willing" gives
# "will"), and stemming them again changes a few ("pleas" gives "plea").
_MOST_STOP_WORDS = 0.1
_MOST_RESTEMMED = 0.2


def preprocess(text: str) -> str:
    """Clean text as lower-case stems on one line. Text that is already so is left as it is."""
    if _is_stemmed(words := text.split()):
        return " ".join(words)
    text = text.lower()
    for short, spelled in _CONTRACTIONS:
        text = short.sub(spelled, text)
    text = _NUMBER.sub(lambda number: f" {_spell(int(number[0].replace(',', '')))} ", text)
    # Marks are the vowels of Indic scripts.
    words = "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in text).split()
    return " ".join(_stem(_SINGULARS.get(word, word)) for word in words if word not in _STOP_WORDS)


def _is_stemmed(words: list[str]) -> bool:
    return (
        all(word.isalpha() and word == word.lower() for word in words)
        and sum(word in _STOP_WORDS for word in words) <= _MOST_STOP_WORDS * len(words)
        and sum(_stem(word) != word for word in words) <= _MOST_RESTEMMED * len(words)
    )


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))


def _spell(number: int) -> str:
    if number < len(_UNITS):
        return _UNITS[number]
    for size, name in _SCALES:
        if number >= size:
            head, rest = f"{_spell(number // size)} {name}", number % size
            break
    else:
        head, rest = _TENS[number // 10 - 2], number % 10
    return f"{head} {_spell(rest)}" if rest else head
