"""The workflow's song jobs on new songs: window by window, and keeping only the features."""

import json
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile
from pandas import DataFrame

from merflow.apply.answers import Analysis
from merflow.apply.excerpts import Windows
from merflow.datasets.songs import Song
from merflow.jobs.applying.cache import Cache, read_entry, write_entry
from merflow.jobs.applying.crew import Crew
from merflow.jobs.feature_sets import Part
from merflow.jobs.fingerprint import code_of, digest
from merflow.jobs.job import Job
from merflow.jobs.pool import JobError
from merflow.jobs.song import Place, read_result, skip_reason
from merflow.jobs.song_jobs import song_job
from merflow.jobs.stage import Stage
from merflow.jobs.stages import MIX, SIGNATURE
from merflow.learn.settings import TEXT

REPEATS = Stage("repeats", "merflow.apply.repetition:most_repeated", {"signal": MIX}, "array")
_CUT = "merflow.jobs.applying.cutting:cut"
# Songs under way for each core, so that a long one at the head of the line idles none.
_AHEAD = 8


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


@dataclass(frozen=True)
class Extraction:
    parts: Sequence[Part]
    columns: Mapping[str, Sequence[str]]
    """By the name of a part, the columns wanted of it."""
    windows: Windows | None
    cache: Cache
    crew: Crew
    extras: tuple[Stage, ...] = ()
    """Stages of the whole audio, whose arrays are cached too."""

    def all(self, songs: Sequence[Song], ready: Callable[[Song], Analysis]) -> Iterator[Analysis]:
        """In order, each as soon as it is done. `ready` gives a song its keys, or its problem."""
        if not self.crew.cores or len(songs) == 1:
            yield from (self._guarded(ready(song), alone=True) for song in songs)
            return
        executor = ThreadPoolExecutor(2 * self.crew.cores)
        waiting: deque[Future[Analysis]] = deque()
        try:
            for song in songs:
                waiting.append(executor.submit(self._guarded, ready(song), alone=False))
                if len(waiting) > _AHEAD * self.crew.cores:
                    yield waiting.popleft().result()
            yield from (future.result() for future in waiting)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)

    def _guarded(self, begun: Analysis, *, alone: bool) -> Analysis:
        if begun.problem:
            return begun
        song = begun.song
        try:
            with tempfile.TemporaryDirectory(prefix="merflow-") as scratch:
                return self._analyse(song, begun.remark, _Bench(self, song, Path(scratch), alone))
        except JobError as error:
            return Analysis(song, str(error), failed=True)

    def _analyse(self, song: Song, remark: str, bench: "_Bench") -> Analysis:
        stages = {p.name: stage for p in self.parts if (stage := p.stage_for(song.keys))}
        main = main_stage(list(stages.values()))
        outline = bench.outline(main) if main else Outline()
        if outline.problem:
            return Analysis(song, outline.problem)
        spans = self.windows.spans(outline.seconds) if self.windows else [(0, outline.seconds)]
        extras = self.extras if "audio" in song.keys and main and main.format == "mix" else ()
        stored = bench.results([*stages.values(), *extras], main, spans)

        rows: list[dict[str, Any]] = [{} for _ in spans]
        # A silent window says nothing of the song. Lyrics that cannot be used are left out.
        heard, problems = np.ones(len(spans), bool), []
        for part in (part for part in self.parts if part.name in stages):
            stage = stages[part.name]
            entry = stored[stage.file_name]
            places = {part.prefix + name: place for place, name in enumerate(entry["names"])}
            wanted = [(name, places[name]) for name in self.columns[part.name] if name in places]
            for index, row in enumerate(rows):
                values = entry["rows"][index % len(entry["rows"])]
                if not isinstance(values, str):
                    row.update((name, values[place]) for name, place in wanted)
                    continue
                problems.append(values)
                heard[index] &= not (main and main.sources[0] in stage.sources)
        heard &= [
            any(value is not None for value in row.values()) or not self._names for row in rows
        ]
        if not heard.any():
            return Analysis(
                song, problems[0] if problems else "it has nothing that the model reads"
            )
        remarks = [
            remark,
            outline.remark,
            *(f"a part was left out: {p}" for p in dict.fromkeys(problems)),
        ]
        return Analysis(
            song,
            features=self._frame([row for row, kept in zip(rows, heard, strict=True) if kept]),
            spans=np.array(spans, float)[heard],
            remark="; ".join(filter(None, remarks)),
            repeats=np.reshape(
                stored.get(REPEATS.file_name, []) if REPEATS in extras else [], (-1, 2)
            ),
        )

    @cached_property
    def _names(self) -> list[str]:
        return [name for part in self.parts for name in self.columns[part.name]]

    def _frame(self, rows: list[dict[str, Any]]) -> DataFrame:
        cells = [[row.get(name) for name in self._names] for row in rows]
        if any(isinstance(cell, str) for row in cells for cell in row):
            return DataFrame(rows, columns=self._names).fillna(np.nan).infer_objects()
        return DataFrame(np.array(cells, np.float64), columns=self._names)


@dataclass(frozen=True)
class _Bench:
    """One song's work, in a scratch folder. Its stems and pitch tracks go with the folder."""

    extraction: Extraction
    song: Song
    scratch: Path
    alone: bool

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
            if stage not in self.extraction.extras
        }
        variant = f"-{digest(spans, code_of(_CUT).fingerprint)}" if cut else ""
        entries = {s: self._entry(s.file_name + (variant if s in cut else "")) for s in stages}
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
        return self.extraction.cache.entry(self.song, name)

    def _make(self, batches: list[list[Job]]) -> None:
        if batches:
            self.extraction.crew.make(batches, alone=self.alone)

    def _job(self, stage: Stage, place: Place) -> Job:
        """The job, with whatever a study has already done towards it linked into place."""
        studied = replace(place, folder=self.extraction.cache.studied)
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
