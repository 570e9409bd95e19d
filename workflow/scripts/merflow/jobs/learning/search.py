"""The job that tunes and scores one part of an experiment."""

from pathlib import Path

from merflow.jobs.learning.frames import write_frames
from merflow.jobs.learning.inputs import read_cohort, read_views
from merflow.jobs.selection import Inputs, Selection
from merflow.jobs.songs.weights import Weights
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
    weights: dict[str, Weights] | None = None,
) -> None:
    """One unit of one experiment."""
    outcome = run_unit(
        read_cohort(inputs),
        read_views(inputs, selections),
        protocol=protocol,
        model=model,
        unit=unit,
        evaluation=with_local_weights(evaluation, weights or {}),
        dense={selection.view for selection in selections if selection.dense},
    )
    write_frames(target, outcome)


def with_local_weights(evaluation: Evaluation, weights: dict[str, Weights]) -> Evaluation:
    """Base models by their fetched folders, so that a compute node needs no network."""
    text = evaluation.text.model_copy(update={key: own.path for key, own in weights.items()})
    return evaluation.model_copy(update={"text": text})
