"""Calls into MT3's environment, and its tokens by name."""

import os
import pickle
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from merflow.audio.mt3_notes import DRUMS, OFF, ON, PITCHES, PROGRAMS, TIE, TIMES
from merflow.jobs.running.pool import Worker

PYTHON = os.environ.get("MERFLOW_MT3_PYTHON")
needs_mt3 = pytest.mark.skipif(not PYTHON, reason="MERFLOW_MT3_PYTHON is not set")

_SWITCHES = {"tie": TIE, "on": ON, "off": OFF}
_KINDS = {"at": TIMES, "pitch": PITCHES, "program": PROGRAMS, "drum": DRUMS}


def tokens(text):
    """The tokens of words such as `tie at:10 program:33 on pitch:40`."""
    words = (word.partition(":") for word in text.split())
    return [_KINDS[kind][int(value)] if value else _SWITCHES[kind] for kind, _, value in words]


# In each segment: a bass note from 0.1 to 0.5 s, a kick with it, and a violin from 1 to 1.8 s.
RIFF = tokens(
    "tie at:10 program:33 on pitch:40 drum:36 at:50 off pitch:40 "
    "at:100 program:40 on pitch:76 at:180 off pitch:76"
)


@contextmanager
def mt3_process(folder):
    """Yields `call(name, ...)`, which runs a function of `tiny_mt3` in one of merflow's workers."""
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        worker = Worker(PYTHON, "")

    def call(name, *arguments, **options):
        question = {"name": name, "arguments": arguments, "options": options}
        worker.call("tiny_mt3:answer", folder / "answer", question, timeout=600)
        return pickle.loads((folder / "answer").read_bytes())

    try:
        yield call
    finally:
        worker.stop()
