"""The jobs of models."""

from typing import TYPE_CHECKING

from merflow.jobs.products import Attachment, Publication
from merflow.jobs.study import Study

if TYPE_CHECKING:
    from merflow.jobs.plan import Plan


def attachments(study: Study) -> list[Attachment]:
    return []


def publications(plan: "Plan") -> list[Publication]:
    return []
