"""Lyrics as sites and players give them in, the sung words out."""

import html
import re
import unicodedata

# Tags are known by name, because lyrics also hold "<3" and "<<quotes>>".
_BREAK = re.compile(r"<\s*/?\s*(?:br|p|div|li|hr|h[1-6])(?:\s[^<>]*|/)?>", re.IGNORECASE)
_INLINE = re.compile(
    r"</?(?:[biu]|em|strong|small|pre|html|body)>|</?(?:a|span|font)(?:\s[^<>=]*=[^<>]*)?>",
    re.IGNORECASE,
)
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
    # Twice, because scraped pages are often escaped once more on their way into a table.
    text = html.unescape(html.unescape(text)).translate(_CHARACTERS)
    text = _INLINE.sub("", _BREAK.sub("\n", unicodedata.normalize("NFC", text)))
    lines = map(_words, _in_sung_order(_WORD_TIME.sub("", text).splitlines()))
    return "\n".join(line for line in lines if any(map(str.isalnum, line)))


def _in_sung_order(lines: list[str]) -> list[str]:
    """LRC may write a repeated line once, behind all of its times. Untimed lines stay in place."""
    timed, latest = [], 0.0
    for line in lines:
        times = [
            60 * int(minutes) + float(f"{seconds}.{fraction}")
            for minutes, seconds, fraction in _LINE_TIME.findall(line)
        ]
        words = _LINE_TIME.sub("", line)
        if times and not line.rstrip().endswith(words.strip()):
            # Times between the words: the line breaks were lost, or each word has its own.
            times = times[:1]
        timed += [(time, words) for time in times or [latest]]
        latest = times[0] if times else latest
    return [words for _, words in sorted(timed, key=lambda entry: entry[0])]


def _words(line: str) -> str:
    line = " ".join(_NOTE.sub(" ", line).split())
    line = " ".join(_CUE_IN_LINE.sub(" ", line).split())
    return "" if _CUE_LINE.fullmatch(line) else line
