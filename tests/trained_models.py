"""Small models, trained by the workflow's own jobs in this process."""

import json
import zipfile
from contextlib import chdir
from pathlib import Path

import numpy as np

from merflow.apply.library import Library, Track
from merflow.config import Limits, load_config
from merflow.jobs.planning.model_jobs import model_job
from merflow.jobs.planning.plan import Plan
from merflow.jobs.running.crew import Crew
from workflows import QUICK


def train(folder, dataset, evaluation=None, **sections):
    """The paths of the best model and of the feature table. Relative paths start at `folder`."""
    config = {"datasets": {"study": dataset}, "evaluation": QUICK | (evaluation or {})} | sections
    with chdir(folder), Crew(Limits()) as crew:
        (study,) = Plan(load_config(config)).studies
        crew.make([[job := model_job(study)]])
    return folder / job.output, folder / study.features.output


def altered(model, target, change=lambda content: None, **members):
    """A copy of a model, with `change` applied to its description and with other members."""
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(target, "w") as new:
        content = json.loads(old.read("model.json"))
        change(content)
        whole = {name: old.read(name) for name in old.namelist()}
        for name, data in (whole | {"model.json": json.dumps(content)} | members).items():
            new.writestr(name, data)
    return target


def made_up_library(folder, values, classes=("Q1", "Q2", "Q3", "Q4"), kind="single", **columns):
    """A library of empty files `0.wav` and on. `columns` give other fields of its tracks."""
    tracks = []
    for number, row in enumerate(np.array(values, float)):
        given = {"single": [row.argmax()], "multi": np.flatnonzero(row >= 0.5), "continuous": []}
        track = Track(
            str(folder / f"{number}.wav"), {"audio": f"{number:016x}"}, f"{number:016x}",
            "", "", [], 30.0, [classes[place] for place in given[kind]], row.tolist(),
        )._replace(**{name: column[number] for name, column in columns.items()})  # fmt: skip
        Path(track.path).touch()
        tracks.append(track)
    origin, unit = (0.5, 0.2) if kind == "continuous" else (0.0, 1.0)
    width = len(classes)
    return Library("key", "A model.", kind, list(classes), [origin] * width, [unit] * width, tracks)
