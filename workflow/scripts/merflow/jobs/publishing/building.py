"""The job that builds a dataset from tags, and writes its tables and pages."""

import json
import os
import tempfile
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import yaml

from merflow import __version__
from merflow.jobs.publishing.products import remove_stamps
from merflow.labels.catalogue import Catalogue, read_catalogue
from merflow.labels.lexicons import lexicon_files, read_affect, read_ratings
from merflow.labels.plutchik import build_emotions
from merflow.labels.quadrants import build_quadrants
from merflow.labels.settings import Build
from merflow.labels.sheets import FORMAT, Entry, add_sheet, read_sheet, sheet_files, song_key
from merflow.labels.validation import Sheets, deal, validate
from merflow.report.build_page import AboutBuild, write_build_report, write_listening_page
from merflow.report.sheets import write_tsv

_WRITTEN = ".written"
_PAGES = "listen"


def publish_build(target: Path, build: Build, sheets_folder: Path, listing: Path) -> None:
    """Write a build's results beside `target`, its stamp, and name its sheets in `listing`."""
    folder = target.parent
    files = lexicon_files(build)
    if build.warriner:
        ratings = read_ratings(files[0])
        catalogue = read_catalogue(build)
        tables = build_quadrants(catalogue, ratings, build)
    else:
        senses = read_affect(files)
        catalogue = read_catalogue(build)
        tables = build_emotions(catalogue, senses, build)
    sheets: Sheets = {}
    if build.listeners.by_medium:
        sheets = _with_new_sheets(catalogue, tables[build.listeners.songs], sheets_folder, build)
        tables |= validate(catalogue, tables["complete"], sheets, build)

    remove_stamps(folder)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".", suffix=".part") as scratch:
        draft = Path(scratch)
        if build.listeners.by_medium:
            tables["sheets"] = _write_pages(draft, catalogue, sheets, sheets_folder)
        for name, frame in tables.items():
            write_tsv(draft / f"{name}.tsv", frame)
        (draft / listing.name).write_text(json.dumps(list(sheets)))
        _move_in(draft, folder)
    write_build_report(folder, tables, _about(folder.name, build, sheets_folder))
    target.touch()


def _with_new_sheets(
    catalogue: Catalogue, songs: pd.DataFrame, folder: Path, build: Build
) -> Sheets:
    sheets = {str(file.relative_to(folder)): read_sheet(file) for file in sheet_files(folder)}
    for entries in list(deal(catalogue, songs, sheets, build)):
        sheets[add_sheet(folder, entries).name] = entries
    return dict(sorted(sheets.items()))


def _write_pages(
    draft: Path, catalogue: Catalogue, sheets: Sheets, sheets_folder: Path
) -> pd.DataFrame:
    """A page for each sheet, with what any copy of the sheet has answered; and their list."""
    places = {song_key(song): place for place, song in enumerate(catalogue.ids)}
    answered = {(e.key, e.medium, e.listener): e for s in sheets.values() for e in s if e.answer}
    rows = []
    for name, own in sheets.items():
        entries = [answered.get((e.key, e.medium, e.listener), e) for e in own]
        page = Path(_PAGES, name.replace(os.sep, "-") + ".html")
        songs = [_shown(entry, places.get(entry.key), catalogue, draft.parent) for entry in entries]
        write_listening_page(draft / page, draft.parent.name, Path(name).stem, sheets_folder, songs)
        listeners = "; ".join(dict.fromkeys(entry.listener for entry in entries))
        rows.append((name, listeners, len(entries), sum(bool(e.answer) for e in entries), page))
    return pd.DataFrame(rows, columns=["sheet", "listener", "songs", "answered", "page"])


def _shown(entry: Entry, song: int | None, catalogue: Catalogue, folder: Path) -> dict[str, object]:
    link, lyrics = "", ""
    if song is not None:
        entry = entry._replace(song=catalogue.ids[song])
        if entry.medium == "lyrics":
            lyrics = catalogue.lyrics_of(song)
        elif audio := catalogue.audio[song]:
            link = quote(os.fsencode(os.path.relpath(audio, folder / _PAGES)))
    return {"row": entry._asdict() | {"format": FORMAT}, "link": link, "lyrics": lyrics}


def _move_in(draft: Path, folder: Path) -> None:
    """The last build's files would pass for this one's, so they go. A user's own files stay."""
    written = folder / _WRITTEN
    for name in json.loads(written.read_bytes()) if written.exists() else ():
        (folder / name).unlink(missing_ok=True)
    names = [str(file.relative_to(draft)) for file in draft.rglob("*") if file.is_file()]
    (draft / _WRITTEN).write_text(json.dumps(names))
    for name in (_WRITTEN, *names):
        (folder / name).parent.mkdir(exist_ok=True)
        (draft / name).replace(folder / name)


def _about(name: str, build: Build, sheets_folder: Path) -> AboutBuild:
    used = {"builds": {name: build.model_dump(mode="json", exclude_defaults=True)}}
    return AboutBuild(
        name=name,
        label_tables=build.label_tables,
        media=build.model_dump(mode="json", include={"audio", "lyrics"}, exclude_none=True),
        centre=build.centre,
        centre_shape=build.centre_shape,
        min_songs=build.min_songs,
        min_support=build.min_support,
        min_confidence=build.min_confidence,
        sheets_folder=str(sheets_folder),
        version=__version__,
        config=yaml.safe_dump(used, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )
