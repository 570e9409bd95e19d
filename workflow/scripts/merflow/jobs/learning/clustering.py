"""What the jobs of `cluster_jobs` run."""

from pathlib import Path

import numpy as np
import pandas as pd

from merflow.clusters.explanation import explain
from merflow.clusters.labels import compare_with_labels
from merflow.clusters.placer import NONE, Placer
from merflow.clusters.search import find_clusters
from merflow.clusters.settings import Clusters
from merflow.clusters.training import fit_placer, held_out
from merflow.jobs.learning.frames import read_frames, write_frames
from merflow.jobs.learning.inputs import read_cohort, read_views
from merflow.jobs.selection import Inputs, Selection

Selections = tuple[Selection, ...]


def cluster(target: Path, inputs: Inputs, selections: Selections, settings: Clusters) -> None:
    """Find the clusters, from the features alone."""
    features = _features(inputs, selections)
    found = find_clusters(features, settings)
    points = pd.DataFrame(found.points, features.index).rename(columns=lambda n: f"axis_{n + 1}")
    sizes = np.bincount(found.partition)[1:]
    setup = {
        "feature_set": settings.feature_set,
        "features": features.shape[1],
        "reducer": settings.reducer,
        "dimensions": points.shape[1],
        "resamples": settings.resamples,
        "sample": min(settings.sample, len(points.dropna())),
    }
    tables = {
        "clusters": pd.DataFrame({"song": features.index, "cluster": found.partition}),
        "cluster_map": points.reset_index(),
        "cluster_candidates": found.candidates,
        "cluster_sizes": pd.DataFrame(
            {"cluster": np.arange(len(sizes)) + 1, "songs": sizes, "recurrence": found.recurrence}
        ),
        "cluster_setup": pd.DataFrame([setup]),
    }
    write_frames(target, tables)


def train(
    target: Path, inputs: Inputs, selections: Selections, settings: Clusters, clusters: Path
) -> None:
    """Train the placer on all songs."""
    partition = read_frames(clusters)["clusters"]["cluster"].to_numpy()
    fit_placer(_features(inputs, selections), partition, settings.seed).save(target)


def describe(
    target: Path,
    inputs: Inputs,
    selections: Selections,
    settings: Clusters,
    clusters: Path,
    placer: Path,
) -> None:
    """Explain the clusters, test the placer, and only now look at any labels."""
    features, cohort = _features(inputs, selections), read_cohort(inputs)
    found = read_frames(clusters)
    partition = found["clusters"]["cluster"].to_numpy()
    points = found["cluster_map"].drop(columns="song").to_numpy()
    tables = explain(features, partition, points, Placer.load(placer), settings)
    placed = held_out(features, partition, cohort.groups, settings.seed)
    if placed.any():
        tables["cluster_held_out"] = found["clusters"].assign(placed=placed)[placed != NONE]
    if cohort.kind != "none":
        tables |= compare_with_labels(partition, cohort)
    write_frames(target, tables)


def _features(inputs: Inputs, selections: Selections) -> pd.DataFrame:
    """All of the set's views side by side, by song. A feature may be in several."""
    songs = pd.Index(read_cohort(inputs).songs, name="song")
    features = pd.concat(read_views(inputs, selections).values(), axis=1).set_axis(songs)
    return features.loc[:, ~features.columns.duplicated()]
