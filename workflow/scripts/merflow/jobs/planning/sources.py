"""From a config's datasets to their tables of songs."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from merflow.config import Dataset
from merflow.datasets.groups import merge_groups, sharing
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs, traits
from merflow.datasets.songs import SongTable
from merflow.errors import InputError
from merflow.jobs.job import work_path


def demo_folder() -> Path:
    return work_path("demo", "songs", "merflow.demo.dataset:write_demo")


def load_dataset(dataset: Dataset, hashes: Hashes) -> SongTable:
    """The demo's songs are made here and not by a rule, because the plan needs their keys."""
    if dataset.demo:
        folder = demo_folder()
        if not folder.exists():
            from merflow.demo.dataset import write_demo

            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as draft:
                write_demo(Path(draft, "songs"))
                shutil.move(Path(draft, "songs"), folder)
        dataset = dataset.model_copy(update={"audio": folder, "labels": [folder / "labels.csv"]})
    if dataset.labels_from:
        unlabelled = dataset.columns.model_copy(update={"label": []})
        dataset = dataset.model_copy(update={"columns": unlabelled})
    return load_songs(dataset, hashes)


def for_transfer(name: str, training: SongTable, test: SongTable) -> SongTable:
    """One table, split between the dataset `name` for training and another for testing."""
    agree = {
        "single": set(test.classes) <= set(training.classes),
        # A label that the test songs were not rated for would count as wrong whenever it is given.
        "multi": set(test.classes) == set(training.classes),
        "continuous": test.classes == training.classes,
        "none": False,
    }
    if test.kind != training.kind or not agree[test.kind]:
        raise InputError(
            f"`train_on` needs the same labels on both sides, but '{name}' has "
            f"{list(training.classes)} and the test set has {list(test.classes)}."
        )
    songs = [
        replace(song, id=f"{name}/{song.id}", group=f"{name}/{song.group}", split="train")
        for song in training.songs
    ] + [replace(song, split="test") for song in test.songs]
    groups = merge_groups([song.group for song in songs], sharing(map(traits, songs)))
    songs = [replace(song, group=group) for song, group in zip(songs, groups, strict=True)]
    remarks = [f"The models are trained on '{name}' and tested on this dataset.", *test.remarks]
    origins = tuple(sorted({*training.label_sources, *test.label_sources}))
    return SongTable(songs, training.kind, training.classes, test.skipped, remarks, origins)
