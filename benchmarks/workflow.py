"""What the workflow itself costs.

    python benchmarks/workflow.py overhead [--slurm]   against the same jobs in one process
    python benchmarks/workflow.py plan --songs 3554    a dry run, and a run with nothing to do

`--slurm` needs the cluster of tests/slurm/start.sh.
"""

import argparse
import csv
import filecmp
import importlib
import os
import resource
import subprocess
import sys
import tempfile
import time
import wave
from contextlib import chdir
from pathlib import Path

import yaml

from merflow.config import load_config
from merflow.jobs.job import RESULTS, SONGS
from merflow.jobs.planning.plan import Plan
from merflow.jobs.running import timings
from merflow.jobs.running.pool import WORKER_SETTINGS

RUN = sys.executable, "-m", "merflow", "run"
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


def measure(folder, *command, env=None, meanwhile=lambda: None):
    """CPU seconds of a command and its children, its wall seconds, and its peak megabytes."""
    started = time.monotonic()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | (env or {}), stdout=log, stderr=log
        )
        meanwhile()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log").read_text())
    return usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1000


def project(folder, dataset, **sections):
    folder.mkdir(parents=True)
    config = {"datasets": {"study": {"separator": "spectral"} | dataset}} | sections
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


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
        scratch / "warm-up",
        dataset | {"limit": 8},
        evaluation=EVALUATION | {"folds": 2, "inner_folds": 2, "trials": 2},
    )
    measure(warm_up, *direct)  # Fills numba's cache.

    local = project(scratch / "local", dataset, evaluation=EVALUATION)
    ours, _, _ = measure(local, *RUN, "--cores", "2")
    with chdir(local):
        rest = sum(t.cpu_seconds for t in timings.recorded() if t.output.parents[1] != SONGS)
        megabytes = sum(file.stat().st_size for file in RESULTS.rglob("*")) / 1e6
    print(f"workflow: {ours:.1f} s, {rest:.1f} s of it in merging, learning and the report")
    print(f"results: {megabytes / songs:.2f} MB a clip", flush=True)

    alone = project(scratch / "alone", dataset, evaluation=EVALUATION)
    whole, _, _ = measure(alone, *direct, env=WORKER_SETTINGS)
    stages = float((alone / "log").read_text().split()[0])
    print(f"one process: {whole:.1f} s, {stages:.1f} s of it in the songs' stages")
    print(f"ratio: {ours / whole:.2f}; stages alone: {(ours - rest) / stages:.2f}", flush=True)

    if slurm:
        cluster = project(scratch / "cluster", dataset, evaluation=EVALUATION)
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
    login, _, _ = measure(folder, *RUN, *SLURM, env={"PYTHONPATH": path}, meanwhile=cancel_a_shard)
    return login + lost + sum(map(float, (folder / "seconds").read_text().split()))


def plan(scratch, songs, one_by_one):
    """On files of two samples each, since planning reads a song's content only once, to hash it."""
    (scratch / "songs").mkdir()
    rows = [(f"song-{n}", f"Q{n % 4 + 1}", f"artist-{n // 2}") for n in range(songs)]
    for number, (song, _, _) in enumerate(rows):
        with wave.open(str(scratch / "songs" / f"{song}.wav"), "wb") as file:
            file.setparams((1, 2, 22050, 2, "NONE", ""))
            file.writeframes(number.to_bytes(4))
    dataset = {"audio": str(scratch / "songs")}
    if songs <= 20_000:  # A larger study is not scored.
        with (scratch / "labels.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("song", "label", "artist"), *rows])
        dataset["labels"] = str(scratch / "labels.csv")
    folder = project(scratch / "plan", dataset, limits={"batches": False} if one_by_one else {})

    def show(name, *options):
        print(
            "{}: {:.1f} s CPU, {:.1f} s wall, {:.0f} MB".format(
                name, *measure(folder, *RUN, *options)
            ),
            flush=True,
        )

    show("first dry run, which hashes the files", "--dry-run")
    # A finished run is told by its last files alone, so empty ones stand for them.
    with chdir(folder):
        for publication in Plan(load_config({})).publications:
            last = [job.output for job in publication.job.needs()]
            for file in (*last, publication.job.output, *publication.files):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch()
    show("a run with nothing to do")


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
