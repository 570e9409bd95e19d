"""What a learning job reads: the screened songs, and one feature set's columns."""

import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from merflow.errors import InputError
from merflow.jobs.learning.frames import read_frames
from merflow.jobs.selection import Inputs, Selection, matches
from merflow.learn.study import Cohort, Views


def read_cohort(inputs: Inputs) -> Cohort:
    songs = read_frames(inputs.cohort)["songs"]
    return Cohort(
        songs=list(songs["song"]),
        kind=inputs.kind,
        classes=inputs.classes,
        targets=np.array(songs["target"].tolist() if "target" in songs else []),
        groups=np.unique(list(songs["group"]), return_inverse=True)[1],
        split=list(songs["split"]),
    )


@lru_cache(maxsize=1)
def read_views(inputs: Inputs, selections: tuple[Selection, ...]) -> Views:
    """Successive jobs of a warm process mostly want the same set, so the last one is kept."""
    return views_of(inputs.features, selections, read_cohort(inputs).songs)


def views_of(features: Path, selections: tuple[Selection, ...], songs: list[str]) -> Views:
    file = pq.ParquetFile(features)
    columns_of = json.loads(file.schema_arrow.metadata[b"parts"])
    views: dict[str, dict[str, None]] = {}
    for selection in selections:
        for name in columns_of[selection.part]:
            if matches(name, selection.patterns):
                views.setdefault(selection.view, {})[name] = None
    if not views:
        parts = ", ".join(selection.part for selection in selections)
        raise InputError(f"A feature set keeps no feature of {parts}. Check its `columns`.")
    position = {song: row for row, song in enumerate(file.read(["song"])["song"].to_pylist())}
    rows = [position[song] for song in songs]
    return {view: _read_block(file, list(names), rows) for view, names in views.items()}


def _read_block(file: pq.ParquetFile, names: list[str], rows: list[int]) -> pd.DataFrame:
    table = file.read(names, use_threads=False)
    if not pa.types.is_floating(table.schema.types[0]):
        return pd.DataFrame({"text": table[0].take(rows).to_pylist()}, dtype="str")
    block = np.empty((len(names), len(rows)))
    for into, name in zip(block, names, strict=True):
        into[:] = table[name].to_numpy()[rows]
    return pd.DataFrame(block.T, columns=names, copy=False)
