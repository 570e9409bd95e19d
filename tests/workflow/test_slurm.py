"""The workflow on the SLURM that tests/slurm/start.sh starts. No other cluster is ever used."""

import os
import shutil
import subprocess

import pytest

from live_runs import assert_same_tables, running, said, wait_until
from workflows import write_songs

CLUSTER = (
    "--workflow-profile", "slurm", "--slurm-partition-config", "partitions.yaml",
    "--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1",
)  # fmt: skip
# As in docs/slurm.md.
PARTITIONS = "partitions:\n  cpu: {}\n  gpu: {max_gpu: 1}\n"
# The cluster keeps no accounts, so squeue answers the plugin's one question, in sacct's words.
SACCT = """#!/bin/bash
[[ $* == *--name* ]] || exit 1
squeue --noheader --states all --format '%i|%T' --name "${@: -1}" | sed 's/CANCELLED/& by 0/'
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@pytest.fixture(autouse=True)
def _cluster():
    ours = shutil.which("scontrol") and "merflow-tests" in ask("scontrol", "show", "config")
    if not ours:
        pytest.skip("tests/slurm/start.sh has not been run")


def queue(folder):
    """The id, rule, state and megabytes of each job that a folder's runs have in the queue."""
    rows = (line.split(maxsplit=4) for line in ask("squeue", "-ho", "%i %k %T %m %Z").splitlines())
    return [
        (job, comment.removeprefix("rule_").partition("_wildcards")[0], state, memory)
        for job, comment, state, memory, directory in rows
        if directory == str(folder)
    ]


def test_a_study_keeps_to_its_gpus_survives_a_cancelled_job_and_equals_a_local_run(project):
    from tiny_demucs import write_tiny_demucs

    write_songs(project.folder / "songs")
    weights = write_tiny_demucs(project.folder / "weights")
    project.configure({"separator": "demucs"}, demucs={"model": weights})
    project.merflow("run", "--cores", "1")
    local = (project.folder / "results").rename(project.folder / "local")

    (project.folder / "partitions.yaml").write_text(PARTITIONS)
    (programs := project.folder / "bin").mkdir()
    (programs / "sacct").write_text(SACCT)
    (programs / "sacct").chmod(0o755)
    path = {"PATH": f"{programs}:{os.environ['PATH']}"}

    requests, most_gpus, cancelled = {}, 0, None
    # Fewer than the cluster has, so that it is the workflow that holds back.
    with running(project, *CLUSTER, "--resources", "gpu=2", env=path) as run:

        def watch():
            nonlocal most_gpus, cancelled
            jobs = queue(project.folder)
            live = [row for row in jobs if row[2] in ("PENDING", "RUNNING")]
            most_gpus = max(most_gpus, sum(rule == "gpu_batch" for _, rule, _, _ in live))
            for job, rule, state, _ in live:
                requests.setdefault(job, (rule, ask("scontrol", "show", "job", job)))
                if (rule, state, cancelled) == ("search_batch", "RUNNING", None):
                    ask("scancel", cancelled := job)
            return run.poll() is not None

        wait_until(watch, pause=0.5)
    assert run.returncode == 0, said(project)
    assert_same_tables(project.folder / "results" / "study", local / "study")

    assert most_gpus == 2
    assert {rule for rule, _ in requests.values()} >= {"survey", "gpu_batch", "shard"}
    for rule, description in requests.values():
        assert rule != "weights"
        assert ("gres:gpu" in description) == (rule == "gpu_batch")
        assert f"Partition={'gpu' if rule == 'gpu_batch' else 'cpu'} " in description
        assert "Requeue=1" in description
    first, retry = (
        int(description.partition("MinMemoryNode=")[2].partition("M")[0])
        for rule, description in requests.values()
        if rule == "search_batch"
    )
    assert retry == 2 * first
    assert said(project).count("CANCELLED") == 1
