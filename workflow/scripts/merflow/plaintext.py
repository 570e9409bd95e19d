"""Users' bytes as text: UTF-8, or the UTF-16 that Excel and Notepad begin with a byte order mark.

The bytes of other encodings do not say which they are, and a wrong guess would spoil ids and
words unseen. They are refused.
"""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

LONGEST_LYRICS = 100_000
"""In characters: about 18,000 words. The wordiest songs have a fifth of that."""
LONGEST_LINE = 2**22
"""In characters. A row of 100,000 features takes half of it."""

_CHUNK = 2**16  # bytes
_AROUND = 20  # bytes, shown on each side of a bad one
_RESAVE = 'Save the file as UTF-8, which spreadsheets call "CSV UTF-8".'


class TextError(ValueError):
    """A file's text cannot be had. The message has the cause and the way out, but not the file."""


def lines(read: Callable[[int], bytes]) -> Iterator[str]:
    """The lines of what a binary file's `read` gives. Every kind of line end becomes "\\n"."""
    # Here, since MT3's workers import this module in an environment that lacks the library.
    import webencodings  # type: ignore[import-untyped]

    decoder = io.IncrementalNewlineDecoder(webencodings.IncrementalDecoder("utf-8", "strict"), True)
    number, rest, at_end = 1, "", False
    while not at_end:
        at_end = not (chunk := read(_CHUNK))
        try:
            text = decoder.decode(chunk, at_end)
        except UnicodeDecodeError as error:
            raise _undecodable(error, number) from None
        if "\0" in text:
            number += text.partition("\0")[0].count("\n")
            raise TextError(f"line {number} holds binary data. {_RESAVE}")
        *whole, rest = (rest + text).split("\n")
        yield from (f"{line}\n" for line in whole)
        number += len(whole)
        if len(rest) > LONGEST_LINE:
            raise TextError(f"line {number} is over the limit of {LONGEST_LINE:,} characters.")
    if rest:
        yield rest


def read_text(path: Path, longest: int) -> str:
    """A whole file, of at most `longest` characters."""
    text = io.StringIO()
    with path.open("rb") as file:
        for line in lines(file.read):
            text.write(line)
            if text.tell() > longest:
                raise TextError(f"the text is over the limit of {longest:,} characters.")
    return text.getvalue()


def _undecodable(error: UnicodeDecodeError, first_line: int) -> TextError:
    *above, before = error.object[: error.start + 1].splitlines()
    after = error.object[error.start + 1 :][:_AROUND].splitlines()[:1]
    near = b"".join([before[-_AROUND:], *after]).decode(errors="replace")
    return TextError(f"line {first_line + len(above)} is not UTF-8, near {near!r}. {_RESAVE}")
