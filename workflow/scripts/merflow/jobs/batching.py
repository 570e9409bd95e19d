"""What Snakemake sees of a plan when it schedules whole shards, and not each song×stage."""

from collections.abc import Iterator

from merflow.jobs.job import Job
from merflow.jobs.plan import Plan


class Batching:
    """Small jobs are run by the job that needs them, except that GPU work gets a job of its own."""

    def __init__(self, plan: Plan, *, gpus: bool) -> None:
        self._before: dict[Job, list[Job]] = {}
        for shard in plan.shards:
            surveys = [shard.survey] if shard.screening.stages else []
            self._before[shard.gpu_batch] = surveys
            self._before[shard.table] = [*surveys, *([shard.gpu_batch] if gpus else [])]
        for study, publication in zip(plan.studies, plan.publications, strict=False):
            for job in (*study.summary, publication.job):
                self._before[job] = study.search_batches

    def needs(self, job: Job) -> list[Job]:
        """The scheduled jobs that must finish before this one starts."""
        before = [earlier for earlier in self._before.get(job, ()) if _has_work(earlier)]
        return list({need.output: need for need in (*before, *_large_needs(job))}.values())


def _has_work(job: Job) -> bool:
    return bool(job.missing()) if job.rule.endswith("_batch") else not job.done


def _large_needs(job: Job) -> Iterator[Job]:
    seen = set()
    waiting = [job]
    while waiting:
        for need in waiting.pop().needs():
            if need.output not in seen:
                seen.add(need.output)
                if need.done:
                    continue
                if need.small:
                    waiting.append(need)
                else:
                    yield need
