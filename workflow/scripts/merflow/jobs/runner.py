"""Runs jobs in warm processes, and lets a result into its place only when it is whole."""

import sys
import threading
import time
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from weakref import WeakValueDictionary

from merflow.config import Limits
from merflow.jobs import timings
from merflow.jobs.fingerprint import code_of
from merflow.jobs.job import Job
from merflow.jobs.pool import JobError, Pool

PARTIAL = ".part"


class Runner:
    """One run's workers. Its methods may be called from many threads."""

    def __init__(self, limits: Limits, timings_folder: Path | None = None) -> None:
        self._pool = Pool(limits.worker_gb * 1000)
        self._timeout = limits.job_minutes * 60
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
        """Run a job whose needs are met. Only this process renames, so orphans change nothing."""
        job.output.parent.mkdir(parents=True, exist_ok=True)
        partial = job.output.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
        python = job.interpreter.output.read_text().strip() if job.interpreter else sys.executable
        code = [code_of(function) for function in (job.function, *job.code)]
        try:
            with self._pool.lend(gpu=job.gpu, python=python) as worker:
                started = time.monotonic()
                cpu = worker.call(job.function, partial, job.arguments, self._timeout)
                if edited := [path for part in code for path in part.edited()]:
                    raise JobError(f"{edited[0]} was edited during the run: run the command again")
                row = timings.Timing(job.output, cpu, time.monotonic() - started, worker.megabytes)
            partial.replace(job.output)
        except JobError as error:
            raise JobError(f"{job.output}: {error}") from None
        finally:
            partial.unlink(missing_ok=True)
        if self._timings:
            with self._guard:
                timings.record(self._timings, row)

    def close(self) -> None:
        self._pool.close()
