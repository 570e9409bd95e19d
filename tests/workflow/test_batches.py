"""Batches change what Snakemake sees, and never the results."""

import csv

import numpy as np
import soundfile

from live_runs import assert_same_tables
from merflow.jobs.songs.feature_sets import BUILT_IN
from workflows import write_songs

CLUSTER = "--workflow-profile", "slurm", "--resources", "gpu=3"
ON_LOGIN_NODE = {"weights", "cohort", "features", "summary", "report_study"}
PEAK = "def extract(mix):\n    return {{'dynamics.peak': float(mix.max()) * {}}}\n"


def made(folder):
    return {file.relative_to(folder): file.stat().st_mtime_ns for file in folder.glob("songs/*/*")}


def test_batches_make_the_same_files_and_an_edit_still_reruns_one_stage(project):
    write_songs(project.folder / "songs")
    (project.folder / "peak.py").write_text(PEAK.format(1))
    study = {"feature_sets": ["percussion", "peak"]}
    results = project.folder / "results"
    project.configure(study, extractors=["peak.py"])
    project.merflow("run", "--cores", "1")
    one_by_one = results.rename(project.folder / "one-by-one")

    project.configure(study, extractors=["peak.py"], limits={"batches": True})
    said = project.snakemake().stderr
    assert "rule shard:" in said
    assert "rule mix:" not in said
    assert "rule search:" not in said
    assert_same_tables(results / "study", one_by_one / "study")
    before = made(results)
    assert before.keys() == made(one_by_one).keys()

    (project.folder / "peak.py").write_text(PEAK.format(2))
    searches = set(results.glob("work/search/*"))
    project.snakemake("--until", "search_batch")
    assert [new.name.split(".")[1] for new in set(results.glob("work/search/*")) - searches] == [
        "peak"
    ]
    changed = made(results).items() - before.items()
    assert [path.name.partition("-")[0] for path, _ in changed] == ["own.peak"] * 8


def test_the_plan_for_merge_has_at_most_150_submissions(project):
    songs = project.folder / "songs"
    songs.mkdir()
    rows = [(f"song-{n}", f"Q{n % 4 + 1}", f"artist-{n // 2}") for n in range(3554)]
    for number, (song, _, _) in enumerate(rows):
        soundfile.write(songs / f"{song}.wav", np.array([number, 0], np.int16), 22050)
    with (songs / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("song", "label", "artist"), *rows])
    (project.folder / "weights.th").write_text("never loaded")
    weights = {"model": "weights.th"}
    sets = [name for name in BUILT_IN if "lyrics" not in name] + ["percussion"]
    project.configure(
        {"separator": "demucs", "feature_sets": sets},
        demucs=weights,
        embedding=weights,
        evaluation={"repeats": 10},
    )
    plan = project.planned(*CLUSTER)
    assert plan["survey"] == plan["gpu_batch"] == plan["shard"] == 16
    assert plan["search_batch"] == len(sets)
    assert sum(count for rule, count in plan.items() if rule not in ON_LOGIN_NODE) <= 150
