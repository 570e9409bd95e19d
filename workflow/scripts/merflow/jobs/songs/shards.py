"""Shards: the songs whose keys begin alike. Their results merge into one table."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from merflow.datasets.songs import Song
from merflow.jobs.job import SONGS, Job, batch, walk, work_path
from merflow.jobs.songs.song_jobs import place_of, song_job
from merflow.jobs.songs.stage import Stage

# Some minutes of work: enough to repay an allocation's start, and few enough to spread well.
_SONGS_A_SHARD = 256
_FEWEST_BITS = 2
# Each job on a cluster plans the whole study, so ever more shards would cost the songs squared.
_MOST_BITS = 5


@dataclass
class Members:
    """Some stages, each with its songs by key."""

    stages: dict[str, tuple[Stage, dict[str, Song]]] = field(default_factory=dict)
    closed: bool = False

    def add(self, stage: Stage, song: Song) -> None:
        assert not self.closed, "the shard's job is already named after its members"
        if key := stage.key(song.keys):
            if stage.file_name not in self.stages:
                self.stages[stage.file_name] = stage, {}
            self.stages[stage.file_name][1][key] = song

    def jobs(self) -> Iterator[Job]:
        """Stage by stage, so that jobs that start together belong to different songs."""
        for stage, songs in self.stages.values():
            yield from (song_job(stage, place_of(song)) for song in songs.values())

    def keys(self) -> dict[str, list[str]]:
        self.closed = True
        return {name: sorted(songs) for name, (_, songs) in sorted(self.stages.items())}


@dataclass
class Shard:
    label: str
    screening: Members = field(default_factory=Members)
    """The stages that decide whether a song can be used, and which songs are copies."""
    extracting: Members = field(default_factory=Members)

    @cached_property
    def survey(self) -> Job:
        function, keys = "merflow.jobs.songs.merging:survey", self.screening.keys()
        output = work_path("survey", self.label, function, keys).with_suffix(".parquet")
        return Job("survey", output, function, {"folder": SONGS, "keys": keys}, self.screening.jobs)

    @cached_property
    def table(self) -> Job:
        function, keys = "merflow.jobs.songs.merging:merge_shard", self.extracting.keys()
        output = work_path("shard", self.label, function, keys).with_suffix(".parquet")
        return Job("shard", output, function, {"folder": SONGS, "keys": keys}, self.extracting.jobs)

    def gpu_jobs(self) -> list[Job]:
        """What is still to be done on a GPU, with the jobs of one model together."""
        pending = walk([self.table], pending=True)
        return sorted((job for job in pending if job.gpu), key=lambda job: job.rule, reverse=True)

    @cached_property
    def gpu_batch(self) -> Job:
        return batch("gpu_batch", self.table.output.stem, self.gpu_jobs)


class Shards:
    """All datasets share these, so a song that two of them have is one shard's work."""

    def __init__(self, songs: Iterable[Song]) -> None:
        count = len({song.key for song in songs})
        bits = math.ceil(math.log2(max(count, 1) / _SONGS_A_SHARD))
        self._bits = min(max(bits, _FEWEST_BITS), _MOST_BITS)
        self._shards: dict[int, Shard] = {}

    def of(self, song: Song) -> Shard:
        prefix = int(song.key[:8], 16) >> (32 - self._bits)
        if prefix not in self._shards:
            self._shards[prefix] = Shard(f"{prefix:0{self._bits}b}")
        return self._shards[prefix]

    def holding(self, songs: Iterable[Song]) -> list[Shard]:
        return sorted({s.label: s for s in map(self.of, songs)}.values(), key=lambda s: s.label)

    def stages(self) -> list[Stage]:
        return list({stage.file_name: stage for stage, _ in self._members()}.values())

    def songs(self) -> Iterator[Song]:
        """Every song that has a job, more than once."""
        return (song for _, songs in self._members() for song in songs.values())

    def _members(self) -> Iterator[tuple[Stage, dict[str, Song]]]:
        for shard in self:
            yield from (*shard.screening.stages.values(), *shard.extracting.stages.values())

    def __iter__(self) -> Iterator[Shard]:
        return iter(self._shards.values())
