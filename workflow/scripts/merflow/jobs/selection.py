"""How a learning job is told what to read. The plan loads this, so it imports no heavy library."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple


class Inputs(NamedTuple):
    """The files of one study."""

    cohort: Path
    features: Path
    kind: str
    classes: tuple[str, ...]


class Selection(NamedTuple):
    """Columns of the feature table, and the view that they belong to."""

    part: str
    view: str
    dense: bool
    """Whether the columns mean something only together, so that selecting among them hurts."""
    patterns: tuple[tuple[str, ...], ...] = ()


def matches(column: str, patterns: tuple[tuple[str, ...], ...]) -> bool:
    """Whether a column fits one pattern of each group. A set within a set adds a group."""
    return all(any(fnmatchcase(column, pattern) for pattern in group) for group in patterns)
