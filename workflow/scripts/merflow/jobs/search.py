"""The job that tunes and scores one part of an experiment."""

from pathlib import Path

from merflow.jobs.frames import write_frames
from merflow.jobs.inputs import read_cohort, read_views
from merflow.jobs.selection import Inputs, Selection
from merflow.learn.engine import run_unit
from merflow.learn.settings import Evaluation


def search(
    target: Path,
    inputs: Inputs,
    selections: tuple[Selection, ...],
    protocol: str,
    model: str,
    unit: str,
    evaluation: Evaluation,
) -> None:
    """One unit of one experiment."""
    outcome = run_unit(
        read_cohort(inputs),
        read_views(inputs, selections),
        protocol=protocol,
        model=model,
        unit=unit,
        evaluation=evaluation,
        dense={selection.view for selection in selections if selection.dense},
    )
    write_frames(target, outcome)
