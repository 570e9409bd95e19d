"""All that the rules call: a plan, as Snakemake wants to hear of it."""

import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from merflow.collector import collect_seldom
from merflow.config import OWN_CONFIG, load_config, merge, read_configs
from merflow.errors import InputError
from merflow.jobs.fingerprint import remembering_sources
from merflow.jobs.job import RESULTS, SONGS, WORK, Job, walk
from merflow.jobs.planning.plan import Plan
from merflow.jobs.publishing.products import Publication
from merflow.jobs.running import timings
from merflow.jobs.running.costs import Costs
from merflow.jobs.running.gpus import torch_has_cuda
from merflow.jobs.running.lock import lock_results
from merflow.jobs.running.pool import JobError
from merflow.jobs.running.runner import Runner
from merflow.jobs.running.whereabouts import Site, find_site, granted_cores
from merflow.jobs.scheduling.allocation import Allocation, allocate
from merflow.jobs.scheduling.batching import Batching
from merflow.jobs.scheduling.messages import AlreadySaidError, Messages
from merflow.jobs.scheduling.slurm import notice_cancelled_jobs
from merflow.jobs.songs.stage import Stage

LOGS = RESULTS / "logs"
PROGRESS = "MERFLOW_PROGRESS"
# Snakemake looks at every unfinished job before it starts one, so its cost grows as their square.
_MOST_SONGS_ONE_BY_ONE = 1_000
# Up to this, the jobs that read a whole study take seconds and under 2 GB.
_MOST_SONGS_ON_LOGIN_NODE = 5_000
# Planning makes millions of objects that all stay.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

Wildcards = Mapping[str, str]


class Target:
    """Where one rule's jobs write, and what they read."""

    def __init__(self, run: "Run", name: str, output: Path, log: str) -> None:
        self._run = run
        self.name = re.sub(r"\W", "_", name)
        while self.name in run.targets or self.name == "all":
            self.name += "_"
        run.targets[self.name] = self
        self.output, self.log = str(output), f"{LOGS / self.name}{log}.log"

    def job(self, wildcards: Wildcards) -> Job:
        with self._run.messages.plainly():
            return self._run.plan.job(Path(self.output.format(**wildcards)))

    def inputs(self, wildcards: Wildcards) -> list[str]:
        return [str(need.output) for need in self._run.needs(self.job(wildcards))]


