"""The tags in a table's cell. A cell is matched against patterns, and never evaluated."""

import math
import re

from merflow.datasets.numbers import NULLS

_STRING = r"""u?('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")"""
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_LISTED = re.compile(_STRING)
_WEIGHTED = re.compile(rf"""{_STRING}\s*[:,]\s*['"]?({_NUMBER})['"]?""")
_IS_LITERAL = re.compile(r"""[\[{(][\s\[{(]*u?['"]""")
_HAS_WEIGHTS = re.compile(rf"[\[{{(]\s*[\[(]|\{{\s*{_STRING}\s*:")
_PUNCTUATION = re.compile(r"[\[{(][\s,\[\]{}()]*[\]})]")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]|\{([^{}]*)\}|(?:set)?\(\)")
_SEPARATORS = re.compile(r"[;,|\n]")
_TEXT_WITH_WEIGHT = re.compile(rf"([\W\d]*+[^\W\d].*):\s*({_NUMBER})")


def parse_tags(cell: str, separator: str | None = None) -> tuple[list[str], list[float]]:
    """A cell's tags as they are written, and their weights, which are NaN where there are none.

    It reads `['a', 'b']`, `{'a': 9}` and `[('a', 9)]` as Python or JSON writes them, `a; b` and
    `a: 9; b: 7`. It raises ValueError for a list or dict that holds anything else, or is cut short.
    """
    if _IS_LITERAL.match(cell):
        return _from_literal(cell)
    if inner := _BRACKETED.fullmatch(cell):
        cell = inner[1] or inner[2] or ""
    parts = map(str.strip, cell.split(separator) if separator else _SEPARATORS.split(cell))
    tags = [part for part in parts if part.casefold() not in NULLS]
    weights = [math.nan] * len(tags)
    for place, tag in enumerate(tags if ":" in cell else ()):
        if weighted := _TEXT_WITH_WEIGHT.fullmatch(tag):
            tags[place], weights[place] = weighted[1], float(weighted[2])
    return tags, weights


def _from_literal(cell: str) -> tuple[list[str], list[float]]:
    pattern = _WEIGHTED if _HAS_WEIGHTS.match(cell) else _LISTED
    parts, step = pattern.split(cell), pattern.groups + 1
    if not _PUNCTUATION.fullmatch("".join(parts[::step])):
        raise ValueError(cell)
    tags = [quoted[1:-1] for quoted in parts[1::step]]
    if "\\" in cell:
        tags = list(map(_unescaped, tags))
    if pattern is _LISTED:
        return tags, [math.nan] * len(tags)
    return tags, list(map(float, parts[2::step]))


def _unescaped(text: str) -> str:
    """JSON may escape a slash, and writes a character beyond 16 bits as two."""
    escaped = text.replace("\\/", "/").encode("latin-1", "backslashreplace")
    halves = escaped.decode("unicode_escape").encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")
