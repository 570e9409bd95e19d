"""One song's jobs, whole or window by window, of which only the features are kept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import soundfile

from merflow.datasets.songs import Song
from merflow.jobs.applying.cache import Cache, read_entry, write_entry
from merflow.jobs.fingerprint import code_of, digest
from merflow.jobs.job import Job
from merflow.jobs.running.crew import Crew
from merflow.jobs.songs.song import Place, read_result, skip_reason
from merflow.jobs.songs.song_jobs import song_job
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.stages import MIX, SIGNATURE
from merflow.learn.settings import TEXT

_CUT = "merflow.jobs.applying.cutting:cut"


class Outline(NamedTuple):
    """What reading a song's main file tells."""

    seconds: float = 0.0
    problem: str = ""
    remark: str = ""


def main_stage(stages: Sequence[Stage]) -> Stage | None:
    """The stage that reads what is cut into windows: the audio, or else the MIDI file."""
    readers = {s.sources: s for stage in stages for s in stage.lineage() if not s.stored_inputs}
    return readers.get(("audio",)) or readers.get(("midi",))


def read_outline(stage: Stage, result: Path) -> Outline:
    if reason := skip_reason(result):
        return Outline(problem=reason)
    if stage.format == "notes":
        return Outline(read_result(stage, result).duration)
    with result.open("rb") as encoded, soundfile.SoundFile(encoded) as file:
        return Outline(file.frames / file.samplerate, remark=json.loads(file.comment)["remark"])


def read_features(stage: Stage, result: Path) -> dict[str, Any]:
    """A stage's result by name. Lyrics themselves are one column, as in a study's feature table."""
    value = read_result(stage, result)
    return {TEXT: value or None} if isinstance(value, str) else dict(value)


def name_of(stage: Stage) -> str:
    """Of its entry in the cache."""
    return f"{stage.name}-{stage.fingerprint}"


@dataclass(frozen=True)
class Bench:
    """One song's work, in a scratch folder. Its stems and pitch tracks go with the folder."""

    cache: Cache
    crew: Crew
    song: Song
    scratch: Path
    alone: bool
    """Whether no other song is under way."""

    @cached_property
    def whole(self) -> Place:
        return Place(self.scratch, self.song.files, self.song.keys)

    def outline(self, main: Stage) -> Outline:
        entry = self._entry(f"outline-{main.fingerprint}")
        if not entry.exists():
            self._make([[self._job(main, self.whole)]])
            write_entry(entry, read_outline(main, self.whole.result(main)))
        return Outline(*read_entry(entry))

    def results(
        self, stages: list[Stage], main: Stage | None, spans: list[tuple[float, float]]
    ) -> dict[str, Any]:
        """By file name: an array, or `names` with `rows`. A row is values, or else a reason."""
        cut = {
            stage
            for stage in stages
            if len(spans) > 1 and main and main.sources[0] in stage.sources
            if stage.format != "array"
        }
        variant = f"-{digest(spans, code_of(_CUT).fingerprint)}" if cut else ""
        entries = {s: self._entry(name_of(s) + (variant if s in cut else "")) for s in stages}
        missing = [stage for stage in stages if not entries[stage].exists()]
        by_window = [stage for stage in missing if stage in cut]
        windows = self._cut(by_window, main, spans) if main and by_window else []
        batches = [[song_job(stage, place) for stage in by_window] for place in windows]
        batches.append([self._job(stage, self.whole) for stage in missing if stage not in cut])
        self._make(list(filter(None, batches)))
        for stage in missing:
            places = windows if stage in cut else [self.whole]
            write_entry(entries[stage], _gather(stage, [place.result(stage) for place in places]))
        wanted = [stage for stage in stages if stage is not SIGNATURE]
        return {stage.file_name: read_entry(entries[stage]) for stage in wanted}

    def _entry(self, name: str) -> Path:
        return self.cache.entry(self.song, name)

    def _make(self, batches: list[list[Job]]) -> None:
        if batches:
            self.crew.make(batches, alone=self.alone)

    def _job(self, stage: Stage, place: Place) -> Job:
        """The job, with whatever a study has already done towards it linked into place."""
        studied = replace(place, folder=self.cache.studied)
        for earlier in stage.lineage():
            if studied.result(earlier).exists() and not place.result(earlier).exists():
                place.result(earlier).parent.mkdir(exist_ok=True)
                place.result(earlier).symlink_to(studied.result(earlier))
        return song_job(stage, place)

    def _cut(
        self, stages: list[Stage], main: Stage, spans: list[tuple[float, float]]
    ) -> list[Place]:
        # A MIDI file beside audio need not be aligned with it, and was read whole in training too.
        media = ("audio", "stems") if "audio" in main.sources else main.sources
        files = {medium: self.song.files[medium] for medium in media if medium in self.song.files}
        lineage = [earlier for stage in stages for earlier in stage.lineage()]
        full = any("audio" in s.inputs.values() and s.file_name != MIX.file_name for s in lineage)
        listing = self.scratch / "windows.json"
        self._make([[Job("cut", listing, _CUT, {"files": files, "spans": spans, "full": full})]])
        return [
            Place(
                self.scratch,
                self.song.files | {medium: Path(path) for medium, (path, _) in window.items()},
                self.song.keys | {medium: key for medium, (_, key) in window.items()},
            )
            for window in json.loads(listing.read_bytes())
        ]


def _gather(stage: Stage, results: list[Path]) -> Any:
    if stage.format == "array":
        return read_result(stage, results[0]).tolist()
    rows = [skip_reason(result) or read_features(stage, result) for result in results]
    names = list({name: None for row in rows if not isinstance(row, str) for name in row})
    values = [row if isinstance(row, str) else [row.get(name) for name in names] for row in rows]
    return {"names": names, "rows": values}
