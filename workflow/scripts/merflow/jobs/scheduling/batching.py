"""What Snakemake sees of a plan when it schedules whole shards, and not each song×stage."""

import os
from collections.abc import Iterator
from pathlib import Path

from merflow.datasets.songs import Song
from merflow.jobs.job import SONGS, Job
from merflow.jobs.planning.plan import Plan
from merflow.jobs.songs.shards import Members, Shard
from merflow.jobs.songs.song_jobs import place_of, song_job
from merflow.jobs.songs.stage import Stage

Backlog = dict[Job, int]
"""Jobs to be run, each with the number of jobs like it that it stands for."""


class Batching:
    """Small jobs are run by the job that needs them, except that GPU work gets a job of its own."""

    def __init__(self, plan: Plan, *, gpus: bool) -> None:
        self._gpus = gpus
        self._shards = {
            job.output: shard
            for shard in plan.shards
            for job in (shard.survey, shard.gpu_batch, shard.table)
        }
        self._batches = {
            member.output: batch
            for study in plan.studies
            for batch in study.search_batches
            for member in batch.needs()
        }
        self._publications = {job.output for job in plan.targets}
        self._shares: dict[str, dict[Path, Backlog]] = {}

    def needs(self, job: Job) -> list[Job]:
        """The scheduled jobs that must finish before this one starts."""
        if not (shard := self._shards.get(job.output)):
            return list({need.output: need for need, own in self._below(job) if not own}.values())
        order = [shard.survey, shard.gpu_batch, shard.table]
        before = order[: [step.output for step in order].index(job.output)]
        needs = [step for step in before if self.backlog(step)]
        needs += [need for own in self.backlog(job) for need in own.missing() if not need.small]
        return list({need.output: need for need in needs}.values())

    def backlog(self, job: Job) -> Backlog:
        """The small jobs that a scheduled job will run before its own function."""
        if not (shard := self._shards.get(job.output)):
            return {need: 1 for need, own in self._below(job) if own}
        if shard.label not in self._shares:
            self._shares[shard.label] = self._share_out(shard)
        return self._shares[shard.label][job.output]

    def _share_out(self, shard: Shard) -> dict[Path, Backlog]:
        seen: set[str] = set()
        screening = {} if shard.survey.done else _backlog(shard.screening, seen)
        extracting = {} if shard.table.done else _backlog(shard.extracting, seen)
        on_gpu = {job: count for job, count in extracting.items() if job.gpu and self._gpus}
        return {
            shard.survey.output: screening,
            shard.gpu_batch.output: on_gpu,
            shard.table.output: {job: n for job, n in extracting.items() if job not in on_gpu},
        }

    def _below(self, job: Job) -> Iterator[tuple[Job, bool]]:
        """What a job is missing, each with whether it runs that itself or waits for it."""
        # Publications stay on a cluster's login node, which is no place for their needs.
        runs_small = job.output not in self._publications
        seen = set()
        waiting = [job]
        while waiting:
            for need in waiting.pop().missing():
                if need.output in seen:
                    continue
                seen.add(need.output)
                batch = self._batches.get(need.output)
                if need.gpu and self._gpus and "place" not in need.arguments:
                    yield need, False  # A search that trains a network fills an allocation.
                elif batch and batch.output != job.output:
                    yield batch, False
                elif need.small and runs_small:
                    yield need, True
                    waiting.append(need)
                else:
                    yield need, False


def _backlog(members: Members, seen: set[str]) -> Backlog:
    """Counted by stage, as a job for each of half a million results would take a minute to make."""
    examples: dict[str, Job] = {}
    counts: Backlog = {}

    def visit(stage: Stage, song: Song) -> None:
        path = f"{SONGS}/{stage.key(song.keys)}/{stage.file_name}"
        if path in seen:
            return
        seen.add(path)
        if not os.path.exists(path):  # noqa: PTH110 (three times as fast)
            if not (example := examples.get(stage.file_name)):
                example = examples[stage.file_name] = song_job(stage, place_of(song))
            counts[example] = counts.get(example, 0) + 1
            for earlier in stage.stored_inputs:
                visit(earlier, song)

    for stage, songs in members.stages.values():
        for song in songs.values():
            visit(stage, song)
    return counts
