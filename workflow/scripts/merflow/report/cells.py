"""Lines of TSV that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterable

# A spreadsheet takes a cell that starts with this for text.
GUARD = "'"
# What starts a formula, full-width forms included. The guard is guarded too, so it can be undone.
NEEDS_GUARD = re.compile(r"['\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
NEEDS_QUOTES = re.compile(r'["\t\r\n]')
# Numbers as Python prints them, which `001` and `1e5` are not.
NUMBER = re.compile(r"-?(inf|(0|[1-9][0-9]*)(\.[0-9]+)?(e[+-][0-9]{2,3})?)")


def line(values: Iterable[object]) -> str:
    """One row, with its line end."""
    return "\t".join(_cell(str(value)) for value in values) + "\n"


def _cell(text: str) -> str:
    if NEEDS_GUARD.match(text) and not NUMBER.fullmatch(text):
        text = GUARD + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
