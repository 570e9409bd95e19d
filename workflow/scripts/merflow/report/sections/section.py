"""What every section hands to the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from merflow.report.figures.canvas import Chart


@dataclass(frozen=True)
class Section:
    """One heading of the report."""

    name: str
    """Its anchor, and the name of its template in `templates/sections/`."""
    title: str
    context: Mapping[str, object] = field(default_factory=dict)
    """What its template knows as `it`, beside `study` and `charts`."""
    charts: dict[str, Chart] = field(default_factory=dict)
    """Its figures, by the name of their file without `.svg`."""
