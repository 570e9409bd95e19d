"""Which of a dataset's songs are studied, and which of them must share a fold."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from merflow.audio.signature import find_copies
from merflow.datasets.files import examples
from merflow.datasets.groups import merge_groups, sharing
from merflow.datasets.songs import Label, Song, SongTable
from merflow.errors import InputError
from merflow.jobs.learning.frames import read_frames, write_frames
from merflow.jobs.learning.targets import cohort_of
from merflow.jobs.songs.stage import Stage
from merflow.learn.settings import Evaluation
from merflow.learn.study import check_cohort

# More unusable files than both of these point to a fault in the dataset, not in a few songs.
MOST_SKIPPED_SHARE = 0.05
MOST_SKIPPED_FILES = 5


def screen(
    target: Path,
    dataset: str,
    table: SongTable,
    stages: list[Stage],
    surveys: list[Path],
    evaluation: Evaluation,
    transfer: bool,
    labels: Path | None,
) -> None:
    """Write the tables `songs` (with targets), `skipped` and `remarks`."""
    surveyed = {
        (row.stage, row.key): row for file in surveys for row in pd.read_parquet(file).itertuples()
    }
    found = {
        song.id: [surveyed[s.file_name, key] for s in stages if (key := s.key(song.keys))]
        for song in table.songs
    }
    reasons = {song: next((r.reason for r in rows if r.reason), "") for song, rows in found.items()}
    skipped = [(song, reason) for song, reason in reasons.items() if reason]
    _announce(dataset, table, dict(skipped))
    songs = [song for song in table.songs if not reasons[song.id]]
    if labels:
        given = _model_labels(read_frames(labels)["labels"], table)
        reason = "it has nothing that the labelling model reads"
        skipped += [(song.id, reason) for song in songs if song.id not in given]
        songs = [replace(song, label=given[song.id]) for song in songs if song.id in given]
    songs, copies = _join_copies(songs, found)
    classes = table.classes
    if labels and table.kind == "single":
        classes = _common_classes(songs, classes, evaluation.folds)
        reason = "the labelling model gave its class, '{}', to too few songs or artists to study"
        skipped += [(s.id, reason.format(s.label)) for s in songs if s.label not in classes]
        songs = [song for song in songs if song.label in classes]
    remarks = [(song.id, row.remark) for song in songs for row in found[song.id] if row.remark]
    songs, overlap = _check_overlap(songs, leave_out=transfer)

    frame = pd.DataFrame({
        "song": [song.id for song in songs],
        "label": [_as_text(song.label) for song in songs],
        "group": [song.group for song in songs],
        "split": [song.split for song in songs],
    })  # fmt: skip
    if table.kind != "none":
        try:
            check_cohort(cohort_of(replace(table, songs=songs, classes=classes)), evaluation)
        except InputError as error:
            raise InputError(
                f"{dataset}, after skipping songs and joining copies: {error}"
            ) from None
        frame["target"] = cohort_of(replace(table, songs=songs)).targets.tolist()
    write_frames(
        target,
        {
            "songs": frame,
            "skipped": pd.DataFrame(skipped, columns=["song", "reason"]),
            "remarks": pd.DataFrame([*overlap, *copies, *remarks], columns=["song", "remark"]),
        },
    )


def _model_labels(labels: pd.DataFrame, table: SongTable) -> dict[str, Label]:
    if table.kind == "single":
        return dict(zip(labels["song"], labels["label"], strict=True))
    rows = labels[list(table.classes)].to_numpy().tolist()
    if table.kind == "multi":
        rows = [compress(table.classes, row) for row in rows]
    return dict(zip(labels["song"], map(tuple, rows), strict=True))


def _common_classes(songs: Sequence[Song], classes: tuple[str, ...], folds: int) -> tuple[str, ...]:
    """Those that can be studied, since nobody can add songs to a class that a model seldom gives.

    If fewer than two can, all of them, so that the check of the cohort says what they lack.
    """
    groups = {name: [song.group for song in songs if song.label == name] for name in classes}
    common = tuple(name for name, own in groups.items() if len(own) >= folds and len(set(own)) > 1)
    return common if len(common) > 1 else classes


def _as_text(label: Label) -> str:
    return ";".join(map(str, label)) if isinstance(label, tuple) else label or ""


def _announce(dataset: str, table: SongTable, skipped: dict[str, str]) -> None:
    for song in table.songs:
        if song.id in skipped:
            name = next(iter(song.files.values()), song.id)
            print(f"{dataset}: skipped {name}: {skipped[song.id]}", file=sys.stderr)
    limit = max(MOST_SKIPPED_SHARE * len(table.songs), MOST_SKIPPED_FILES)
    if len(skipped) > limit or len(skipped) == len(table.songs):
        raise InputError(
            f"{dataset}: {len(skipped)} of {len(table.songs)} songs cannot be used, which is more "
            f"than {MOST_SKIPPED_SHARE:.0%}: {examples(skipped)}. Mend or remove those files."
        )


def _join_copies(
    songs: Sequence[Song], found: dict[str, list[Any]]
) -> tuple[list[Song], list[tuple[str, str]]]:
    signed = [
        (position, row.signature)
        for position, song in enumerate(songs)
        for row in found[song.id]
        if row.signature is not None
    ]
    matches = find_copies([signature.astype("uint32") for _, signature in signed]) if signed else []
    pairs = {(signed[one][0], signed[other][0]): "recording" for one, other in matches}
    contents = ([row.content for row in found[song.id] if row.content] for song in songs)
    pairs = dict.fromkeys(sharing(contents), "words or notes") | pairs
    groups = merge_groups([song.group for song in songs], pairs)
    remarks = []
    for (first, second), what in pairs.items():
        one, other = songs[first], songs[second]
        if one.key != other.key:  # The dataset's own remarks name identical files.
            differ = "" if one.label == other.label else " Their labels differ."
            fact = f"The same {what} as '{other.id}': they share a fold under `nested`."
            remarks.append((one.id, fact + differ))
    return [replace(song, group=group) for song, group in zip(songs, groups, strict=True)], remarks


def _check_overlap(
    songs: Sequence[Song], *, leave_out: bool
) -> tuple[list[Song], list[tuple[str, str]]]:
    """A published split is kept as it is. A training dataset loses what it shares with the test."""
    tested = {song.group for song in songs if song.split == "test"}
    shared = {s.id for s in songs if s.split in ("train", "validate") and s.group in tested}
    if not shared:
        return list(songs), []
    fact = f"{len(shared)} training songs share an artist, a group or a recording with test songs"
    if leave_out:
        kept = [song for song in songs if song.id not in shared]
        return kept, [("", f"{fact}, and were left out: {examples(sorted(shared))}.")]
    return list(songs), [("", f"In the given split, {fact}, which flatters its scores.")]
