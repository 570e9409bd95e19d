"""Runs that a test watches or ends while they go on."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pandas as pd
import psutil

PATIENCE = 600


@contextmanager
def running(project, *options, env=None):
    """`merflow run` as a process, writing to `run.log`. It is killed if it outlasts this."""
    path = {"PYTHONPATH": str(project.checkout / "workflow" / "scripts")}
    with (project.folder / "run.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "merflow", "run", *options],
            cwd=project.folder,
            env=os.environ | path | {"CUDA_VISIBLE_DEVICES": ""} | (env or {}),
            stdout=log,
            stderr=log,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def said(project):
    return (project.folder / "run.log").read_text()


def wait_until(condition, process=None, pause=0.02):
    """Returns what the condition gave. Fails if `process` ends first."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never happened"
        assert process is None or process.poll() is None, "the run ended first"
        time.sleep(pause)
    return answer


def working_in(folder):
    """The live processes, other than this one, whose working directory is the folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(folder) and process.pid != os.getpid():
                found.append(process)
    return found


def assert_none_left(folder):
    deadline = time.monotonic() + 20
    while (left := working_in(folder)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not left


def assert_same_tables(ours, theirs):
    """Two folders of one dataset's results agree exactly, but for how long things took."""
    names = {file.name for file in theirs.iterdir() if file.suffix in (".tsv", ".parquet")}
    assert names >= {"scores.tsv", "features.parquet", "predictions.parquet"}
    for name in names - {"timings.tsv"}:
        if name.endswith(".tsv"):
            assert (ours / name).read_text() == (theirs / name).read_text(), name
        else:
            tables = pd.read_parquet(ours / name), pd.read_parquet(theirs / name)
            pd.testing.assert_frame_equal(*tables, check_exact=True)
