"""The network that places a song in a cluster from its features, and its file."""

import os
import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from merflow.errors import InputError
from merflow.learn.fitted import has_view
from merflow.learn.links import link
from merflow.learn.scaling import Scaler
from merflow.learn.study import Array

NONE = 0
"""The cluster of a song that is in none."""


@dataclass(frozen=True)
class Placer:
    """A perceptron with one hidden layer of rectified units."""

    scaler: Scaler
    hidden_weights: Array
    """Features × units."""
    hidden_bias: Array
    output_weights: Array
    """Units × clusters."""
    output_bias: Array
    clusters: Array
    """The number of each output's cluster. Empty if there are no clusters."""

    def scores(self, scaled: Array) -> Array:
        """Songs × clusters: log probabilities, up to a constant a song."""
        hidden = np.maximum(scaled @ self.hidden_weights + self.hidden_bias, 0)
        return np.asarray(hidden @ self.output_weights + self.output_bias)

    def place(self, features: pd.DataFrame) -> pd.DataFrame:
        """For each row, its `cluster`, and its probability of each as `p_1`, `p_2` and so on.

        Columns are named as in `features.parquet`. A row without any value gets cluster 0.
        """
        if missing := [name for name in self.scaler.columns if name not in features.columns]:
            raise InputError(
                f"The table lacks {len(missing)} of the features that the clusters were found on, "
                f"such as '{missing[0]}'. Extract the same feature set."
            )
        if not len(self.clusters):
            return pd.DataFrame({"cluster": NONE}, index=features.index)
        known = has_view(features[self.scaler.columns])
        chances = link("single", self.scores(self.scaler.transform(features)))
        placed = pd.DataFrame(
            np.where(known[:, None], chances, np.nan), features.index, self.clusters
        ).add_prefix("p_")
        placed.insert(0, "cluster", np.where(known, self.clusters[chances.argmax(axis=1)], NONE))
        return placed

    def save(self, path: Path) -> None:
        """Writes plain NumPy arrays, as an `.npz` file."""
        arrays = vars(self) | vars(self.scaler)
        del arrays["scaler"]
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads what `save` wrote. No stored code is run."""
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                columns, *scale = (arrays[field.name] for field in fields(Scaler))
                network = [arrays[field.name] for field in fields(cls)[1:]]
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path} cannot be read as a dataset's `clusters.npz`: {error}"
            ) from None
        return cls(Scaler(columns.tolist(), *scale), *network)
