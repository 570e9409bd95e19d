"""A dataset that takes its labels from another dataset's best model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from merflow.config import Dataset
from merflow.datasets.songs import SongTable
from merflow.errors import InputError
from merflow.jobs.job import Job, work_path
from merflow.jobs.planning.model_jobs import model_job
from merflow.jobs.planning.study import Study
from merflow.jobs.songs.extraction import Extraction


def labelled_by(
    teacher: Study, name: str, dataset: Dataset, table: SongTable
) -> tuple[SongTable, Callable[[], Job]]:
    """The table with the teacher's classes, and the job that gives each song its label.

    Which set is the teacher's best is not known yet, so the songs go through all of them.
    """
    if not teacher.labelled:
        raise InputError(f"`labels_from` names '{teacher.name}', which has no labels.")
    for set_name, parts in teacher.parts.items():
        if not any(
            part.stage_for(song.keys) if part.stage else "features" in song.keys
            for part in parts
            for song in table.songs
        ):
            raise InputError(
                f"Its songs have none of the files that the set '{set_name}' of '{teacher.name}' "
                "reads, so that set could not label them. Add the files, or take the set out."
            )
    parts = teacher.all_parts
    ready = [(dataset, [song.id for song in table.songs])]
    extraction = Extraction(f"{name}.transfer", table.songs, parts, teacher.shards, ready)
    taught = replace(table, kind=teacher.table.kind, classes=teacher.table.classes)
    # No job can be named until every dataset has entered its songs in the shards.
    return taught, partial(_job, teacher, name, table, extraction)


def _job(teacher: Study, name: str, table: SongTable, extraction: Extraction) -> Job:
    model, features, parts = model_job(teacher), extraction.job, teacher.all_parts
    function = "merflow.jobs.learning.transfer:label"
    about = [(song.id, song.artist, song.title) for song in table.songs]
    arguments = {
        "model": model.output,
        "features": features.output,
        "selections": tuple(dict.fromkeys(part.selection for part in parts)),
        "songs": about,
        "text": teacher.evaluation.text,
    }
    path = work_path("transfer", name, function, model.output, features.output, about)
    return Job(
        "transfer", path.with_name(f"{path.name}.zip"), function, arguments, [model, features].copy,
        gpu=model.gpu,
    )  # fmt: skip
