"""Tables of delimited text, plain or compressed."""

import csv
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from merflow import plaintext
from merflow.datasets.files import damaged
from merflow.datasets.layout import SAMPLE, Row, find_delimiter
from merflow.datasets.limits import MAX_ROWS, check_bytes
from merflow.errors import InputError


def _open_bzip2(file: IO[bytes]) -> Any:
    """Eight times as fast as the standard library's, which would be most of a table's time."""
    import indexed_bzip2

    return indexed_bzip2.open(file, parallelization=1)


UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".bz2": _open_bzip2,
    ".gz": gzip.open,
    ".xz": lzma.open,
}
# Only a file that says the same over and over packs so well.
MAX_EXPANSION = 500
_ANY_EXPANSION_BELOW = 2**25  # bytes


def open_text(path: Path) -> Callable[[], Iterator[Row]]:
    """What reads the file's rows, from the first each time."""
    csv.field_size_limit(3 * plaintext.LONGEST_LINE)
    # The head is looked at several times, and bzip2 unpacks up to 900 kB to give one line.
    head = _first(lines := _lines(path))
    sample = _first(filter(str.strip, islice(chain(head, lines), MAX_ROWS)))
    return partial(_rows, path, head, find_delimiter(sample))


def _first(lines: Iterator[str]) -> list[str]:
    """Enough to judge the layout by, or fewer if they are very long."""
    taken: list[str] = []
    for line in lines:
        taken.append(line)
        if len(taken) == SAMPLE or sum(map(len, taken)) > plaintext.LONGEST_LINE:
            break
    return taken


def _lines(path: Path) -> Iterator[str]:
    try:
        unpack = UNPACKERS.get(path.suffix.lower(), nullcontext)
        with path.open("rb") as file, unpack(file) as content:

            def read(size: int) -> Any:
                check_bytes(path, done := content.tell())
                if done > max(MAX_EXPANSION * file.tell(), _ANY_EXPANSION_BELOW):
                    raise InputError(
                        f"{path}: unpacks to over the limit of {MAX_EXPANSION} times its size. If "
                        "it is the table that you mean, unpack it yourself."
                    )
                return content.read(size)

            # Files that were joined have a byte order mark before each header.
            yield from (line.removeprefix("\ufeff") for line in plaintext.lines(read))
    except plaintext.TextError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, EOFError, RuntimeError, ValueError, lzma.LZMAError, zlib.error) as error:
        # Decompressors give no error number. Any other but a refusal is the disk's fault.
        if getattr(error, "errno", None) and not isinstance(error, PermissionError):
            raise
        raise damaged(path, error) from error


def _rows(path: Path, head: list[str], delimiter: str) -> Iterator[Row]:
    latest = ""

    def watched() -> Iterator[str]:
        nonlocal latest
        for line in chain(head, islice(_lines(path), len(head), None)):
            yield (latest := line)

    reader = csv.reader(watched(), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    while True:
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
            return
        except csv.Error as error:
            # Most programs write TSV without quoting, so `"Weird Al" Yankovic` is a cell.
            cells = latest.split("\t")
            is_unquoted = delimiter == "\t" and not any(cell.count('"') % 2 for cell in cells)
            if not (is_unquoted and reader.line_num == start):
                raise InputError(
                    f"{path}, line {start}: a quotation mark is not closed at the end of its "
                    'cell. Put the whole cell in quotes, and write "" for each quotation mark '
                    "inside it."
                ) from error
            yield start, cells
            start += 1
