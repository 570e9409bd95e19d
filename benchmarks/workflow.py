"""What the workflow itself costs.

    python benchmarks/workflow.py overhead [--slurm]   against the same jobs in one process
    python benchmarks/workflow.py plan --songs 3554    a dry run, and a run with nothing to do

`--slurm` needs the cluster of tests/slurm/start.sh.
"""

import argparse
import filecmp
import importlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from merflow.config import load_config
from merflow.jobs.job import RESULTS, SONGS
from merflow.jobs.planning.plan import Plan
from merflow.jobs.running import timings
from merflow.jobs.running.pool import WORKER_SETTINGS
from speed.commands import pretend_finished, tiny_songs
from speed.inputs import project
from speed.measure import command, merflow

SLURM = (
    "--workflow-profile", "slurm", "--resources", "gpu=3", "--slurm-status-command", "squeue",
    "--slurm-init-seconds-before-status-checks", "5", "--seconds-between-status-checks", "5",
)  # fmt: skip
EVALUATION = {"folds": 5, "repeats": 1, "trials": 20, "top_x": [10, 50, 100]}
# SLURM starts a job's processes out of our sight, so each Python in a job notes its own CPU time.
METER = """
import atexit, os
if "SLURM_JOB_ID" in os.environ:
    atexit.register(lambda: print(sum(os.times()[:4]), file=open({log!r}, "a"), flush=True))
"""


def call_directly():
    """Every job of `config.yaml` in this process. Prints the CPU seconds of the songs' stages."""

    def make(job):
        for need in job.needs():
            if not need.done:
                make(need)
        job.output.parent.mkdir(parents=True, exist_ok=True)
        module, _, name = job.function.partition(":")
        getattr(importlib.import_module(module), name)(job.output, **job.arguments)

    plan = Plan(load_config({}))
    for shard in plan.shards:
        for job in (*shard.survey.needs(), *shard.table.needs()):
            if not job.done:
                make(job)
    print(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
    for job in plan.targets:
        make(job)


def overhead(scratch, songs, slurm):
    dataset = {"audio": str(Path(os.environ["MERFLOW_DATA"], "4qaed").absolute()), "limit": songs}
    direct = [sys.executable, Path(__file__).absolute(), "direct"]
    warm_up = project(
        dataset | {"limit": 8},
        scratch / "warm-up",
        evaluation=EVALUATION | {"folds": 2, "inner_folds": 2, "trials": 2},
    )
    command(warm_up, *direct)  # Fills numba's cache.

    local = project(dataset, scratch / "local", evaluation=EVALUATION)
    ours, _ = merflow(local, "run", "--cores", "2")
    with chdir(local):
        rest = sum(t.cpu_seconds for t in timings.recorded() if t.output.parents[1] != SONGS)
        megabytes = sum(file.stat().st_size for file in RESULTS.rglob("*")) / 1e6
    print(f"workflow: {ours:.1f} s, {rest:.1f} s of it in merging, learning and the report")
    print(f"results: {megabytes / songs:.2f} MB a clip", flush=True)

    alone = project(dataset, scratch / "alone", evaluation=EVALUATION)
    whole, _ = command(alone, *direct, env=WORKER_SETTINGS)
    stages = float((alone / "log").read_text().split()[0])
    print(f"one process: {whole:.1f} s, {stages:.1f} s of it in the songs' stages")
    print(f"ratio: {ours / whole:.2f}; stages alone: {(ours - rest) / stages:.2f}", flush=True)

    if slurm:
        cluster = project(dataset, scratch / "cluster", evaluation=EVALUATION)
        seconds = on_slurm(cluster)
        tables = [
            f.name for f in (local / "results/study").iterdir() if f.suffix in (".tsv", ".parquet")
        ]
        same, *others = filecmp.cmpfiles(
            local / "results/study", cluster / "results/study", tables, shallow=False
        )
        print(f"SLURM: {seconds:.1f} s, {seconds / ours:.2f} times the local run")
        print(f"{len(same)} tables are the same bytes; not: {[*others[0], *others[1]]}")


def on_slurm(folder):
    """CPU seconds of a run on the cluster, one of whose shards is cancelled halfway."""
    import psutil

    (folder / "sitecustomize.py").write_text(METER.format(log=str(folder / "seconds")))
    lost = 0.0

    def cancel_a_shard():
        nonlocal lost
        while not any(folder.glob("results/songs/*/voice.*")):
            time.sleep(1)
        queue = subprocess.check_output(["squeue", "-ht", "running", "-o", "%i %k %Z"], text=True)
        rows = (line.split(maxsplit=2) for line in queue.splitlines())
        job = next(job for job, rule, at in rows if "shard" in rule and at == str(folder))
        for process in psutil.process_iter(["cwd"]):
            if process.info["cwd"] == str(folder) and process.environ().get("SLURM_JOB_ID") == job:
                lost += sum(process.cpu_times()[:2])
        subprocess.run(["scancel", "--signal", "KILL", job], check=True)

    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    login, _ = merflow(folder, "run", *SLURM, env={"PYTHONPATH": path}, meanwhile=cancel_a_shard)
    return login + lost + sum(map(float, (folder / "seconds").read_text().split()))


def plan(scratch, songs, one_by_one):
    dataset = tiny_songs(songs, labelled=songs <= 20_000)  # A larger study is not scored.
    folder = project(dataset, scratch / "plan", limits={"batches": False} if one_by_one else {})
    line = "{}: {:.1f} s CPU, {:.0f} MB"
    print(line.format("first dry run, which hashes the files", *merflow(folder, "run", "-n")))
    print(line.format("a run with nothing to do", *merflow(pretend_finished(folder), "run")))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["overhead", "plan", "direct"])
    parser.add_argument("--songs", type=int, default=100)
    parser.add_argument("--slurm", action="store_true")
    parser.add_argument("--one-by-one", action="store_true", help="plan without batches")
    parser.add_argument("--keep", type=Path, help="a new folder to work in and keep")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (options.keep or Path(temporary)).absolute()
        scratch.mkdir(exist_ok=True)
        if options.what == "direct":
            call_directly()
        elif options.what == "overhead":
            overhead(scratch, options.songs, options.slurm)
        else:
            plan(scratch, options.songs, options.one_by_one)


if __name__ == "__main__":
    main()
