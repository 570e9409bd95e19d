"""Planning, extraction and a study, each from start to end."""

import json
import os
import shutil
import sys
import wave
from contextlib import chdir
from functools import cache, partial
from pkgutil import resolve_name

import numpy as np
import pandas as pd

import merflow
from merflow.config import WORKFLOW, load_config
from merflow.jobs.planning.plan import Plan
from speed import audio_peers, inputs, measure
from speed.inputs import new_folder, project
from speed.table import Case

QUICK = {"protocols": ["nested"], "folds": 2, "inner_folds": 2, "repeats": 1, "trials": 10}
STAGES = 15
PLAIN_SNAKEFILE = f"""
rule all:
    input: expand("results/{{song}}/{{stage}}", song=range(config["songs"]), stage=range({STAGES}))

rule stage:
    output: touch("results/{{song}}/{{stage}}")
"""


def snakemake(folder, *words):
    return measure.command(folder, sys.executable, "-m", "snakemake", *words)


def run(folder):
    return measure.merflow(folder, "run", "--cores", 1)


def tiny_songs(songs, labelled=True):
    """A dataset of files of two samples: planning reads a song's content once, to hash it."""
    folder = new_folder()
    for number in range(songs):
        with wave.open(str(folder / f"song-{number}.wav"), "wb") as file:
            file.setparams((1, 2, 22050, 2, "NONE", ""))
            file.writeframes(number.to_bytes(4))
    if not labelled:
        return {"audio": str(folder)}
    rows = [(f"song-{n}", f"Q{n % 4 + 1}", f"artist-{n // 2}") for n in range(songs)]
    pd.DataFrame(rows, columns=["song", "label", "artist"]).to_csv(
        folder / "labels.csv", index=False
    )
    return {"audio": str(folder), "labels": str(folder / "labels.csv")}


def pretend_finished(folder):
    """A finished run is told by its last files alone, so empty ones stand for them."""
    with chdir(folder):
        for publication in Plan(load_config({})).publications:
            last = [job.output for job in publication.job.needs()]
            for file in (*last, publication.job.output, *publication.files):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch()
    return folder


@cache
def datasets(large):
    return [tiny_songs(inputs.rows(large))]


@cache
def finished(large):
    return [pretend_finished(project(dataset)) for dataset in datasets(large)]


@cache
def finished_4qaed(_):
    """The real files, with all ten feature sets of the published study."""
    (folder := new_folder()).joinpath("data").symlink_to(inputs.data())
    shutil.copyfile(WORKFLOW / "config" / "4qaed.yaml", folder / "config.yaml")
    return [pretend_finished(folder)]


@cache
def _plain_workflow(songs, done):
    """A file for each song×stage, as merflow has, in the plainest Snakefile."""
    (folder := new_folder()).joinpath("Snakefile").write_text(PLAIN_SNAKEFILE)
    (folder / "config.json").write_text(json.dumps({"songs": songs}))
    for song in range(songs * done):
        (results := folder / "results" / str(song)).mkdir(parents=True)
        for stage in range(STAGES):
            (results / str(stage)).touch()
    return folder


def plain_snakemake(_, done):
    words = "--cores", 1, "--configfile", "config.json", "--quiet", "all"
    return snakemake(_plain_workflow(inputs.ROWS, done), *words, *["--dry-run"] * (not done))


def one_song(large):
    return inputs.mp3s(large)[:1]


def extract_in_workflow(path):
    return run(project({"audio": str(path.parent), "feature_sets": ["all"]}))


@cache
def table_files(large):
    [(cohort, frame)] = inputs.tables(large)
    songs, folder = [f"song-{song}" for song in cohort.songs], new_folder()
    frame.assign(song=songs).to_parquet(folder / "table.parquet")
    labels = pd.DataFrame({"song": songs, "label": np.take(cohort.classes, cohort.targets)})
    labels.to_csv(folder / "labels.csv", index=False)
    return [folder / "table.parquet"]


_studies = {}


def study(table):
    dataset = {"features": str(table), "labels": str(table.with_name("labels.csv"))}
    _studies[table] = project(dataset, evaluation=QUICK)
    return run(_studies[table])


def studied(large):
    """The folders of finished studies of the tables."""
    for table in set(table_files(large)) - set(_studies):
        study(table)
    return [_studies[table] for table in table_files(large)]


@cache
def _report_job(folder):
    with chdir(folder):
        return Plan(load_config({})).publications[0].job


def reports(large):
    return [(folder, _report_job(folder)) for folder in studied(large)]


def report(given):
    folder, job = given
    with chdir(folder):
        resolve_name(job.function)(job.output, **job.arguments)


def peers_in_a_script(path):
    script = "import sys, speed.audio_peers as peers; peers.all_features(sys.argv[1])"
    paths = os.pathsep.join(sys.path)
    return measure.command(
        new_folder(), sys.executable, "-c", script, path, env={"PYTHONPATH": paths}
    )


CHAINED = {"the audio peers, chained": audio_peers.all_features}
SCRIPT = {"a script of the audio peers": peers_in_a_script}

CASES = [
    Case(
        "help",
        lambda _: [new_folder()],
        lambda folder: measure.merflow(folder, "--help"),
        {"`snakemake --help`": lambda folder: snakemake(folder, "--help")},
        large=False,
    ),
    Case(
        "check",
        datasets,
        lambda dataset: measure.merflow(project(dataset), "check"),
        {"a plain Snakefile's dry run": partial(plain_snakemake, done=False)},
        large_peer=False,
    ),
    Case(
        "nothing-to-do",
        finished,
        run,
        {"a plain Snakefile": partial(plain_snakemake, done=True)},
        large_peer=False,
    ),
    Case("4qaed-done", finished_4qaed, run, large=False),
    Case("extract-python", one_song, lambda p: merflow.extract(p), CHAINED, large_peer=False),
    Case("extract-workflow", one_song, extract_in_workflow, SCRIPT, large_peer=False),
    Case("study-workflow", table_files, study),
    Case("report", reports, report),
]
