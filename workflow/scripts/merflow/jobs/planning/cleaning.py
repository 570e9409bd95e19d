"""Results that no config uses. Reports, tables and models in a dataset's folder always stay."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from merflow.errors import InputError
from merflow.jobs.job import RESULTS, SONGS, WORK, walk
from merflow.jobs.planning.plan import Plan
from merflow.jobs.planning.sources import demo_folder
from merflow.jobs.running import timings

# Only what merflow wrote is touched: a name with a fingerprint, or an unfinished file.
_OURS = re.compile(r"(.*-)?[0-9a-f]{12}(\.\w+)?|\..*\.part")


def unused(plans: Sequence[Plan]) -> list[tuple[str, Path]]:
    """Each unused file, after the pattern of the paths that are like it."""
    for plan in plans:
        # Without their version, the stages that used some weights would look unused.
        if problems := [w.problem for w in plan.pretrained.used.values() if w.problem]:
            raise InputError(f"What is in use cannot be told. {problems[0]}")
    used = {job.output for plan in plans for job in walk(plan.targets)}
    found = [(f"{SONGS}/*/{file.name}", file) for file in SONGS.glob("*/*")]
    found += [(f"{f.parent}/*", f) for f in WORK.glob("*/*") if f.parent != timings.FOLDER]
    found += [(f"{RESULTS}/*/.*.part", file) for file in RESULTS.glob("*/.*.part")]
    stale = [(kind, f) for kind, f in found if f not in used and _OURS.fullmatch(f.name)]
    return [
        (kind, inner) for kind, file in stale if file != demo_folder() for inner in _files_in(file)
    ]


def _files_in(path: Path) -> list[Path]:
    """A link is not followed, since what it leads to is not merflow's."""
    if path.is_symlink() or not path.is_dir():
        return [path]
    return [file for inner in sorted(path.iterdir()) for file in _files_in(inner)]


def remove(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink()
        with suppress(OSError):  # A folder goes with its last file.
            os.removedirs(file.parent)
