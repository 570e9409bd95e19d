"""Song results merged into shards, and shards into a dataset's feature table."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from merflow.audio import flac
from merflow.datasets.feature_tables import read_features
from merflow.datasets.settings import Source
from merflow.jobs.formats import array, features
from merflow.jobs.song import skip_reason


def survey(target: Path, folder: Path, keys: dict[str, list[str]]) -> None:
    """For each stage and key: why it was skipped, what it lost to damage, and its signature."""
    rows = []
    for stage, own in keys.items():
        for key in own:
            path = folder / key / stage
            reason = skip_reason(path) or ""
            remark = flac.read(path)[1] if stage.startswith("mix-") and not reason else ""
            signed = stage.startswith("signature-") and not reason
            rows.append((stage, key, reason, remark, array.read(path) if signed else None))
    columns = ["stage", "key", "reason", "remark", "signature"]
    pd.DataFrame(rows, columns=columns).to_parquet(target)


def merge_shard(target: Path, folder: Path, keys: dict[str, list[str]]) -> None:
    """A row for each stage and key, with the values in the order of that stage's names."""
    names: dict[str, list[str]] = {}
    stages, kept, values = [], [], []
    for stage, own in keys.items():
        order: dict[str, None] = {}
        for key in own:
            if not skip_reason(path := folder / key / stage):
                row = features.read(path)
                # A user's extractor may give each song other names: later rows are then longer.
                order.update(dict.fromkeys(row))
                stages.append(stage)
                kept.append(key)
                values.append(np.array([row.get(name) for name in order], np.float64))
        names[stage] = list(order)
    schema = pa.schema(
        {"stage": pa.string(), "key": pa.string(), "values": pa.large_list(pa.float64())},
        metadata={"names": json.dumps(names)},
    )
    pq.write_table(pa.table([stages, kept, values], schema=schema), target, use_dictionary=False)


def merge_features(
    target: Path,
    songs: list[str],
    shards: list[Path],
    parts: dict[str, tuple[str, str, list[str | None]]],
    tables: list[tuple[Source, list[str]]],
) -> None:
    """Write a row a song and a column a feature, with nulls where a song has no result.

    `parts` gives each part's prefix, stage and songs' keys. `tables` are the ready tables of
    successive runs of the songs. The file's metadata lists the columns of each part.
    """
    blocks = {
        name: _gather(shards, stage, keys).add_prefix(prefix)
        for name, (prefix, stage, keys) in parts.items()
    }
    if tables:
        ready = [read_features(source, ids) for source, ids in tables]
        blocks["table"] = pd.concat(ready, ignore_index=True).add_prefix("table.")
    arrays = {"song": pa.array(songs)}
    for block in blocks.values():
        for name, column in zip(block.columns, block.to_numpy(np.float64).T, strict=True):
            if name in arrays:
                raise ValueError(f"two extractors give a feature named {name}")
            arrays[name] = pa.array(column, from_pandas=True)
    listing = json.dumps({name: list(block.columns) for name, block in blocks.items()})
    table = pa.table(arrays, metadata={"parts": listing})
    pq.write_table(table, target, use_dictionary=False, write_statistics=False)


def _gather(shards: Sequence[Path], stage: str, keys: Sequence[str | None]) -> pd.DataFrame:
    frames = []
    for shard in shards:
        table = pq.read_table(shard, filters=[("stage", "==", stage)])
        names = json.loads(table.schema.metadata[b"names"]).get(stage, [])
        matrix = np.full((len(table), len(names)), np.nan)
        for row, values in zip(matrix, table["values"].to_numpy(), strict=True):
            row[: len(values)] = values
        frames.append(pd.DataFrame(matrix, index=table["key"].to_pylist(), columns=names))
    merged = pd.concat(frames)
    return merged[~merged.index.duplicated()].reindex(keys)
