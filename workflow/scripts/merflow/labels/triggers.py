"""The words in a tag that name one of Plutchik's emotions (Quaranta 2025, appendix A)."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from merflow.labels.catalogue import tidy
from merflow.labels.evidence import AMBIGUOUS, IGNORED
from merflow.labels.settings import Build
from merflow.labels.words import DESCRIPTIONS, NEGATIONS, OPINIONS, OTHER_SENSES

# The thesis's grouping of WordNet-Affect's categories. It drops `gravity` and `thing`.
CATEGORIES = {
    "joy": "joy enthusiasm fearlessness levity liking self-pride",
    "trust": "affection calmness gratitude love neutral-unconcern",
    "fear": "ambiguous-fear anxiety negative-fear",
    "surprise": "daze surprise",
    "sadness": "apathy compassion despair humility pensiveness sadness",
    "disgust": "shame",
    "anger": "general-dislike",
    "anticipation": "ambiguous-agitation ambiguous-expectation positive-expectation positive-fear "
    "positive-hope",
}
_EMOTION_OF = {name: emotion for emotion, names in CATEGORIES.items() for name in names.split()}
_ENDINGS = (("s", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_SHORTEST_STEM = 3  # letters
_NEGATION_REACH = 3  # words, as in "not so very sad"
_WORD = re.compile(r"[^\W_]+")


class Trigger(NamedTuple):
    word: str
    emotion: str
    ignored: str
    """Why it gives no label, or ""."""


class Triggers:
    """A lexicon's words, with the build's own."""

    def __init__(self, senses: Mapping[str, Sequence[Sequence[str]]], build: Build) -> None:
        merged: dict[str, list[Sequence[str]]] = {}
        for word, paths in senses.items():
            merged.setdefault(_spaced(word), []).extend(paths)
        self._known = {word: _judge(word, paths) for word, paths in merged.items()}
        self._ignore(OPINIONS | DESCRIPTIONS | OTHER_SENSES, AMBIGUOUS)
        for word, emotion in build.emotions.items():
            self._known[_spaced(word)] = Trigger(_spaced(word), emotion, "")
        self._ignore(frozenset(map(_spaced, build.ignore)), IGNORED)
        self._longest = max((word.count(" ") + 1 for word in self._known), default=1)

    def _ignore(self, words: frozenset[str], reason: str) -> None:
        """A phrase is added, so that it hides the words in it. So is a word's inflected form."""
        for word in words:
            found = self._look_up(word) or next(self._scan(word.split(), 1), None)
            if found:
                self._known[word] = Trigger(word, found.emotion, reason)

    def find(self, tag: str) -> list[Trigger]:
        """The tag's words that the lexicon has, from left to right. The longest phrase wins."""
        return list(self._scan(_spaced(tag).split(), self._longest))

    def _scan(self, words: list[str], longest: int) -> Iterator[Trigger]:
        start = 0
        while start < len(words):
            for end in range(min(start + longest, len(words)), start, -1):
                if found := self._look_up(" ".join(words[start:end])):
                    before = words[max(start - _NEGATION_REACH, 0) : start]
                    is_negated = not (found.ignored or NEGATIONS.isdisjoint(before))
                    yield found._replace(ignored="negated") if is_negated else found
                    break
            start = end

    def _look_up(self, word: str) -> Trigger | None:
        if word in self._known:
            return self._known[word]
        for ending, base in _ENDINGS:
            stem = word.removesuffix(ending) + base
            if word.endswith(ending) and len(stem) >= _SHORTEST_STEM and stem in self._known:
                return self._known[stem]
        return None


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(tidy(text).replace("'", "").replace("\u2019", "")))


def _judge(word: str, paths: Sequence[Sequence[str]]) -> Trigger:
    """The emotion that most of a word's senses have."""
    emotions = (next(filter(None, map(_EMOTION_OF.get, path)), None) for path in paths)
    votes = Counter(filter(None, emotions))
    best = sorted(emotion for emotion in votes if votes[emotion] == max(votes.values()))
    if len(best) == 1:
        return Trigger(word, best[0], "")
    return Trigger(word, " or ".join(best), "its senses disagree" if best else "no emotion")
