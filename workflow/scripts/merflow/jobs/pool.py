"""The warm processes of one run: as many as there are CPU jobs at once, and one for each GPU."""

import os
import queue
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from multiprocessing import Pipe
from pathlib import Path

import psutil

from merflow.errors import InputError

# The scheduler counts a job as one core, and a fixed order of sums gives the same features.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
# glibc otherwise hands large arrays back to the kernel, and each song pays to map them again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


class JobError(Exception):
    """A job failed through no fault of its input: a bug, a crash, a timeout or a full disk."""


@cache
def visible_gpus() -> tuple[str, ...]:
    """The devices that `CUDA_VISIBLE_DEVICES` allows, found without loading CUDA."""
    if (allowed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = [name.strip() for name in allowed.split(",")] + [""]
        # As in CUDA, the list ends at the first entry that is no device, such as -1.
        valid = [name.isdigit() or name.startswith(("GPU-", "MIG-")) for name in names]
        return tuple(dict.fromkeys(names[: valid.index(False)]))
    if not shutil.which("nvidia-smi"):
        return ()
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return tuple(answer.stdout.split()) if answer.returncode == 0 else ()


class Worker:
    """The parent's end of one warm process."""

    def __init__(self, python: str, device: str) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [python, "-P", Path(__file__).with_name("worker.py"), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # Standard output belongs to the command's own results.
                pass_fds=[theirs.fileno()],
                env=os.environ | _ONE_THREAD | _KEEP_MEMORY | {"CUDA_VISIBLE_DEVICES": device},
            )
        self.megabytes = 0.0
        """Resident memory after the last call."""

    def call(
        self, function: str, target: Path, arguments: Mapping[str, object], timeout: float
    ) -> float:
        """Run a function to its end, and return the CPU seconds that it took."""
        try:
            self._connection.send((function, target, arguments))
            if not self._connection.poll(timeout):
                raise JobError(f"stopped after {timeout / 60:g} minutes (limits.job_minutes)")
            outcome, message, seconds = self._connection.recv()
            self.megabytes = psutil.Process(self._process.pid).memory_info().rss / 1e6
        except (EOFError, ConnectionError) as error:
            raise JobError(
                f"its process ended with status {self._process.wait()} "
                "(-9 is a kill, often for lack of memory; -11 is a crash)"
            ) from error
        if outcome != "done":
            raise (InputError if outcome == "refused" else JobError)(message)
        return float(seconds)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        with self._process, self._connection:
            self._process.kill()


class Pool:
    """Lends workers to threads. A worker that failed a job or has grown is not lent again."""

    def __init__(self, megabytes: float) -> None:
        self._megabytes = megabytes
        self._idle: dict[tuple[str, str], list[Worker]] = defaultdict(list)
        # Last in, first out, so that a short queue of jobs keeps to the devices that are warm.
        self._devices: queue.LifoQueue[str] = queue.LifoQueue()
        for device in reversed(visible_gpus()):
            self._devices.put(device)

    @contextmanager
    def lend(self, *, gpu: bool = False, python: str = sys.executable) -> Iterator[Worker]:
        with ExitStack() as stack:
            device = ""
            if gpu and visible_gpus():
                device = self._devices.get()
                stack.callback(self._devices.put, device)
            idle = self._idle[python, device]
            worker = _take(idle) or Worker(python, device)
            try:
                yield worker
            except BaseException:
                worker.stop()
                raise
            # CUDA's own libraries take about as much again as the work does.
            if worker.megabytes > self._megabytes * (2 if device else 1):
                worker.stop()
            else:
                idle.append(worker)

    def close(self) -> None:
        for idle in self._idle.values():
            while worker := _take(idle):
                worker.stop()


def _take(idle: list[Worker]) -> Worker | None:
    while True:
        try:
            worker = idle.pop()
        except IndexError:
            return None
        if worker.alive:
            return worker
        worker.stop()
