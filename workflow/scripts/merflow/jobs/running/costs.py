"""What jobs will cost: what their stages took in this results folder, or else typical figures."""

import statistics
from collections import defaultdict, deque
from functools import partial
from pathlib import Path

from merflow.jobs.job import SONGS, Job
from merflow.jobs.running import timings

# The median of the latest jobs, since a worker's first job also imports and compiles.
_LATEST = 101
_FEWEST = 3


class Costs:
    def __init__(self) -> None:
        self._positions: dict[Path, int] = {}
        self._times: dict[str, deque[float]] = defaultdict(partial(deque, maxlen=_LATEST))
        self._seconds: dict[str, float] = {}
        self.peak_mb: dict[str, float] = {}
        """The most memory that a job of each rule has held."""
        self.update()

    def update(self) -> list[Path]:
        """Take in the jobs that have ended since the last look, and return their outputs."""
        ended = []
        for output, _, wall_seconds, peak_mb in timings.recorded(self._positions):
            ended.append(output)
            rule = output.parent.name
            # Songs are alike from study to study. Searches are not: their jobs' own figures count.
            if output.parts[:-2] == SONGS.parts:
                rule = output.name.rpartition("-")[0]
                self._times[rule].append(wall_seconds)
            self.peak_mb[rule] = max(self.peak_mb.get(rule, 0), peak_mb)
        self._seconds = {
            rule: statistics.median(times)
            for rule, times in self._times.items()
            if len(times) >= _FEWEST
        }
        return ended

    def seconds(self, job: Job) -> float:
        return self._seconds.get(job.rule, job.seconds)

    def measured(self, job: Job) -> bool:
        return job.rule in self._seconds
