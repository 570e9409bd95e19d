"""The jobs that label a library of the config: a shard at a time, and then as a whole."""

import json
import sys
from pathlib import Path

from merflow.apply.answers import Analysis, note
from merflow.apply.cataloguing import track_of
from merflow.apply.library import Track
from merflow.apply.provenance import label_source
from merflow.apply.records import Sheet, rounded
from merflow.config import Config
from merflow.errors import InputError
from merflow.jobs.applying.cache import Cache
from merflow.jobs.applying.model import Model
from merflow.jobs.applying.pages import write_map
from merflow.jobs.applying.shelving import shelve
from merflow.jobs.job import RESULTS
from merflow.jobs.publishing.products import remove_stamps
from merflow.jobs.running.crew import Crew
from merflow.jobs.running.pool import JobError
from merflow.report.cells import line


def label(
    target: Path, model: Path, files: list[Path], config: Config, allow_changed: bool
) -> None:
    """Write a shard's rows, tracks and skipped files as JSON."""
    applied = Model(model, config, Cache.at(RESULTS), _say, allow_changed)
    found, sheet = applied.find(files), Sheet(applied.saved)
    # The plan cannot know which kinds of files a model will read, so it lists them all.
    found.skipped = []
    rows, tracks, skipped = [], [], []
    with Crew(config.limits) as crew:
        for result in applied.answers(found, crew):
            if isinstance(result, Analysis) and result.failed:
                raise JobError(note(result))
            if message := note(result):
                _say(message)
            if isinstance(result, Analysis):
                skipped.append((result.song.id, result.problem))
                continue
            rows += sheet.rows(result)
            if result.analysis.song.files.keys() - {"features"}:
                tracks.append(track_of(result, applied.saved, applied.hashes))
    applied.hashes.save()
    target.write_text(json.dumps({"rows": rows, "tracks": tracks, "skipped": skipped}))


def publish(target: Path, model: Path, shards: list[Path], config: Config) -> None:
    """Write a library's files beside `target`, its stamp."""
    folder = target.parent
    applied = Model(model, config, Cache.at(RESULTS), _say)
    parts = [json.loads(shard.read_bytes()) for shard in shards]
    rows, tracks, skipped = (
        sorted({row[0]: row for part in parts for row in part[name]}.values())
        for name in ("rows", "tracks", "skipped")
    )
    if not rows:
        reasons = " ".join(f"{path}: {reason}." for path, reason in skipped[:5])
        raise InputError(f"Library '{folder.name}' has no song that {model} can judge. {reasons}")
    remove_stamps(folder)
    tables = {
        "predictions": [
            [*Sheet(applied.saved).header, "label_source"],
            *([*row, label_source(applied.description)] for row in rows),
        ],
        "skipped": [["path", "reason"], *skipped],
    }
    for name, table in tables.items():
        text = "".join(line(map(rounded, row)) for row in table)
        (folder / f"{name}.tsv").write_bytes(text.encode(errors="surrogateescape"))
    (folder / "library.json").unlink(missing_ok=True)
    library = shelve(folder / "library.json", applied, [Track(*track) for track in tracks])
    write_map(folder / "map.html", library, folder.name)
    target.touch()


def _say(message: str) -> None:
    print(message, file=sys.stderr)
