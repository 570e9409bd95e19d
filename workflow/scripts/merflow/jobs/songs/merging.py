"""Song results merged into shards, and shards into a dataset's feature table."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from merflow.audio import flac
from merflow.datasets.columns import plain
from merflow.datasets.feature_tables import read_features
from merflow.datasets.files import examples
from merflow.datasets.keys import bytes_key, text_key
from merflow.datasets.settings import Source
from merflow.errors import InputError
from merflow.jobs.songs.formats import array, features, text
from merflow.jobs.songs.song import skip_reason
from merflow.jobs.songs.stage import SUFFIXES

_SHARD = pa.schema({
    "stage": pa.string(),
    "key": pa.string(),
    "values": pa.large_list(pa.float64()),
    "text": pa.large_string(),
})  # fmt: skip


def survey(target: Path, folder: Path, keys: dict[str, list[str]]) -> None:
    """For each stage and key: why it was skipped, what it lost to damage, what its copies share."""
    rows = []
    for stage, own in keys.items():
        for key in own:
            path = folder / key / stage
            reason = skip_reason(path) or ""
            remark = flac.read(path)[1] if stage.startswith("mix-") and not reason else ""
            signed = stage.startswith("signature-") and not reason
            signature = array.read(path) if signed else None
            rows.append((stage, key, reason, remark, signature, "" if reason else _content(path)))
    columns = ["stage", "key", "reason", "remark", "signature", "content"]
    pd.DataFrame(rows, columns=columns).to_parquet(target)


def _content(path: Path) -> str:
    """A key of the words or the notes, which files that differ only in markup or names share."""
    if path.suffix == SUFFIXES["notes"]:
        return bytes_key(path.read_bytes())
    if path.suffix == SUFFIXES["text"] and (words := plain(text.read(path))):
        return text_key(words)
    return ""


def merge_shard(target: Path, folder: Path, keys: dict[str, list[str]]) -> None:
    """A row for each stage and key: its values in the order of that stage's names, or its text."""
    names: dict[str, list[str]] = {}
    rows: list[tuple[object, ...]] = []
    for stage, own in keys.items():
        order: dict[str, None] = {}
        for key in own:
            if skip_reason(path := folder / key / stage):
                continue
            if stage.endswith(SUFFIXES["text"]):
                rows.append((stage, key, None, text.read(path) or None))
            else:
                row = features.read(path)
                # A user's extractor may give each song other names: later rows are then longer.
                order.update(dict.fromkeys(row))
                rows.append((stage, key, np.array([row.get(n) for n in order], np.float64), None))
        names[stage] = list(order)
    columns = [[row[place] for row in rows] for place in range(len(_SHARD))]
    table = pa.table(columns, schema=_SHARD.with_metadata({"names": json.dumps(names)}))
    pq.write_table(table, target, use_dictionary=False)


def merge_features(
    target: Path,
    songs: list[str],
    shards: list[Path],
    parts: dict[str, tuple[str, list[tuple[str, str]]]],
    tables: list[tuple[Source, list[str]]],
) -> None:
    """Write a row a song and a column a feature, with nulls where a song has no result.

    `parts` gives each part's prefix, and each song's stage and key. `tables` are the ready tables
    of successive runs of the songs. The file's metadata lists the columns of each part.
    """
    blocks = {
        name: _gather(shards, results).add_prefix(prefix)
        for name, (prefix, results) in parts.items()
    }
    if tables:
        ready = [read_features(source, ids) for source, ids in tables]
        _check_same_columns(ready, tables[-1][0])
        blocks["table"] = pd.concat(ready, ignore_index=True).add_prefix("table.")
    arrays = {"song": pa.array(songs)}
    for block in blocks.values():
        for name, column in zip(block.columns, block.to_numpy().T, strict=True):
            if name in arrays:
                raise InputError(f"Two extractors give a feature named {name}. Rename one.")
            kind = pa.large_string() if column.dtype == object else pa.float64()
            arrays[name] = pa.array(column, kind, from_pandas=True)
    listing = json.dumps({name: list(block.columns) for name, block in blocks.items()})
    table = pa.table(arrays, metadata={"parts": listing})
    pq.write_table(table, target, use_dictionary=False, write_statistics=False)


def _check_same_columns(ready: list[pd.DataFrame], tested: Source) -> None:
    """With `train_on`, a feature that the test songs lack would be filled in without a word."""
    if lacking := [name for name in ready[0].columns if name not in ready[-1].columns]:
        raise InputError(
            f"{examples(tested.features)}: the dataset in `train_on` has features that this one "
            f"lacks: {examples(lacking)}. Name them alike, or choose the shared ones with that "
            "dataset's `columns.features`."
        )


def _gather(shards: Sequence[Path], results: Sequence[tuple[str, str]]) -> pd.DataFrame:
    stages = sorted({stage for stage, _ in results if stage})
    frames = [_read_stage(shard, stage) for stage in stages for shard in shards]
    merged = pd.concat(frames or [pd.DataFrame()])
    return merged[~merged.index.duplicated()].reindex([f"{key}/{stage}" for stage, key in results])


def _read_stage(shard: Path, stage: str) -> pd.DataFrame:
    table = pq.read_table(shard, filters=[("stage", "==", stage)])
    index = [f"{key}/{stage}" for key in table["key"].to_pylist()]
    if stage.endswith(SUFFIXES["text"]):
        return pd.DataFrame({"text": table["text"].to_pylist()}, index=index, dtype=object)
    names = json.loads(table.schema.metadata[b"names"]).get(stage, [])
    matrix = np.full((len(table), len(names)), np.nan)
    for row, values in zip(matrix, table["values"].to_numpy(), strict=True):
        row[: len(values)] = values
    return pd.DataFrame(matrix, index=index, columns=names)
