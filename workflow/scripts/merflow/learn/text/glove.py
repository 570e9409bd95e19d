"""Word vectors from a text file: on each line a word and its numbers, the commonest word first."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from merflow.errors import InputError
from merflow.learn.study import Array


def read_glove(path: Path, wanted: Collection[str], most: int) -> dict[str, Array]:
    """The vectors of the wanted words, and of the file's first words up to `most` in all."""
    found: dict[str, Array] = {}
    spare, width = most - len(wanted), 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                word = line.partition(" ")[0]
                if word in found or not (word in wanted or spare > 0 or not width):
                    continue
                fields = line.rstrip().split(" ")
                # word2vec and fastText start with the numbers of lines and of columns.
                if not line.strip() or (number == 1 and len(fields) == 2 and word.isdigit()):
                    continue
                width = width or len(fields) - 1
                # The largest GloVe file has a few entries with spaces, which no word can match.
                if len(fields) > width + 1 or word != word.lower():
                    continue
                found[word] = _vector(fields[1:], width, f"{path}, line {number}")
                spare -= word not in wanted
    except (FileNotFoundError, IsADirectoryError, PermissionError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} cannot be read as text ({error}). Set `evaluation.text.glove` to an unpacked "
            "file of word vectors."
        ) from error
    if not any(word in found for word in wanted):
        raise InputError(
            f"{path} has no word of these lyrics. Use vectors of their language, or remove "
            "`evaluation.text.glove` to have them learned."
        )
    return found


def _vector(numbers: list[str], width: int, place: str) -> Array:
    problem = InputError(f"{place} is not a word and its numbers. Download the vectors again.")
    try:
        vector = np.array(numbers, np.float32)
    except ValueError:
        raise problem from None
    if not width or len(vector) != width or not np.isfinite(vector).all():
        raise problem
    return vector
