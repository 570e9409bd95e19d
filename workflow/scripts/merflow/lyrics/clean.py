"""Lyrics as sites and players give them in, the sung words out."""

import html
import re
import unicodedata
from collections.abc import Iterator

# Tags are known by name, because lyrics also hold "<3" and "<<quotes>>".
_BREAK = re.compile(r"<\s*+/?\s*(?:br|p|div|li|hr|h[1-6])(?:\s[^<>]*|/)?>", re.IGNORECASE)
_INLINE = re.compile(
    r"</?(?:[biu]|em|strong|small|pre|html|body)>|</?(?:a|span|font)(?:\s[^<>=]*=[^<>]*)?>",
    re.IGNORECASE,
)
_NO_CHARACTER = re.compile(r"&#\d{20,};?")  # html.unescape raises on thousands of digits
_LINE_TIME = re.compile(r"\[(\d{1,3}):(\d\d)(?:[.:](\d{1,3}))?\]")
_WORD_TIME = re.compile(r"<\d{1,3}:\d\d(?:[.:]\d{1,3})?>")
# Notes such as [Verse 2: Ann], [?] and LRC's [ar: Ann] are short. Longer brackets hold lyrics.
_NOTE = re.compile(r"\[[^\[\]\n]{0,200}\]|\{[^{}\n]{0,200}\}")
_PART = r"(?:pre-? ?|post-? ?)?(?:chorus|verse|bridge|intro|outro|hook|refrain|interlude)(?: \d)?"
_TIMES = r"(?:[x×] ?\d{1,2}|\d{1,2} ?[x×])"
_CUE = rf"(?:(?:repeat )?{_PART}(?: {_TIMES})?|(?:repeat )?{_TIMES}|repeat|instrumental)"
_CUE_IN_LINE = re.compile(rf"\( ?{_CUE}:? ?\)|^{_PART} ?:", re.IGNORECASE)
_CUE_LINE = re.compile(rf"[*\- ]*{_CUE}[*:.\- ]*", re.IGNORECASE)
# Joiners are kept, since Persian and Indic spelling needs them.
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060\u00ad"
_CHARACTERS = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys(_INVISIBLE, "")
    | dict.fromkeys("♪♫♬♩", " ")
)


def clean(text: str) -> str:
    """The words, a sung line on each line, without markup, cues or blank lines.

    A text with no letter or digit left, or that only says "Instrumental", gives "".
    """
    timed = [(time, words) for times, words in _timed_lines(text) for time in times]
    lines = (_words(line) for _, line in sorted(timed, key=lambda entry: entry[0]))
    return "\n".join(line for line in lines if any(map(str.isalnum, line)))


def sung_length(text: str) -> int:
    """At most how many characters `clean` keeps, line breaks aside, without writing them out."""
    return sum(len(times) * len(words) for times, words in _timed_lines(text))


def _timed_lines(text: str) -> Iterator[tuple[list[float], str]]:
    """LRC may write a repeated line once, behind all of its times. Untimed lines stay in place."""
    # Twice, because scraped pages are often escaped once more on their way into a table.
    for _ in range(2):
        text = html.unescape(_NO_CHARACTER.sub(" ", text))
    text = text.translate(_CHARACTERS)
    text = _INLINE.sub("", _BREAK.sub("\n", unicodedata.normalize("NFC", text)))
    latest = 0.0
    for line in _WORD_TIME.sub("", text).splitlines():
        times = [
            60 * int(minutes) + float(f"{seconds}.{fraction}")
            for minutes, seconds, fraction in _LINE_TIME.findall(line)
        ] or [latest]
        latest, words = times[0], _LINE_TIME.sub("", line)
        # Times between the words are no repeats: line breaks were lost, or each word has a time.
        yield times if line.rstrip().endswith(words.strip()) else [latest], words


def _words(line: str) -> str:
    line = " ".join(_NOTE.sub(" ", line).split())
    line = " ".join(_CUE_IN_LINE.sub(" ", line).split())
    return "" if _CUE_LINE.fullmatch(line) else line
