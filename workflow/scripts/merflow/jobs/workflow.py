"""All that the rules call: a plan, as Snakemake wants to hear of it."""

import atexit
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from merflow.config import load_config
from merflow.errors import InputError
from merflow.jobs import timings
from merflow.jobs.batching import Batching
from merflow.jobs.job import RESULTS, SONGS, WORK, Job, walk
from merflow.jobs.lock import lock_results
from merflow.jobs.plan import Plan
from merflow.jobs.pool import JobError, visible_gpus
from merflow.jobs.products import Publication
from merflow.jobs.progress import Progress
from merflow.jobs.runner import Runner
from merflow.jobs.stage import Stage

LOGS = RESULTS / "logs"
PROGRESS = "MERFLOW_PROGRESS"
# Snakemake holds about 10 kB for each job, and takes longer over each as their number grows.
_MOST_SONGS_ONE_BY_ONE = 5_000
_BATCH_THREADS = 8


class Target:
    """Where one rule's jobs write, and what they read."""

    def __init__(self, run: "Run", name: str, output: Path, log: str) -> None:
        self._run = run
        self.name = re.sub(r"\W", "_", name)
        while self.name in run.rule_names:
            self.name += "_"
        run.rule_names.add(self.name)
        self.output, self.log = str(output), f"{LOGS / self.name}{log}.log"

    def inputs(self, wildcards: Mapping[str, str]) -> list[str]:
        with _plainly():
            job = self._run.plan.job(Path(self.output.format(**wildcards)))
        return [str(need.output) for need in self._run.needs(job)]


class Run:
    """One invocation of Snakemake."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        origin = ", ".join(map(str, workflow.overwrite_configfiles)) or "the config"
        with _plainly():
            self.plan = Plan(load_config(config, origin))
        self.runner = Runner(self.plan.config.limits, timings.FOLDER)
        atexit.register(self.runner.close)
        self.rule_names = {"all"}
        self._progress: Progress | None = None

    def stages(self) -> Iterator[tuple[Stage, Target]]:
        for stage in self.plan.stages.values():
            yield stage, Target(self, stage.name, SONGS / "{key}" / stage.file_name, "/{key}")

    def work(self, rule: str) -> Target:
        return Target(self, rule, WORK / rule / "{name}", "/{name}")

    def publications(self) -> Iterator[tuple[Publication, Target]]:
        for publication in self.plan.publications:
            yield publication, Target(self, publication.name, publication.job.output, "")

    def make(self, output: Sequence[str], log: Sequence[str], threads: int) -> None:
        """Run a job in a warm process, after any small jobs that Snakemake was not told of."""
        try:
            job = self.plan.job(Path(output[0]))
            self.runner.make_all(job.missing(), threads)
            self.runner.run(job)
        except (InputError, JobError) as error:
            Path(log[0]).write_text(f"{error}\n", errors="backslashreplace")
            raise WorkflowError(str(error)) from None

    def priority(self, stage: Stage) -> int:
        """Screening comes first, so that a dataset with too many bad files stops early."""
        screens = any(
            stage.file_name == s.file_name for x in self.plan.studies for s in x.screening
        )
        return 2 if screens else int(stage.weights is not None)

    def batch_threads(self, _wildcards: object) -> int:
        """Snakemake lowers this to `--cores`."""
        return _BATCH_THREADS if self._batching else 1

    def published(self) -> list[str]:
        return [str(file) for p in self.plan.publications for file in (p.job.output, *p.files)]

    def gpus(self, wanted: bool) -> Callable[[object], int]:
        """A job that would run on the CPU takes no `gpu`, so that it is not held to that cap."""
        return lambda _: int(wanted and self._has_gpus)

    def needs(self, job: Job) -> list[Job]:
        """A result that exists is done, so Snakemake is told only of those that are missing."""
        if self._batching:
            return self._batching.needs(job)
        settings = self._workflow.dag_settings
        return list(job.needs()) if settings.forceall or settings.forcerun else job.missing()

    @cached_property
    def _on_cluster(self) -> bool:
        return bool(self._workflow.non_local_exec or self._workflow.remote_exec)

    @cached_property
    def _has_gpus(self) -> bool:
        if self._on_cluster:
            return bool(self._workflow.global_resources.get("gpu", 1) != 0)
        return bool(visible_gpus())

    @cached_property
    def _batching(self) -> Batching | None:
        batches = self.plan.config.limits.batches
        if batches is None:
            songs = {song.key for study in self.plan.studies for song in study.table.songs}
            batches = self._on_cluster or len(songs) > _MOST_SONGS_ONE_BY_ONE
        return Batching(self.plan, gpus=self._has_gpus) if batches else None

    def start(self) -> None:
        """Before the first job: take the lock, and say once what concerns many jobs."""
        scheduled = [job for job in self._workflow.dag.needrun_jobs() if job.output]
        with _plainly():
            self._lock = lock_results()
            jobs = [self.plan.job(Path(job.output[0])) for job in scheduled]
            pending = list(walk(jobs, pending=True))
            if problems := self.plan.problems(pending):
                raise InputError("\n".join(problems))
        for study in self.plan.studies:
            for song, reason in study.table.skipped:
                logger.warning(f"{study.name}: skipped {song}: {reason}")
        if not self._has_gpus and (rules := sorted({job.rule for job in pending if job.gpu})):
            logger.warning(f"There is no GPU, so these run on the CPU: {', '.join(rules)}.")
        if os.environ.get(PROGRESS) and not self._workflow.output_settings.verbose:
            logger.addFilter(lambda record: record.levelno > logging.INFO)
            self._progress = Progress(pending)

    def finish(self, *, succeeded: bool) -> None:
        self.runner.close()
        if self._progress:
            self._progress.close()
        pages = (file for p in self.plan.publications for file in p.files if file.suffix == ".html")
        for page in pages if succeeded else ():
            print(f"Open {page.absolute()}", file=sys.stderr)


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake prints a `WorkflowError` without a traceback."""
    try:
        yield
    except InputError as error:
        raise WorkflowError(str(error)) from None
