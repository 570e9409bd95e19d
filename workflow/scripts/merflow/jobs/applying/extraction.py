"""From new songs to the features that a model uses, several songs at a time."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from pandas import DataFrame

from merflow.apply.answers import Analysis
from merflow.apply.excerpts import Windows
from merflow.datasets.songs import Song
from merflow.jobs.applying.bench import Bench, Outline, main_stage
from merflow.jobs.applying.cache import Cache
from merflow.jobs.running.crew import Crew
from merflow.jobs.running.pool import JobError
from merflow.jobs.songs.feature_sets import Part
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.stages import MIX

REPEATS = Stage("repeats", "merflow.apply.repetition:most_repeated", {"signal": MIX}, "array")
# Songs under way for each core, so that a long one at the head of the line idles none.
_AHEAD = 8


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
                return self._analyse(
                    song, begun.remark, Bench(self.cache, self.crew, song, Path(scratch), alone)
                )
        except JobError as error:
            return Analysis(song, str(error), failed=True)

    def _analyse(self, song: Song, remark: str, bench: Bench) -> Analysis:
        stages = {p.name: stage for p in self.parts if (stage := p.stage_for(song.keys))}
        main = main_stage(list(stages.values()))
        outline = bench.outline(main) if main else Outline()
        if outline.problem:
            return Analysis(song, outline.problem)
        spans = self.windows.spans(outline.seconds) if self.windows else [(0.0, outline.seconds)]
        extras = self.extras if "audio" in song.keys and main and main.format == "mix" else ()
        stored = bench.results([*stages.values(), *extras], main, spans)

        rows, problems = self._rows(stages, stored, len(spans), main)
        heard = [bool(row) for row in rows]
        if self._names and not any(heard):
            return Analysis(song, next(iter(problems), "it has nothing that the model reads"))
        kept = [index for index in range(len(rows)) if heard[index] or not self._names]
        remarks = [remark, outline.remark, *(f"a part was left out: {p}" for p in problems)]
        return Analysis(
            song,
            features=self._frame([rows[index] for index in kept]),
            spans=np.array(spans)[kept],
            remark="; ".join(filter(None, remarks)),
            repeats=np.reshape(stored[REPEATS.file_name] if REPEATS in extras else [], (-1, 2)),
        )

    def _rows(
        self, stages: dict[str, Stage], stored: dict[str, Any], count: int, main: Stage | None
    ) -> tuple[list[dict[str, Any]], list[str]]:
        """Each window's known features, and why any results are missing.

        A silent window says nothing of the song, so it gets none, not even those of the lyrics.
        """
        rows: list[dict[str, Any]] = [{} for _ in range(count)]
        problems, silent = [], set()
        for part in self.parts:
            if not (stage := stages.get(part.name)):
                continue
            entry = stored[stage.file_name]
            places = {part.prefix + name: place for place, name in enumerate(entry["names"])}
            wanted = [(name, places[name]) for name in self.columns[part.name] if name in places]
            # What is not cut into windows has one row for all of them.
            for index, values in zip(range(count), cycle(entry["rows"])):
                if not isinstance(values, str):
                    rows[index].update(
                        (n, values[at]) for n, at in wanted if values[at] is not None
                    )
                    continue
                problems.append(values)
                if main and main.sources[0] in stage.sources:
                    silent.add(index)
        kept = [{} if index in silent else row for index, row in enumerate(rows)]
        return kept, list(dict.fromkeys(problems))

    @cached_property
    def _names(self) -> list[str]:
        return [name for part in self.parts for name in self.columns[part.name]]

    def _frame(self, rows: list[dict[str, Any]]) -> DataFrame:
        cells = [[row.get(name) for name in self._names] for row in rows]
        if any(isinstance(cell, str) for row in cells for cell in row):
            return DataFrame(rows, columns=self._names)
        return DataFrame(np.array(cells, np.float64), columns=self._names)
