"""Clusters: the workflow on a large table, false alarms on noise, and placing songs."""

import argparse
import contextlib
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import yaml
from sklearn.metrics import adjusted_rand_score

from merflow.clusters.search import find_clusters
from merflow.clusters.settings import Clusters
from merflow.clusters.training import held_out
from merflow.report.sheets import read_tsv
from speed.inputs import clustered_table


def scale(options):
    """The whole workflow with `clusters: {}`, from a Parquet table to the report."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table, truth = clustered_table(options.songs, options.features)
        table.rename_axis("song").reset_index().to_parquet(folder / "table.parquet")
        del table
        config = {"datasets": {"large": {"features": "table.parquet", "clusters": {}}}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "merflow", "run", "--cores", str(options.cores)]
        start, peak = time.monotonic(), 0
        with subprocess.Popen(command, cwd=folder) as run:
            while run.poll() is None:
                with contextlib.suppress(psutil.NoSuchProcess):
                    processes = psutil.Process().children(recursive=True)
                    peak = max(peak, sum(process.memory_info().rss for process in processes))
                time.sleep(0.2)
        if run.returncode:
            sys.exit(run.returncode)
        usage, results = resource.getrusage(resource.RUSAGE_CHILDREN), folder / "results" / "large"
        print(read_tsv(results / "timings.tsv").to_string(index=False))
        print(f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {time.monotonic() - start:.0f} s wall")
        print(f"peak of all processes together: {peak / 2**30:.1f} GB")
        found = read_tsv(results / "clusters.tsv")["cluster"]
        print(f"{found.max()} clusters, adjusted Rand {adjusted_rand_score(truth, found):.3f}")


def noise(_):
    """How often the defaults find clusters among independent features."""
    random = np.random.default_rng(1)
    kinds = (random.standard_normal, random.random, random.standard_exponential)
    cases = list(product((30, 100, 300), (3, 30, 300), kinds))
    alarms = 0
    for songs, features, draw in cases:
        table = pd.DataFrame(draw((songs, features))).add_prefix("f")
        if count := find_clusters(table, Clusters()).partition.max():
            alarms += 1
            print(f"{count} clusters in {songs} × {features} of {draw.__name__}")
    print(f"clusters in {alarms} of {len(cases)} tables")


def place(options):
    """Clusters of a finished study's songs, and how many held-out ones the network places."""
    features = pd.read_parquet(options.results / "features.parquet").set_index("song")
    features = features.select_dtypes("number").filter(regex=options.columns)
    songs = read_tsv(options.results / "songs.tsv").set_index("song").loc[features.index]
    print(f"{len(features)} songs × {features.shape[1]} features")
    for text in options.settings:
        start = time.process_time()
        found = find_clusters(features, Clusters(**yaml.safe_load(text)))
        placed = held_out(features, found.partition, songs["group"].to_numpy(), 0)
        tested = placed > 0
        print(f"{text}: {time.process_time() - start:.0f} CPU s")
        print(found.candidates.query("chosen == 1").round(3).T.to_string(header=False))
        print(f"sizes {np.bincount(found.partition)}")
        print(f"placed {np.mean(placed[tested] == found.partition[tested]):.3f} of {tested.sum()}")
        print(
            f"adjusted Rand with labels {adjusted_rand_score(songs['label'], found.partition):.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    own = {}
    for command in (scale, noise, place):
        own[command] = commands.add_parser(command.__name__, help=command.__doc__)
        own[command].set_defaults(command=command)
    own[scale].add_argument("--songs", type=int, default=33_000)
    own[scale].add_argument("--features", type=int, default=2441)
    own[scale].add_argument("--cores", type=int, default=2)
    own[place].add_argument("results", type=Path, help="a dataset's folder under results/")
    own[place].add_argument("settings", nargs="+", help="`clusters` in YAML, as '{counts: [7]}'")
    own[place].add_argument("--columns", default="^(?!.*embedding)", help="a regular expression")
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
