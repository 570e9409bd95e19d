"""A library of the config as jobs."""

import math
from collections import defaultdict
from pathlib import Path

from merflow.apply.settings import Library
from merflow.config import Config
from merflow.datasets.files import SUFFIXES, of_medium, song_id, stem_files, walk
from merflow.datasets.keys import text_key
from merflow.errors import InputError
from merflow.jobs.fingerprint import digest
from merflow.jobs.job import RESULTS, Job, work_path
from merflow.jobs.publishing.products import STAMP, Publication, look

# Whole songs are eight windows each, so this is some minutes of work.
_SONGS_A_SHARD = 16
_SECONDS_A_SONG = 30
_RULE = "library_shard"
_FILES = ("predictions.tsv", "skipped.tsv", "library.json", "map.html")


def library_publication(
    name: str, library: Library, config: Config, model: Path, needs: list[Job], *, gpu: bool
) -> Publication:
    """`needs` make the model, if it is no file of the user's."""
    function = "merflow.jobs.applying.labelling:label"
    version = [model.name if needs else _stamp(model), library.allow_changed]
    arguments = {"model": model, "config": config}
    shards = [
        Job(
            _RULE,
            work_path(_RULE, name, function, version, [_stamp(file) for file in files]),
            function,
            arguments | {"files": files, "allow_changed": library.allow_changed},
            needs.copy,
            gpu=gpu,
            seconds=_SECONDS_A_SONG * len(files),
        )
        for files in _shards(name, library.songs)
    ]
    function, outputs = "merflow.jobs.applying.labelling:publish", [job.output for job in shards]
    stamp = RESULTS / name / (STAMP + digest(look(function), outputs))
    job = Job("publish", stamp, function, arguments | {"shards": outputs}, (needs + shards).copy)
    return Publication(f"library_{name}", job, [RESULTS / name / file for file in _FILES])


def _shards(name: str, paths: list[Path]) -> list[list[Path]]:
    """Files of one name share a shard, so that they can be paired. All shards get the tables."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"Library '{name}': there is no {missing[0]}. Correct `songs`.")
    listed = [file for path in paths for file in (walk(path) if path.is_dir() else [path])]
    media = [file for medium in SUFFIXES for file in of_medium(listed, medium)]
    tables = sorted({path for path in paths if path.is_file()} - set(media))
    if not (media or tables):
        raise InputError(f"Library '{name}': `songs` holds no audio, MIDI or lyrics.")
    # A power of two, so that adding a few songs mostly leaves the other shards as they are.
    count = 2 ** max(math.ceil(math.log2(max(len(media), 1) / _SONGS_A_SHARD)), 0)
    stems, shards = set(stem_files(media)), defaultdict(list)
    for file in media:
        song = song_id(file.parent.name if file in stems else file.name)
        shards[int(text_key(song), 16) % count].append(file)
    return [files + tables for _, files in sorted(shards.items())] or [tables]


def _stamp(file: Path) -> list[object]:
    """A file that was only touched reruns its shard, which then finds its features in the cache."""
    status = file.stat() if file.exists() else file.lstat()
    return [file.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
