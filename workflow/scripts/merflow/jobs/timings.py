"""What each job cost. Every run appends to a file of its own, which is safe on a shared disk."""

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
    """The worker's resident memory, which it keeps between jobs, when the job ended."""


def record(file: Path, timing: Timing) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as lines:
        lines.write("{}\t{:.4f}\t{:.4f}\t{:.0f}\n".format(*timing))


def recorded() -> Iterator[Timing]:
    """All timings, the oldest run's first. A line that a kill cut short is left out."""
    for file in sorted(FOLDER.glob("*.tsv"), key=lambda file: file.stat().st_mtime):
        for line in file.read_text().split("\n")[:-1]:
            output, *numbers = line.split("\t")
            if len(numbers) == len(Timing._fields) - 1:
                yield Timing(Path(output), *map(float, numbers))
