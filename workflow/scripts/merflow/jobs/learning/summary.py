"""The jobs that turn a study's searches and features into its result tables."""

from collections import defaultdict
from pathlib import Path

from merflow.jobs.learning.frames import read_frames, write_frames
from merflow.jobs.learning.inputs import read_cohort, read_views
from merflow.jobs.selection import Inputs, Selection
from merflow.learn import contributions, summary
from merflow.learn.settings import Evaluation

DIMENSIONS = (
    "melody", "harmony", "rhythm", "dynamics", "timbre", "expressivity", "texture", "form",
)  # fmt: skip


def summarise(
    target: Path,
    inputs: Inputs,
    experiments: dict[tuple[str, str, str], list[Path]],
    evaluation: Evaluation,
) -> None:
    """`experiments` holds the searches of each feature set, model and protocol."""
    outcomes = {name: [read_frames(unit) for unit in units] for name, units in experiments.items()}
    write_frames(target, summary.summarise(read_cohort(inputs), outcomes, evaluation))


def contribute(
    target: Path, inputs: Inputs, selections: tuple[Selection, ...], evaluation: Evaluation
) -> None:
    """Score each musical dimension and each stem alone, and the rest without it."""
    (features,) = read_views(inputs, selections).values()
    stems, dimensions = defaultdict(list), defaultdict(list)
    for name in features.columns:
        stem, dimension, *_ = name.split(".")
        stems[stem].append(name)
        if dimension in DIMENSIONS:
            dimensions[dimension].append(name)
    aspects = {"dimension": dict(dimensions), "stem": dict(stems)}
    blocks = {aspect: own for aspect, own in aspects.items() if len(own) > 1}
    table = contributions.contributions(read_cohort(inputs), features, blocks, evaluation)
    write_frames(target, {"contributions": table})
