"""What a function or a command costs."""

import ctypes
import gc
import os
import re
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Other work on the machine only ever adds time, so the least of several passes counts. A quick
# function is repeated for a while, and a slow one is not begun again.
PASSES, LEAST_SECONDS, MOST_SECONDS = 3, 0.5, 5
# A child's peak starts at its parent's size, so a small Python stands between us and a command.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    """CPU time, the kernel's included."""
    megabytes: float
    """Of a function, the most that it added to the process. Of a command, its largest process."""


def command(folder, *words, env=None, meanwhile=lambda: None):
    """Runs a command in a folder, with its output in the file `log` there."""
    with (folder / "log").open("w") as log:
        meter = subprocess.Popen(
            [sys.executable, "-Sc", _METER, *map(str, words)],
            cwd=folder,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=log,
        )
        meanwhile()
        figures, _ = meter.communicate()
    if meter.returncode:
        sys.exit((folder / "log").read_text())
    return Cost(*map(float, figures.split()))


def merflow(folder, *words, **options):
    return command(folder, sys.executable, "-m", "merflow", *words, **options)


@cache
def cost(work, inputs, large):
    """The mean time and the peak memory of `work` on each of `inputs(large)`, in its best pass.

    The small size must come first: a call on it that is not timed imports, compiles and loads.
    Where `work` runs a command, it returns that command's cost.
    """
    values = inputs(large)
    if not large:
        work(values[0])
    first, megabytes = _pass(work, values, measure_memory=True)
    passes = [first]
    while sum(passes) < (MOST_SECONDS if len(passes) < PASSES else LEAST_SECONDS):
        passes.append(_pass(work, values, measure_memory=False).seconds)
    return Cost(min(passes) / len(values), megabytes)


def _pass(work, values, measure_memory):
    if measure_memory:
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)  # Memory that is free but held would hide a peak.
        Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM.
    before, started = _megabytes("VmRSS"), time.process_time()
    commands = [found for value in values if isinstance(found := work(value), Cost)]
    seconds = time.process_time() - started
    if commands:
        return Cost(sum(c.seconds for c in commands), max(c.megabytes for c in commands))
    return Cost(seconds, _megabytes("VmHWM") - before)


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
