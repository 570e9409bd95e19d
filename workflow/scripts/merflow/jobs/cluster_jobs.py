"""The jobs of clusters."""

from typing import TYPE_CHECKING

from merflow.jobs.products import Attachment
from merflow.jobs.study import Study

if TYPE_CHECKING:
    pass


def attachments(study: Study) -> list[Attachment]:
    return []
