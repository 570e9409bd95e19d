"""A first config for the songs in a folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from merflow.datasets.columns import USUAL, artist_columns, expected_names, with_names
from merflow.datasets.files import of_medium, song_id, stem_files, walk
from merflow.datasets.labels import from_folders, truth
from merflow.datasets.numbers import are_words, number
from merflow.datasets.roles import id_candidates, usual_labels, usual_lyrics
from merflow.datasets.splits import split_tables
from merflow.datasets.tables import TABLE_SUFFIXES, UNREAD_SUFFIXES, read_table
from merflow.errors import InputError

# Surely tables: files of the other suffixes may be archives.
SHEETS = (".csv", ".tsv", ".xlsx", *UNREAD_SUFFIXES)
_MOST_TABLES = 200  # a folder with more has a table a song, and the labels lie nearer its top
_ROWS = 5_000  # by which a table is judged
_TYPED_ROWS = 200  # by which a column's type is judged
_FEW_FEATURES = 8  # metadata has up to a handful of numeric columns: year, duration, ratings


@dataclass(frozen=True)
class _Survey:
    """What a table offers.

    `label` is set where `columns.label` must name it. `text` lists the columns that would be
    refused as features, such as dates.
    """

    path: Path
    ids: set[str]
    has_label: bool
    label: str | list[str] | None
    has_artists: bool
    has_lyrics: bool
    pairs_lyrics: bool
    has_classes: bool
    split: list[str]
    numeric: list[str]
    text: list[str]


def describe_folder(folder: Path) -> dict[str, Any]:
    """The keys of `Source` for a folder, as plain values. Paths start as `folder` does."""
    paths = list(walk(folder))
    splits = split_tables(paths)
    in_splits = {p for found in splits.values() for p in found} if len(splits) > 1 else set()
    paths = [path for path in paths if path not in in_splits]
    media = _media(paths)
    songs = media.get("audio") or media.get("midi") or []
    surveys, refusals = _surveys(paths)
    if lyrics := _lyrics(of_medium(paths, "lyrics"), songs, surveys):
        media["lyrics"] = lyrics
    songs = songs or lyrics
    config: dict[str, Any] = {
        medium: os.path.commonpath([path.parent for path in found]) or "."
        for medium, found in media.items()
    }

    known = {song_id(path.name) for path in songs}
    features = [s for s in surveys if _is_features(s) and (not known or s.ids & known)]
    if features:
        config["features"] = _one_or_all(features)
        known = known or features[0].ids
        if any(survey.text for survey in features):
            config["columns"] = {"features": [n for s in features for n in s.numeric]}
    others = [survey for survey in surveys if survey not in features]
    tables = _label_tables(others, known)
    labelled = [survey for survey in tables + features if survey.has_label]
    if refusals and not labelled:
        raise refusals[0]
    if not config and not tables:
        raise InputError(
            f"{folder}: holds no audio, MIDI or lyrics, and no table of lyrics or features. Give "
            "the folder that has the songs."
        )
    if tables:
        config["labels"] = _one_or_all(tables)
    label = labelled[0].label if labelled else None
    if tables and not labelled and from_folders({str(p): p for p in songs}).kind == "none":
        label = []
    if label is not None:
        config.setdefault("columns", {})["label"] = label
    if split := _split(splits) or next((name for s in tables + features for name in s.split), ""):
        config["split"] = split
    return config


def _media(paths: Sequence[Path]) -> dict[str, list[Path]]:
    audio = of_medium(paths, "audio")
    names = {song_id(path.name) for path in audio}
    stems = {path.parent for path in stem_files(audio) if song_id(path.parent.name) in names}
    # Separators leave a folder for each model that was run. One is enough.
    by_id = {folder.name: folder for folder in sorted(stems, reverse=True)}
    media = {
        "audio": [path for path in audio if path.parent not in stems],
        "midi": of_medium(paths, "midi"),
        "stems": list(by_id.values()),
    }
    return {medium: found for medium, found in media.items() if found}


def _lyrics(texts: list[Path], songs: Sequence[Path], surveys: Sequence[_Survey]) -> list[Path]:
    if any(survey.pairs_lyrics for survey in surveys):
        return texts
    known = {song_id(path.name) for path in songs} or set().union(*(s.ids for s in surveys))
    matched = [path for path in texts if song_id(path.name) in known]
    return matched or (texts if not known and len(texts) > 1 else [])


def _surveys(paths: Sequence[Path]) -> tuple[list[_Survey], list[InputError]]:
    """The tables that can be read, and why the others cannot."""
    tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES]
    surveys, refusals = [], []
    for path in sorted(tables, key=lambda path: len(path.parts))[:_MOST_TABLES]:
        try:
            surveys.append(_survey(path))
        except InputError as error:
            if path.suffix.lower() in SHEETS:
                refusals.append(error)
    return surveys, refusals


def _survey(path: Path) -> _Survey:
    table = read_table(path, expected_names())
    header = table.header
    candidates = id_candidates(table, None)
    places = [header.index(name) for name in candidates]
    ids = {song_id(row[place]) for _, row in islice(table.rows(), _ROWS) for place in places}
    rows = [row for _, row in islice(table.rows(), _TYPED_ROWS)]
    artists = artist_columns(header)
    has_role = {"", *candidates, *artists}.union(*(with_names(header, n) for n in USUAL.values()))
    split = with_names(header, ["split"])
    cells = {
        name: {row[place].casefold() for row in rows} - {""}
        for place, name in enumerate(header)
        if name not in has_role and name not in split
    }
    flags = [name for name, own in cells.items() if own and None not in map(truth, own)]
    numeric = [name for name, own in cells.items() if None not in map(number, own)]
    classes = with_names(header, USUAL["label"])
    label: str | list[str] | None = classes[0] if len(classes) > 1 else None
    is_usual = bool(classes or usual_labels(header, str(path)))
    if not is_usual and len(flags) > 1 and len(numeric) - len(flags) < _FEW_FEATURES:
        label = flags
    return _Survey(
        path,
        ids,
        has_label=is_usual or label is not None,
        label=label,
        has_artists=bool(artists),
        has_lyrics=bool(usual_lyrics(table)),
        pairs_lyrics=bool(with_names(header, USUAL["lyrics_id"])),
        has_classes=bool(classes),
        split=split,
        numeric=[name for name in numeric if not isinstance(label, list) or name not in label],
        text=[name for name in sorted(cells.keys() - numeric) if not are_words(cells[name])],
    )


def _is_features(survey: _Survey) -> bool:
    enough = max(_FEW_FEATURES, 3 * len(survey.text))
    return bool(survey.ids) and len(survey.numeric) >= enough and not survey.has_lyrics


def _label_tables(surveys: Sequence[_Survey], known: set[str]) -> list[_Survey]:
    """The table that says the most about the songs, and one with their artists if it has none."""
    fitting = [s for s in surveys if (s.ids & known if known else s.has_lyrics)]
    useful = [s for s in fitting if s.has_label or s.has_artists or s.has_lyrics]
    useful.sort(
        key=lambda s: (s.has_label, s.has_classes, len(s.ids & known), s.has_artists), reverse=True
    )
    best = useful[:1]
    if best and known and not best[0].has_artists:
        best += [survey for survey in useful if survey.has_artists][:1]
    return best


def _one_or_all(surveys: Sequence[_Survey]) -> str | list[str]:
    paths = [str(survey.path) for survey in surveys]
    return paths[0] if len(paths) == 1 else paths


def _split(tables: dict[str, list[Path]]) -> str:
    """Among the folders that hold exactly one split, the one with the largest train table."""
    for train in sorted(tables.get("train", []), key=lambda path: -path.stat().st_size):
        beside = split_tables(walk(train.parent))
        if "test" in beside and all(len(paths) == 1 for paths in beside.values()):
            return str(train.parent)
    return ""
