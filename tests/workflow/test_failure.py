"""Whatever ends a run, the same command resumes it, and nothing is left running."""

import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from live_runs import assert_none_left, assert_same_tables, running, said, wait_until
from merflow.jobs.publishing.products import remove_stamps
from workflows import write_songs

KILLS = 20
# Does what the file `order` says, if there is one.
OBEDIENT = """
import os, pathlib, signal, subprocess

def extract(mix):
    order = pathlib.Path("order")
    if order.exists() and order.read_text() == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if order.exists() and order.read_text() == "hang":
        subprocess.run("touch hanging; sleep 3600", shell=True)
    return {"dynamics.peak": float(abs(mix).max())}
"""


@pytest.fixture
def obedient(project):
    """Four songs with no labels, and one extractor that fails when told to."""
    write_songs(project.folder / "songs", count=4)
    (project.folder / "songs" / "labels.csv").unlink()
    (project.folder / "obedient.py").write_text(OBEDIENT)
    project.configure({"labels": None, "feature_sets": ["obedient"]}, extractors=["obedient.py"])
    return project


def finished(results):
    """How far a run has come, counted in results and in the files that it publishes."""
    return sum(
        1
        for pattern in ("songs/*/[!.]*", "work/*/*-*", "study/[!.]*")
        for _ in results.glob(pattern)
    )


def has_run_for(process, seconds):
    """Counts its workers' CPU too, since a short run's own may never come to that much."""
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        return sum(member.cpu_times().user for member in family) >= seconds
    return False


def test_a_run_killed_at_twenty_random_moments_ends_as_an_undisturbed_one(project):
    write_songs(project.folder / "songs")
    project.configure()
    results = project.folder / "results"
    project.merflow("run", "--cores", "1")
    undisturbed = results.rename(project.folder / "undisturbed")

    chance = random.Random(0)
    # The last files come too close to the end for a kill to be sure of landing.
    goals = sorted(chance.choices(range(finished(undisturbed) - 3), k=KILLS))
    for goal in goals:
        # The last kill may have come after the report, and a run needs work to be killed in.
        remove_stamps(results / "study")
        with running(project, "--cores", "1") as run:
            if finished(results) < goal:
                wait_until(lambda goal=goal: finished(results) >= goal, run)
                time.sleep(chance.uniform(0, 0.02))
            else:  # While it starts or plans.
                wait_until(
                    partial(has_run_for, psutil.Process(run.pid), chance.uniform(0.3, 1.2)), run
                )
        assert run.returncode == -signal.SIGKILL, said(project)
        assert_none_left(project.folder)

    project.merflow("run", "--cores", "1")
    assert_same_tables(results / "study", undisturbed / "study")
    assert (results / "study" / "report.html").read_text().rstrip().endswith("</html>")


def test_a_crash_is_said_once_is_never_stored_and_the_same_command_resumes(obedient):
    (obedient.folder / "order").write_text("crash")
    options = "--cores", "2", "--keep-going"
    for done in (
        obedient.merflow("run", *options, check=False),
        obedient.snakemake(*options, check=False),
    ):
        assert done.returncode == 1
        assert done.stderr.count("Segmentation fault") == 1
        assert re.search(r"own.obedient failed on .*songs/song-\d.wav", done.stderr)
        assert "Traceback" not in done.stderr
        assert "RuleException" not in done.stderr
    assert not list(obedient.folder.glob("results/songs/*/own.*"))
    assert_none_left(obedient.folder)

    (obedient.folder / "order").unlink()
    obedient.merflow("run", *options)
    assert (len(obedient.table("songs")), len(obedient.table("skipped"))) == (4, 0)


def test_a_live_run_is_left_alone_and_ctrl_c_ends_it_at_once(obedient):
    (obedient.folder / "order").write_text("hang")
    with running(obedient, "--cores", "1") as run:
        wait_until((obedient.folder / "hanging").exists, run)
        made = next(obedient.folder.glob("results/songs/*/mix-*")).relative_to(obedient.folder)
        # The target exists, so the second run would have nothing to do.
        for words in (["run", made], ["clean", "--delete"]):
            refused = obedient.merflow(*words, check=False)
            assert refused.returncode == 1
            assert refused.stderr.count(f"Another run (process {run.pid} on") == 1
            assert "Error" not in refused.stderr
        assert obedient.planned()["own_obedient"] == 4
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 1
    assert "Traceback" not in said(obedient)
    assert "failed on" not in said(obedient)
    assert_none_left(obedient.folder)


def test_a_full_disk_is_named_and_the_run_resumes_once_there_is_room(obedient):
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mkdir -p results; mount -t tmpfs -o size=200k none results"
    if not shutil.which("unshare") or subprocess.call([*namespace, mount], cwd=obedient.folder):
        pytest.skip("no small file system can be mounted here")
    script = f"""{mount}
        if "$0" -m merflow run --cores 1 2> full.log; then exit 1; fi
        "$0" -m merflow clean
        mount -o remount,size=50m results
        "$0" -m merflow run --cores 1
        cp -r results roomy"""
    subprocess.run([*namespace, script, sys.executable], cwd=obedient.folder, check=True)
    complaint = (obedient.folder / "full.log").read_text()
    assert complaint.count("The disk is full") == 1
    assert "Traceback" not in complaint

    obedient.merflow("run", "--cores", "1")
    expected = list(obedient.folder.glob("results/songs/*/*"))
    assert len(expected) == 8
    for file in expected:
        resumed = obedient.folder.joinpath("roomy", *file.parts[-3:])
        assert resumed.read_bytes() == file.read_bytes()
