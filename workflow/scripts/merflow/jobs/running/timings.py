"""What each job cost. Every run appends to a file of its own, which is safe on a shared disk."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from merflow.jobs.job import WORK

FOLDER = WORK / "timings"


class Timing(NamedTuple):
    output: Path
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    """The most resident memory of its worker during the job, libraries and models included."""


def record(file: Path, timing: Timing) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as lines:
        lines.write(os.fsencode("{}\t{:.4f}\t{:.4f}\t{:.0f}\n".format(*timing)))


def recorded(positions: dict[Path, int] | None = None) -> Iterator[Timing]:
    """All timings, the oldest run's first. A line that a kill cut short is left out.

    `positions` is kept up to date with how far each file was read, and reading goes on from there.
    """
    positions = {} if positions is None else positions
    for file in sorted(FOLDER.glob("*.tsv"), key=lambda file: file.stat().st_mtime):
        with file.open("rb") as lines:
            lines.seek(positions.setdefault(file, 0))
            whole = lines.read().split(b"\n")[:-1]
        for line in whole:
            positions[file] += len(line) + 1
            output, *numbers = os.fsdecode(line).split("\t")
            if len(numbers) == len(Timing._fields) - 1:
                yield Timing(Path(output), *map(float, numbers))