class Run:
    """One invocation of Snakemake."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        collect_seldom(_OBJECTS_BETWEEN_COLLECTIONS)
        self._workflow = workflow
        self.messages = Messages()
        origin = ", ".join(map(str, workflow.overwrite_configfiles)) or "the config"
        with self.messages.plainly():
            # Snakemake's own reading lets a repeated key pass, and an empty section erase one.
            given = merge(read_configs(map(Path, workflow.overwrite_configfiles)), config)
            checked = load_config(given, origin)
            with remembering_sources(WORK):
                self.plan = Plan(checked)
        self._unconfigured = not (given or OWN_CONFIG.exists())
        self.targets: dict[str, Target] = {}
        self._songs = max(
            [len({song.key for song in self.plan.shards.songs()})]
            + [len(study.table.songs) for study in self.plan.studies]
        )
        self.light = self._songs <= _MOST_SONGS_ON_LOGIN_NODE
        """Whether the jobs that sum up a study are too light to submit to a cluster."""
        self._site = Site()
        self._allocations: dict[Path, Allocation] = {}
        self._ending = ExitStack()
        self._idle = True
        # Snakemake's hooks come after it has planned, and not at all if it finds nothing to do.
        workflow.execute = partial(self._execute, workflow.execute)

    def stages(self) -> Iterator[tuple[Stage, Target]]:
        for stage in self.plan.stages.values():
            yield stage, Target(self, stage.name, SONGS / "{key}" / stage.file_name, "/{key}")

    def work(self, rule: str) -> Target:
        return Target(self, rule, WORK / rule / "{name}", "/{name}")

    def publications(self) -> Iterator[tuple[Publication, Target]]:
        for publication in self.plan.publications:
            yield publication, Target(self, publication.name, publication.job.output, "")

    def published(self) -> list[str]:
        return [str(file) for p in self.plan.publications for file in (p.job.output, *p.files)]

    def needs(self, job: Job) -> list[Job]:
        """A result that exists is done, so Snakemake is told only of those that are missing."""
        if self._site.role == "node":
            return []
        if self._batching:
            return self._batching.needs(job)
        settings = self._workflow.dag_settings
        return list(job.needs()) if settings.forceall or settings.forcerun else job.missing()

    def priority(self, stage: Stage) -> int:
        """Screening comes first, so that a dataset with too many bad files stops early."""
        screens = any(
            stage.file_name == s.file_name for x in self.plan.studies for s in x.screening
        )
        return 2 if screens else int(stage.weights is not None)

    def gpu(self, wildcards: Wildcards, rulename: str) -> int:
        """A job that would run on the CPU takes no `gpu`, so that it is not held to that cap."""
        return int(self._site.gpus and self.targets[rulename].job(wildcards).gpu)

    def threads(self, wildcards: Wildcards, rulename: str) -> int:
        if self._site.role == "node":
            return granted_cores() or self._workflow.cores or 1
        if allocation := self._allocation(wildcards, rulename):
            return allocation.cores
        # On one machine batches share the cores. A GPU job counts as a core, unless the GPUs
        # would then take them all.
        crowded = len(self._site.devices) >= self._site.cores
        return 0 if crowded and self.gpu(wildcards, rulename) else 1

    def memory(self, wildcards: Wildcards, rulename: str, attempt: int) -> int:
        """Megabytes to ask a cluster for: twice as many at each retry."""
        allocation = self._allocation(wildcards, rulename)
        return allocation.megabytes * 2 ** (attempt - 1) if allocation else 0

    def minutes(self, wildcards: Wildcards, rulename: str, attempt: int) -> int:
        """Time to ask a cluster for: twice as much at each retry."""
        allocation = self._allocation(wildcards, rulename)
        return allocation.minutes * 2 ** (attempt - 1) if allocation else 0

    def start(self) -> None:
        """Before the first job: say once what concerns many jobs."""
        self._idle = False
        scheduled = [job for job in self._workflow.dag.needrun_jobs() if job.output]
        with self.messages.plainly():
            jobs = [self.plan.job(Path(job.output[0])) for job in scheduled]
            pending = list(walk(jobs, pending=True))
            conda = DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method
            if problems := self.plan.problems(pending, conda=conda):
                raise InputError("\n".join(problems))
        if self._unconfigured:
            logger.warning(f"There is no {OWN_CONFIG.absolute()}, so this runs the demo.")
        for study in self.plan.studies:
            for song, reason in study.table.skipped:
                logger.warning(f"{study.name}: skipped {song}: {reason}")
        rules = ", ".join(sorted({job.rule for job in pending if job.gpu} - {"gpu_batch"}))
        if rules and not (self._site.gpus and torch_has_cuda()):
            why = "This PyTorch is built without CUDA" if self._site.gpus else "No GPU is in use"
            logger.warning(f"{why}, so these run on the CPU: {rules}.")
        if self.messages.brief:
            from merflow.jobs.scheduling.progress import Progress

            self.messages.progress = Progress(pending)
            self._ending.callback(self.messages.progress.close)

    def make(self, output: Sequence[str], log: Sequence[str], threads: int) -> None:
        """Run a job in a warm process, after any small jobs that Snakemake was not told of."""
        if self._site.role == "alone":
            threads = max(self._site.cores, len(self._site.devices))
        try:
            job = self.plan.job(Path(output[0]))
            self._runner.make_all(job.missing(), max(threads, 1))
            self._runner.run(job)
        except (InputError, JobError) as error:
            if not self._runner.closed:
                self.messages.error(str(error), str(error.__cause__ or ""))
                with suppress(OSError):
                    Path(log[0]).write_text(f"{error}\n", errors="backslashreplace")
            raise AlreadySaidError from None

    def _execute(self, execute: Callable[..., None], *, executor_plugin: Any, **more: Any) -> None:
        executor = executor_plugin.common_settings
        self._site = site = find_site(self._workflow, executor)
        if site.role == "alone":
            # The limit protects a cluster's scheduler. Here it would only leave a timer for each
            # job, and each of them would have Snakemake choose again every second.
            self._workflow.scheduling_settings.max_jobs_per_timespan = None
            if site.devices:
                self._workflow.register_resource("gpu", len(site.devices))
        self._ask_for_stamps()
        if executor.dryrun_exec:
            execute(executor_plugin=executor_plugin, **more)
            return
        with self._ending:
            self._prepare()
            execute(executor_plugin=executor_plugin, **more)
            if site.role == "node":
                return
            _remove_empty_logs()
        self._conclude()

    def _ask_for_stamps(self) -> None:
        """A report that is asked for by name may exist and be stale. Its stamp cannot."""
        settings = self._workflow.dag_settings
        named = {Path(target).resolve() for target in settings.targets}
        stamps = {
            str(publication.job.output)
            for publication in self.plan.publications
            if any(file.resolve() in named for file in publication.files)
        }
        settings.targets = {*settings.targets, *stamps}

    def _prepare(self) -> None:
        site = self._site
        if site.role != "node":
            with self.messages.plainly():
                self._ending.enter_context(lock_results())
            verbose = self._workflow.output_settings.verbose
            self.messages.brief = bool(os.environ.get(PROGRESS)) and not verbose
            self.messages.on_cluster = site.role == "login"
        if site.role == "login":
            notice_cancelled_jobs()
        # Otherwise each job would be a new Snakemake, with workers of its own.
        self._workflow.execution_settings.use_threads = True
        limits = self.plan.config.limits
        self._runner = Runner(limits, timings.FOLDER, cores=site.cores, devices=site.devices)
        self._ending.callback(self._runner.close)
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGINT, self._interrupt)
            self._ending.callback(signal.signal, signal.SIGINT, before)

    def _interrupt(self, *_: object) -> None:
        """Snakemake would wait for the running jobs, and a batch can take an hour."""
        self._runner.close()
        raise KeyboardInterrupt

    def _conclude(self) -> None:
        if self._idle and self.messages.brief:
            print("All results are up to date.", file=sys.stderr)
        for page in (file for p in self.plan.publications for file in p.files):
            if page.suffix == ".html" and page.exists():
                print(f"Open {page.absolute()}", file=sys.stderr)

    def _allocation(self, wildcards: Wildcards, rule: str) -> Allocation | None:
        if self._site.role != "login":
            return None
        job = self.targets[rule].job(wildcards)
        if job.output not in self._allocations:
            backlog = self._batching.backlog(job) if self._batching else {}
            gpu = self._site.gpus and job.gpu
            self._allocations[job.output] = allocate(
                job, backlog, self._costs, songs=self._songs, gpu=gpu
            )
        return self._allocations[job.output]

    @cached_property
    def _costs(self) -> Costs:
        return Costs()

    @cached_property
    def _batching(self) -> Batching | None:
        batches = self.plan.config.limits.batches
        if batches is None:
            batches = self._site.role == "login" or self._songs > _MOST_SONGS_ONE_BY_ONE
        return Batching(self.plan, gpus=self._site.gpus) if batches else None


def _remove_empty_logs() -> None:
    """Snakemake makes one for every job, and clusters ration files."""
    for log in LOGS.rglob("*.log"):
        if not log.stat().st_size:
            log.unlink()
