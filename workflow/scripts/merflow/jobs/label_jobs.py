"""The jobs of labels."""

from typing import TYPE_CHECKING

from merflow.jobs.products import Publication

if TYPE_CHECKING:
    from merflow.jobs.plan import Plan


def publications(plan: "Plan") -> list[Publication]:
    return []
