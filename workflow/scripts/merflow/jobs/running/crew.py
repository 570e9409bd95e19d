"""Who runs the song jobs: the calling process, or warm ones on every core."""

import pkgutil
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from typing import Self

from threadpoolctl import threadpool_limits

from merflow.config import Limits
from merflow.drafts import drafting
from merflow.jobs.job import Job
from merflow.jobs.running.runner import Runner


def make_here(job: Job, runner: Runner | None = None) -> None:
    """A job and what it lacks, in this process. `runner` gets those that need another Python."""
    if job.done:
        return
    for need in job.missing():
        make_here(need, runner)
    if job.interpreter and runner:
        runner.run(job)
    else:
        with drafting(job.output) as draft:
            pkgutil.resolve_name(job.function)(draft, **job.arguments)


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
                    make_here(job, self._runner)
            return
        futures = [self._executor.submit(self._runner.make_all, batch, 1) for batch in batches]
        # All end first, since the caller then removes the folder that they write in.
        for error in [future.exception() for future in futures]:
            if error:
                raise error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()
        self._executor.shutdown(cancel_futures=True)
