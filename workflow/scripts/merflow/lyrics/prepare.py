"""A song's lyrics, from a file or a table's cell, as the text that models read."""

import re
from pathlib import Path

from merflow.errors import UnusableError
from merflow.lyrics.clean import clean, sung_length
from merflow.lyrics.onion import preprocess
from merflow.plaintext import LONGEST_LYRICS, TextError, read_text

_CONTROL = re.compile(r"[\x00-\x08]")


def prepare(lyrics: Path | str, *, preprocessing: str) -> str:
    """The text of a `.txt` or `.lrc` file, or the text given, made ready. "" means no lyrics.

    `preprocessing` is "plain" or "onion". Raises UnusableError for what is not a song's text.
    """
    try:
        text = read_text(lyrics, LONGEST_LYRICS) if isinstance(lyrics, Path) else lyrics
    except TextError as error:
        raise UnusableError(f"in its lyrics, {error}") from error
    if len(text) > LONGEST_LYRICS or sung_length(text) > LONGEST_LYRICS:
        raise UnusableError(f"its lyrics are over the limit of {LONGEST_LYRICS:,} characters")
    if _CONTROL.search(text):
        raise UnusableError("its lyrics are binary data, not UTF-8 text")
    text = clean(text)
    return preprocess(text) if preprocessing == "onion" else text
