"""Running the real workflow on a few short songs."""

import csv
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import soundfile
import yaml

from merflow.audio.signal import RATE
from merflow.config import WORKFLOW
from merflow.demo.compose import compose
from merflow.demo.synthesis import render
from merflow.report.sheets import read_tsv

QUICK = {
    "protocols": ["nested"], "folds": 2, "inner_folds": 2, "repeats": 1, "trials": 3, "top_x": [5],
}  # fmt: skip


def write_song(path, mood="Q1", seed=0, seconds=2.0):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sum(render(compose(mood, seed, seconds), seed).values()), RATE)


def write_songs(folder, count=8, seconds=2.0):
    """`song-0.wav` and on, of the classes Q1 and Q3 in turn, and `labels.csv`."""
    rows = [(f"song-{n}", ("Q1", "Q3")[n % 2], f"artist-{n}") for n in range(count)]
    for seed, (song, mood, _) in enumerate(rows):
        write_song(folder / f"{song}.wav", mood, seed, seconds)
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("song", "label", "artist"), *rows])


@dataclass
class Project:
    """A user's working folder. `checkout` is the merflow that it runs."""

    folder: Path
    checkout: Path = WORKFLOW

    def configure(self, dataset=None, **sections):
        """Write `config.yaml`, with one dataset, `study`, of the songs in `songs/`."""
        study = {
            "audio": "songs",
            "labels": "songs/labels.csv",
            "separator": "spectral",
            "feature_sets": ["percussion"],
        } | (dataset or {})
        study = {key: value for key, value in study.items() if value is not None}
        config = {"datasets": {"study": study}, "evaluation": QUICK} | sections
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def copy_checkout(self, name="checkout"):
        """From now on run a copy of merflow, which the test may edit. Returns its package."""
        self.checkout = self.folder / name
        for part in ("rules", "profiles", "config", "envs", "workflow"):
            # With its times and caches, so that numba need not compile again.
            shutil.copytree(WORKFLOW / part, self.checkout / part)
        shutil.copy2(WORKFLOW / "Snakefile", self.checkout)
        return self.checkout / "workflow" / "scripts" / "merflow"

    def snakemake(self, *options, **more):
        snakefile = ["--snakefile", self.checkout / "Snakefile"]
        return self._python("snakemake", "--cores", "2", *snakefile, *options, **more)

    def merflow(self, *words, **more):
        return self._python("merflow", *words, **more)

    def _python(self, module, *words, check=True, env=None):
        path = {"PYTHONPATH": str(self.checkout / "workflow" / "scripts")}
        done = subprocess.run(
            [sys.executable, "-m", module, *map(str, words)],
            cwd=self.folder,
            env=os.environ | path | {"CUDA_VISIBLE_DEVICES": ""} | (env or {}),
            capture_output=True,
            text=True,
            check=False,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def planned(self, *options):
        """How many jobs of each rule a dry run lists."""
        lines = self.snakemake(*options, "--dry-run", "--quiet", "rules").stdout.splitlines()
        rows = (line.split() for line in lines)
        counts = {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdigit()}
        return {rule: count for rule, count in counts.items() if rule not in ("total", "all")}

    def table(self, name, dataset="study"):
        return read_tsv(self.folder / "results" / dataset / f"{name}.tsv")
