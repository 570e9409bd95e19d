"""Labelling many lyrics as a library: its time and memory at two sizes, killed once on the way.

    python benchmarks/labelling.py [--songs 5000] [--encoder NAME]

The lyrics are MoodyLyrics', made distinct by a numbered last line. The model learns Edmonds Dance.
"""

import argparse
import csv
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import yaml

EMOTIONS = ["Joy", "Trust", "Fear", "Surprise", "Sadness", "Disgust", "Anger", "Anticipation"]
KILL_AFTER_SHARDS = 20


def run(folder, config, kill=False):
    """CPU seconds of all the run's processes, and the most megabytes that any one of them held."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "merflow", "run", "--cores", "2"]
    process = psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    seconds, peak = {}, 0.0
    while process.poll() is None:
        try:
            for member in (process, *process.children(recursive=True)):
                seconds[member.pid] = sum(member.cpu_times()[:2])
                peak = max(peak, member.memory_info().rss / 1e6)
        except psutil.NoSuchProcess:
            continue
        if kill and len(list(folder.glob("results/work/library_shard/large*"))) > KILL_AFTER_SHARDS:
            process.send_signal(signal.SIGKILL)
        time.sleep(0.25)
    assert process.returncode == (-signal.SIGKILL if kill else 0)
    return sum(seconds.values()), peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--songs", type=int, default=5000)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    options = parser.parse_args()
    data = Path(os.environ["MERFLOW_DATA"]).resolve()
    with (data / "moodylyrics/moodylyrics4q.csv").open(encoding="utf-8") as file:
        lyrics = [row["Lyrics"] for row in csv.DictReader(file)]
    edmonds = {"labels": str(data / "edmonds/EdmondsDance.csv"), "columns": {"label": EMOTIONS}}
    config = {
        "datasets": {"edmonds": edmonds},
        "lyrics": {"model": options.encoder},
        "evaluation": {"protocols": ["nested"], "repeats": 1, "folds": 3},
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(folder, config)
        for name, count in (("small", options.songs // 10), ("large", options.songs)):
            (folder / name).mkdir()
            for number in range(count):
                text = f"{lyrics[number % len(lyrics)]}\n{name} {number}"
                (folder / name / f"{number}.txt").write_text(text, encoding="utf-8")
            config["libraries"] = {name: {"model": "edmonds", "songs": name}}
            parts = [run(folder, config, kill) for kill in [True] * (name == "large") + [False]]
            rows = len((folder / "results" / name / "predictions.tsv").read_text().splitlines()) - 1
            print(
                f"{count} lyrics, {rows} labelled in {len(parts)} run(s): "
                f"{sum(s for s, _ in parts):.0f} CPU s, at most {max(m for _, m in parts):.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
