"""The jobs that build datasets from tags. Listeners' sheets are inputs, and never outputs."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from merflow.datasets.files import find_files
from merflow.datasets.keys import Hashes
from merflow.errors import InputError
from merflow.jobs.fingerprint import digest
from merflow.jobs.job import RESULTS, Job
from merflow.jobs.publishing.products import STAMP, Publication, look
from merflow.labels.lexicons import lexicon_files
from merflow.labels.settings import Build
from merflow.labels.sheets import read_sheet, sheet_files
from merflow.labels.tag_tables import open_tables

if TYPE_CHECKING:
    from merflow.jobs.planning.plan import Plan

SHEETS = Path("sheets")
_LISTING = ".sheets"


def publications(plan: "Plan") -> list[Publication]:
    found = []
    for name, build in plan.config.builds.items():
        try:
            found.append(_publication(name, build, plan.hashes))
        except InputError as error:
            raise InputError(f"Build '{name}': {error}") from None
    return found


def _publication(name: str, build: Build, hashes: Hashes) -> Publication:
    folder, sheets = RESULTS / name, build.listeners.folder or SHEETS / name
    open_tables(build)
    identity: list[object] = [
        build.model_dump(mode="json"),
        [hashes.key(path, "features") for path in (*build.tables, *lexicon_files(build))],
    ]
    if build.audio:
        identity.append(find_files(build.audio, "audio"))
    if build.lyrics:
        lyrics = find_files(build.lyrics, "lyrics")
        identity.append({song: hashes.key(path, "lyrics") for song, path in lyrics.items()})
    if build.listeners.by_medium:
        identity.append(_state_of_sheets(sheets, folder / _LISTING, hashes))
    function = "merflow.jobs.publishing.building:publish_build"
    stamp = folder / (STAMP + digest(look(function), identity))
    arguments = {"build": build, "sheets_folder": sheets, "listing": folder / _LISTING}
    job = Job("build", stamp, function, arguments, seconds=10)
    files = ["report.html", "funnel.tsv", *(f"{table}.tsv" for table in build.label_tables)]
    return Publication(f"build_{name}", job, [folder / file for file in files])


def _state_of_sheets(folder: Path, listing: Path, hashes: Hashes) -> list[object]:
    """The answers, so that dealing blank sheets does not itself call for another run.

    If a sheet that the last run listed is gone, its songs must be dealt again, each time.
    """
    if folder.resolve().is_relative_to(RESULTS.resolve()):
        raise InputError(
            f"{folder}: sheets cannot be made again, so keep them out of {RESULTS}/, which can. "
            "Change `listeners.folder`."
        )
    answers = {
        str(file): answered
        for file in sheet_files(folder)
        if (answered := hashes.remember(file, "answers", partial(_answered, file)))
    }
    listed = json.loads(listing.read_bytes()) if listing.exists() else []
    is_whole = all((folder / name).exists() for name in listed)
    return [answers, None if is_whole else listing.stat().st_mtime_ns]


def _answered(sheet: Path) -> str:
    entries = [entry for entry in read_sheet(sheet) if entry.answer or entry.note]
    return digest(sorted(entries)) if entries else ""
