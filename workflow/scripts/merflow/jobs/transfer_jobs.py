"""A dataset that takes its labels from another dataset's best model."""

from dataclasses import replace

from merflow.config import Dataset
from merflow.datasets.songs import SongTable
from merflow.errors import InputError
from merflow.jobs.extraction import Extraction
from merflow.jobs.job import Job, work_path
from merflow.jobs.model_jobs import model_job
from merflow.jobs.study import Study


def labelled_by(
    teacher: Study, name: str, dataset: Dataset, table: SongTable
) -> tuple[SongTable, Job]:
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
    features = Extraction(f"{name}.transfer", table.songs, parts, teacher.shards, ready).job
    model = model_job(teacher)
    function = "merflow.jobs.transfer:label"
    about = [(song.id, song.artist, song.title) for song in table.songs]
    arguments = {
        "model": model.output,
        "features": features.output,
        "selections": tuple(dict.fromkeys(part.selection for part in parts)),
        "songs": about,
        "text": teacher.evaluation.text,
    }
    path = work_path("transfer", name, function, model.output, features.output, about)
    job = Job(
        "transfer", path.with_name(f"{path.name}.zip"), function, arguments, [model, features].copy,
        gpu=model.gpu,
    )  # fmt: skip
    return replace(table, kind=teacher.table.kind, classes=teacher.table.classes), job
