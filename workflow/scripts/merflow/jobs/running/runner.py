"""Runs jobs in warm processes, and lets a result into its place only when it is whole."""

import errno
import os
import shutil
import sys
import threading
import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from weakref import WeakValueDictionary

from merflow.config import Limits
from merflow.drafts import drafting
from merflow.jobs.fingerprint import code_of
from merflow.jobs.job import Job
from merflow.jobs.running import timings
from merflow.jobs.running.gpus import visible_gpus
from merflow.jobs.running.pool import JobError, Pool, Usage
from merflow.jobs.running.whereabouts import usable_cores

# With less than this free, a failure is the disk's, whatever a library made of it.
_FULL_DISK_BYTES = 100_000
# A job is taken to hang after so many times its estimate. A network on a CPU trains for hours.
_PATIENCE, _LEAST_PATIENCE_SECONDS = 4, 2 * 3600


class Runner:
    """One run's workers. Its methods may be called from many threads."""

    def __init__(
        self,
        limits: Limits,
        timings_folder: Path | None = None,
        *,
        cores: int | None = None,
        devices: Sequence[str] | None = None,
    ) -> None:
        """At most `cores` jobs run at once, and one on each of `devices`. Default: all."""
        devices = visible_gpus() if devices is None else devices
        self._pool = Pool(limits.worker_gb * 1000, cores or usable_cores(), devices)
        self._limits = limits
        self._timings = timings_folder / f"{uuid.uuid4().hex}.tsv" if timings_folder else None
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()

    def make_all(self, jobs: Iterable[Job], threads: int) -> None:
        """Make the jobs, `threads` at a time. The first failure ends it."""
        executor = ThreadPoolExecutor(threads)
        try:
            list(executor.map(self.make, jobs))
        finally:
            executor.shutdown(cancel_futures=True)

    def make(self, job: Job) -> None:
        """Run a job unless it is done, after whatever it still needs."""
        with self._guard:
            lock = self._locks.setdefault(job.output, threading.Lock())
        with lock:
            if not job.done:
                for need in job.missing():
                    self.make(need)
                self.run(job)

    def run(self, job: Job) -> None:
        """Run a job whose needs are met. A `JobError` names the job, and its cause says why."""
        try:
            # Only this process renames, so a worker that outlives it for a moment changes nothing.
            with drafting(job.output) as draft:
                usage = self._write(job, draft)
            if self._timings:
                with self._guard:
                    timings.record(self._timings, timings.Timing(job.output, *usage))
        except (JobError, OSError) as error:
            cause = JobError(_explain(error, job.output))
            raise JobError(f"{job.rule} failed on {_subject(job)}.\n{cause}") from cause

    def _write(self, job: Job, draft: Path) -> Usage:
        python = job.interpreter.output.read_text().strip() if job.interpreter else sys.executable
        code = [code_of(function) for function in (job.function, *job.code)]
        with self._pool.lend(gpu=job.gpu, python=python) as worker:
            try:
                return worker.call(job.function, draft, job.arguments, _timeout(job, self._limits))
            finally:
                if edited := [path for part in code for path in part.edited()]:
                    raise JobError(f"{edited[0]} was edited during the run. Run the command again.")

    @property
    def closed(self) -> bool:
        return self._pool.closed

    def close(self) -> None:
        """End all workers, busy or not."""
        self._pool.close()


def _timeout(job: Job, limits: Limits) -> float:
    if limits.job_minutes:
        return limits.job_minutes * 60
    return max(_LEAST_PATIENCE_SECONDS, _PATIENCE * job.seconds)


def _subject(job: Job) -> Path:
    """The user's file, where the job has one."""
    files: dict[str, Path] = getattr(job.arguments.get("place"), "files", {})
    return next(iter(files.values()), job.output)


def _explain(error: Exception, output: Path) -> str:
    folder = next(folder for folder in output.absolute().parents if folder.exists())
    said = any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT))
    if said or shutil.disk_usage(folder).free < _FULL_DISK_BYTES:
        return (
            "The disk is full, or your quota is used up. Make room (`merflow clean` lists unused "
            "results), then run the command again: finished work is kept."
        )
    return str(error)
