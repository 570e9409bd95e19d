"""Several tables in one file, which a single rename can put in place."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd


def write_frames(path: Path, frames: Mapping[str, pd.DataFrame]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, frame in frames.items():
            archive.writestr(f"{name}.parquet", frame.to_parquet())


def read_frames(path: Path) -> dict[str, pd.DataFrame]:
    with zipfile.ZipFile(path) as archive:
        return {
            name.removesuffix(".parquet"): pd.read_parquet(io.BytesIO(archive.read(name)))
            for name in archive.namelist()
        }
