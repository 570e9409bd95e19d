"""What a run hands to its user."""

from pathlib import Path
from typing import NamedTuple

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
    tables (`jobs.frames`), which are written as TSV and given to the report."""


def remove_stamps(folder: Path) -> None:
    """Call this before rewriting a publication's files, and write the new stamp after them."""
    for stamp in folder.glob(f"{STAMP}*"):
        stamp.unlink()
