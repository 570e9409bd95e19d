"""Functions for a worker to call, which behave or misbehave in known ways."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from merflow.errors import InputError

_kept = []


def describe(target, megabytes=0, keep=False):
    block = b"x" * (megabytes * 10**6)
    _kept.append(block if keep else None)
    target.write_text(json.dumps([os.getpid(), os.environ["CUDA_VISIBLE_DEVICES"]]))


def refuse(target):
    raise InputError("Not this file.")


def divide(target):
    return 1 / 0


def crash(target, fork=False):
    if fork and os.fork() == 0:
        time.sleep(3600)
    os.kill(os.getpid(), signal.SIGSEGV)


def hang(target):
    """Starts a child, then never lets go of the interpreter's lock."""
    subprocess.Popen(["sleep", "3600"])
    Path(target).touch()
    re.match(r"(a+)+b", "a" * 100)


def employ(target):
    subprocess.run([sys.executable, "-c", "import time\nwhile time.process_time() < 0.2: pass"])
    target.touch()
