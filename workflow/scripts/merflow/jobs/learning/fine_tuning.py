"""The job that writes a file for fine-tuning a chat model."""

from pathlib import Path

from merflow.jobs.learning.inputs import read_cohort, read_views
from merflow.jobs.selection import Inputs, Selection
from merflow.learn.settings import LYRICS, Evaluation
from merflow.learn.text.prompts import fine_tuning_files
from merflow.learn.text.words import texts_of


def export(
    target: Path,
    inputs: Inputs,
    selections: tuple[Selection, ...],
    evaluation: Evaluation,
    name: str,
) -> None:
    """Write the file that is published as `name`."""
    texts = texts_of(read_views(inputs, selections)[LYRICS])
    files = fine_tuning_files(read_cohort(inputs), texts, evaluation)
    target.write_text(files[name], encoding="utf-8")
