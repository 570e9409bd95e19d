"""Who runs the song jobs: the calling process, or warm ones on every core."""

import pkgutil
import sys
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from typing import Self

from threadpoolctl import threadpool_limits

from merflow.config import Limits
from merflow.jobs.job import Job
from merflow.jobs.running.runner import PARTIAL, Runner


class Crew:
    """With no cores of its own, it works in the caller. No process starts before it is needed."""

    def __init__(self, limits: Limits, cores: int = 0) -> None:
        self.cores = cores
        self._runner = Runner(limits, cores=max(cores, 1))
        self._executor = ThreadPoolExecutor(max(cores, 1))

    def make(self, batches: Sequence[Sequence[Job]], *, alone: bool = False) -> None:
        """Each batch is one core's work. `alone` says that no other thread has any."""
        if not self.cores or (alone and min(len(batches), self.cores) == 1):
            # As in a worker: one order of sums, and standard output left to the results.
            with threadpool_limits(1, "blas"), redirect_stdout(sys.stderr):
                for job in (job for batch in batches for job in batch):
                    self._make_here(job)
            return
        futures = [self._executor.submit(self._runner.make_all, batch, 1) for batch in batches]
        # All end first, since the caller then removes the folder that they write in.
        for error in [future.exception() for future in futures]:
            if error:
                raise error

    def _make_here(self, job: Job) -> None:
        if job.done:
            return
        for need in job.missing():
            self._make_here(need)
        if job.interpreter:
            self._runner.run(job)
            return
        job.output.parent.mkdir(parents=True, exist_ok=True)
        partial = job.output.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
        try:
            pkgutil.resolve_name(job.function)(partial, **job.arguments)
            partial.replace(job.output)
        finally:
            partial.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()
        self._executor.shutdown(cancel_futures=True)
