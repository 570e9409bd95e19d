"""What a run hands to its user."""

from pathlib import Path
from typing import NamedTuple

from merflow.jobs.fingerprint import PACKAGE, code_of
from merflow.jobs.job import Job

STAMP = ".published-"


class Publication(NamedTuple):
    """Files whose names cannot hold a fingerprint, so that the job's output, a stamp, does."""

    name: str
    """Of its rule."""
    job: Job
    files: list[Path]


class Attachment(NamedTuple):
    """A further result of a study, published with its report."""

    job: Job
    copied_to: str | None = None
    """The name for its output in the dataset's folder. With None, the output is a bundle of
    tables (`jobs.learning.frames`), which are written as TSV and given to the report."""


def look(function: str) -> list[object]:
    """What decides how a page looks: its code, and the templates that the code does not import."""
    files = sorted(file for file in (PACKAGE / "report").rglob("*.*") if ".py" not in file.suffix)
    return [code_of(function).fingerprint, [file.read_bytes() for file in files]]


def remove_stamps(folder: Path) -> None:
    """Call this before rewriting a publication's files, and write the new stamp after them."""
    for stamp in folder.glob(f"{STAMP}*"):
        stamp.unlink()
