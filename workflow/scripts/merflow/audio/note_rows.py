"""Notes built from, joined as and narrowed to rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.audio.notes import Notes


class Note(NamedTuple):
    """One row of `Notes`."""

    start: float
    end: float
    pitch: int
    velocity: int = 80
    program: int = 0
    is_drum: bool = False


def gather(rows: Iterable[Note], duration: float) -> Notes:
    """The rows as arrays, in order of onset, then of instrument and pitch."""
    table = np.array(list(rows), dtype=np.float64).reshape(-1, len(Note._fields))
    start, end, pitch, velocity, program, is_drum = table.T
    order = np.lexsort((end, pitch, program, is_drum, start))
    return Notes(
        start=start[order],
        end=end[order],
        pitch=pitch[order].astype(np.int64),
        velocity=velocity[order].astype(np.int64),
        program=program[order].astype(np.int64),
        is_drum=is_drum[order].astype(np.bool_),
        duration=float(duration),
    )


def rows(notes: Notes) -> list[Note]:
    """The inverse of `gather`."""
    columns = [getattr(notes, field).tolist() for field in Note._fields]
    return [Note(*row) for row in zip(*columns, strict=True)]


def select(notes: Notes, keep: NDArray[np.bool_]) -> Notes:
    """The notes where `keep` is true, in a piece of the same length."""
    columns = {field: getattr(notes, field)[keep] for field in Note._fields}
    return Notes(**columns, duration=notes.duration)
