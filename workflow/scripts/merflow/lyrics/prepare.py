"""A song's lyrics, from a file or a table's cell, as the text that models read."""

import re
from pathlib import Path

from merflow.errors import UnusableError
from merflow.lyrics.clean import clean, sung_length
from merflow.lyrics.onion import preprocess

# About 18,000 words. The wordiest songs have a fifth of that.
MOST_CHARACTERS = 100_000
_MOST_BYTES_A_CHARACTER = 4
_TOO_LONG = f"its lyrics are longer than the limit of {MOST_CHARACTERS:,} characters"
_CONTROL = re.compile(r"[\x00-\x08]")


def prepare(lyrics: Path | str, *, preprocessing: str) -> str:
    """The text of a `.txt` or `.lrc` file, or the text given, made ready. "" means no lyrics.

    `preprocessing` is "plain" or "onion". Raises UnusableError for what is not a song's text.
    """
    text = _read(lyrics) if isinstance(lyrics, Path) else lyrics
    if len(text) > MOST_CHARACTERS or sung_length(text) > MOST_CHARACTERS:
        raise UnusableError(_TOO_LONG)
    if _CONTROL.search(text):
        raise UnusableError("its lyrics are binary data, not UTF-8 text")
    text = clean(text)
    return preprocess(text) if preprocessing == "onion" else text


def _read(path: Path) -> str:
    if path.stat().st_size > _MOST_BYTES_A_CHARACTER * MOST_CHARACTERS:
        raise UnusableError(_TOO_LONG)
    try:
        return path.read_text(encoding="utf-8")
    except UnicodeDecodeError as error:
        raise UnusableError("its lyrics are not UTF-8 text: save the file as UTF-8") from error
