"""What it takes to get some parts' columns for a dataset's songs."""

from collections.abc import Iterable
from functools import cached_property

from merflow.config import Dataset
from merflow.datasets.songs import Song
from merflow.jobs.job import Job, work_path
from merflow.jobs.songs.feature_sets import Part
from merflow.jobs.songs.shards import Shards


class Extraction:
    """Enters the songs' stages in their shards.

    `ready_tables` has, for successive runs of the songs, their dataset and their ids in it.
    """

    def __init__(
        self,
        name: str,
        songs: list[Song],
        parts: Iterable[Part],
        shards: Shards,
        ready_tables: list[tuple[Dataset, list[str]]],
    ) -> None:
        self._name, self._songs, self._shards, self._ready = name, songs, shards, ready_tables
        self.parts = {part.name: part for part in parts}
        last = (stage for part in self.parts.values() for stage in part.stages)
        self.stages = list({s.file_name: s for stage in last for s in stage.lineage()}.values())
        for song in songs:
            shard = shards.of(song)
            for part in self.parts.values():
                if stage := part.stage_for(song.keys):
                    shard.extracting.add(stage, song)

    @cached_property
    def job(self) -> Job:
        """Writes the feature table."""
        parts = {
            name: (part.prefix, [_result(part, song) for song in self._songs])
            for name, part in self.parts.items()
            if part.stage
        }
        tables = [shard.table for shard in self._shards.holding(self._songs)] if parts else []
        ready = self._ready if "table" in self.parts else []
        arguments = {
            "songs": [song.id for song in self._songs],
            "shards": [table.output for table in tables],
            "parts": parts,
            "tables": ready,
        }
        function = "merflow.jobs.songs.merging:merge_features"
        identity = [(song.id, song.keys) for song in self._songs], list(parts.items()), bool(ready)
        path = work_path("features", self._name, function, identity)
        return Job(
            "features", path.with_name(f"{path.name}.parquet"), function, arguments, tables.copy
        )


def _result(part: Part, song: Song) -> tuple[str, str]:
    """The stage's file name and the key under which a shard holds a song's columns, or blanks."""
    stage = part.stage_for(song.keys)
    return (stage.file_name, stage.key(song.keys) or "") if stage else ("", "")
