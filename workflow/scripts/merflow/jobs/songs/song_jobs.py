"""The jobs that make a song's stages."""

from functools import partial
from pathlib import Path

from merflow.datasets.songs import Song
from merflow.jobs.job import SONGS, Job
from merflow.jobs.songs.song import Place
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.weights import weights_job


def place_of(song: Song, folder: Path = SONGS) -> Place:
    return Place(folder, song.files, song.keys, song.lyrics)


def song_job(stage: Stage, place: Place) -> Job:
    return Job(
        stage.name,
        place.result(stage),
        "merflow.jobs.songs.song:run_stage",
        {"stage": stage, "place": place},
        partial(_needs, stage, place),
        code=stage.code,
        small=True,
        gpu=stage.weights is not None,
        interpreter=stage.interpreter,
        seconds=stage.seconds,
        megabytes=stage.megabytes,
    )


def _needs(stage: Stage, place: Place) -> list[Job]:
    needs = [song_job(earlier, place) for earlier in stage.stored_inputs]
    return needs + ([weights_job(stage.weights, stage.interpreter)] if stage.weights else [])
