"""The warm processes of one run: one for each core in use, and one for each GPU."""

import os
import queue
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import NamedTuple

import psutil

from merflow.errors import InputError

# The scheduler counts a job as one core, and a fixed order of sums gives the same features.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
# glibc otherwise hands large arrays back to the kernel, and each song pays to map them again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
WORKER_SETTINGS = _ONE_THREAD | _KEEP_MEMORY
_SECONDS_BETWEEN_LOOKS = 1.0
_CPU = ""


class JobError(Exception):
    """A job failed through no fault of its input: a bug, a crash, a timeout or a full disk."""


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float


class Worker:
    """The parent's end of one warm process."""

    def __init__(self, python: str, device: str) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [python, "-Pu", Path(__file__).with_name("worker.py"), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # Standard output belongs to the command's own results.
                pass_fds=[theirs.fileno()],
                env=os.environ | WORKER_SETTINGS | {"CUDA_VISIBLE_DEVICES": device},
                start_new_session=True,  # So that it can end all that it starts, and nothing else.
            )
        self.megabytes = 0.0
        """Resident memory after the last call."""

    def call(
        self, function: str, target: Path, arguments: Mapping[str, object], timeout: float
    ) -> Usage:
        """Run a function to its end, or for `timeout` seconds."""
        started = time.monotonic()
        try:
            self._connection.send((function, target, arguments))
            self._await_answer(timeout)
            outcome, message, cpu_seconds = self._connection.recv()
            self.megabytes = psutil.Process(self._process.pid).memory_info().rss / 1e6
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise JobError(_describe_end(self._process.wait())) from None
        if outcome != "done":
            raise (InputError if outcome == "refused" else JobError)(message)
        return Usage(cpu_seconds, time.monotonic() - started, self._take_peak())

    def _await_answer(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not self._connection.poll(min(_SECONDS_BETWEEN_LOOKS, timeout)):
            # A process that the job started may hold the connection open after a crash.
            if not self.alive:
                raise EOFError
            if time.monotonic() >= deadline:
                raise JobError(
                    f"It was stopped after {timeout / 60:g} minutes (`limits.job_minutes`)."
                )

    def _take_peak(self) -> float:
        """The most memory since the last call. Only Linux keeps this, and can be made to forget."""
        folder = Path(f"/proc/{self._process.pid}")
        with suppress(OSError):
            _, found, rest = (folder / "status").read_text().partition("VmHWM:")
            (folder / "clear_refs").write_text("5")
            if found:
                return int(rest.split(maxsplit=1)[0]) * 1024 / 1e6
        return self.megabytes

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """End it and all that it started. Any thread may do so, while another waits in `call`."""
        assert self._process.stdin
        self._process.kill()
        self._process.stdin.close()
        self._process.wait()


def _describe_end(status: int) -> str:
    if status >= 0:
        return f"Its process exited with status {status}."
    if status == -signal.SIGKILL:
        return "Its process was killed, most likely for lack of memory."
    return f"Its process ended on a signal: {signal.strsignal(-status)}."


class Pool:
    """Lends workers to threads. A worker that failed a job or has grown is not lent again."""

    def __init__(self, megabytes: float, cores: int, devices: Sequence[str] = ()) -> None:
        self.closed = False
        self._megabytes = megabytes
        self._workers: set[Worker] = set()
        self._idle: dict[tuple[str, str], list[Worker]] = defaultdict(list)
        self._cores = _places([_CPU] * cores)
        self._gpus = _places(devices) if devices else self._cores

    @contextmanager
    def lend(self, *, gpu: bool = False, python: str = sys.executable) -> Iterator[Worker]:
        """Waits until a core, or with `gpu` a device if there is any, is free."""
        places = self._gpus if gpu else self._cores
        device = places.get()
        try:
            worker = self._take(python, device)
            try:
                if self.closed:
                    raise JobError("The run was ended.")
                yield worker
            except BaseException:
                self._retire(worker)
                raise
            # CUDA's own libraries take about as much again as the work does.
            if worker.megabytes > self._megabytes * (1 if device == _CPU else 2):
                self._retire(worker)
            else:
                self._idle[python, device].append(worker)
        finally:
            places.put(device)

    def close(self) -> None:
        """End all workers. The jobs that they were running fail."""
        self.closed = True
        for worker in list(self._workers):
            self._retire(worker)

    def _take(self, python: str, device: str) -> Worker:
        with suppress(IndexError):
            while not (worker := self._idle[python, device].pop()).alive:
                self._retire(worker)
            return worker
        self._workers.add(worker := Worker(python, device))
        return worker

    def _retire(self, worker: Worker) -> None:
        self._workers.discard(worker)
        worker.stop()


def _places(devices: Sequence[str]) -> "queue.LifoQueue[str]":
    """Last in, first out, so that a short queue of jobs keeps to the devices that are warm."""
    places: queue.LifoQueue[str] = queue.LifoQueue()
    for device in reversed(devices):
        places.put(device)
    return places
