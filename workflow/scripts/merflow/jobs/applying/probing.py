"""The features of a model's probe song, by today's stages."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from merflow.apply.probe import unpack
from merflow.datasets.keys import content_key
from merflow.jobs.applying.bench import read_features
from merflow.jobs.running.crew import Crew
from merflow.jobs.songs.feature_sets import Part
from merflow.jobs.songs.song import Place, skip_reason
from merflow.jobs.songs.song_jobs import song_job


def probe_features(
    parts: Sequence[Part], probe: Mapping[str, bytes], crew: Crew, *, gpu: bool = False
) -> dict[str, float | str | None]:
    """By column. A part that cannot be made from the probe gives none.

    The CPU is the default since a GPU rounds otherwise, and a note or a beat can then flip.
    """
    features: dict[str, float | str | None] = {}
    with tempfile.TemporaryDirectory(prefix="merflow-") as scratch:
        files = unpack(probe, Path(scratch))
        keys = {medium: content_key(path, medium) for medium, path in files.items()}
        place = Place(Path(scratch), files, keys, gpu=gpu)
        stages = [(p.prefix, p.stage) for p in parts if p.stage and p.stage.key(keys)]
        crew.make([[song_job(stage, place) for _, stage in stages]], alone=True)
        for prefix, stage in stages:
            if not skip_reason(result := place.result(stage)):
                features |= {prefix + k: v for k, v in read_features(stage, result).items()}
    return features
