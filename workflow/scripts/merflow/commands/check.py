"""`merflow check`: the problems of a config and its data, and what a run would do."""

import os
import shutil
from collections import Counter
from pathlib import Path

from merflow.commands.configs import enter, read_configs
from merflow.config import load_config
from merflow.jobs import timings
from merflow.jobs.job import SONGS, Job
from merflow.jobs.plan import Plan
from merflow.jobs.pool import visible_gpus
from merflow.jobs.study import Study


def main(configfile: list[Path], directory: Path) -> int:
    given = read_configs(configfile)
    enter(directory)
    plan = Plan(load_config(given, ", ".join(map(str, configfile)) or "the config"))
    for study in plan.studies:
        _describe(study)
    pending = plan.pending()
    problems = plan.problems(pending)
    if pending:
        problems += _estimate(pending)
    else:
        print("All results are up to date.")
    for problem in problems:
        print(f"Problem: {problem}")
    return int(bool(problems))


def _describe(study: Study) -> None:
    table = study.table
    groups = len({song.group for song in table.songs})
    print(f"{study.name}: {len(table.songs)} songs, of {groups} artists or groups")
    if table.kind == "single":
        counts = Counter(song.label for song in table.songs)
        print("  classes: " + ", ".join(f"{name} ({counts[name]})" for name in table.classes))
    elif study.labelled:
        print(
            f"  {'labels' if table.kind == 'multi' else 'dimensions'}: {', '.join(table.classes)}"
        )
    else:
        print("  no labels, so the result is the feature table")
    print(f"  feature sets: {', '.join(study.parts)}")
    if study.labelled:
        print(f"  protocols: {', '.join(study.evaluation.protocols)}")
    for role, method in study.back_ends().items():
        print(f"  {role}: {method}")
    for remark in table.remarks:
        print(f"  note: {remark}")
    for song, reason in table.skipped:
        print(f"  skipped {song}: {reason}")
    print()


def _estimate(pending: list[Job]) -> list[str]:
    """Print the time and disk that the jobs will take, and say if the disk is too small."""
    measured: dict[str, list[float]] = {}
    for timing in timings.recorded():
        if timing.output.parent.parent == SONGS:
            measured.setdefault(timing.output.name.rpartition("-")[0], []).append(
                timing.wall_seconds
            )
    usual = {rule: sum(times) / len(times) for rule, times in measured.items()}
    jobs: Counter[str] = Counter()
    seconds: dict[str, float] = {}
    for job in reversed(pending):
        jobs[job.rule] += 1
        seconds[job.rule] = seconds.get(job.rule, 0) + usual.get(job.rule, job.seconds)
    print(f"{'stage':32}{'jobs':>8}{'core-minutes':>14}")
    for rule, count in jobs.items():
        print(f"{rule:32}{count:8}{seconds[rule] / 60:14.1f}")
    cores = os.cpu_count() or 1
    needed, free = sum(job.megabytes for job in pending), shutil.disk_usage(".").free / 1e6
    print(
        f"\n{len(pending)} jobs: about {sum(seconds.values()) / 60 / cores:.0f} minutes on this "
        f"machine's {cores} cores, and {needed:,.0f} MB of disk.\nA stage that has not run here is "
        f"reckoned for 30 s clips on a CPU. GPUs found: {len(visible_gpus())}."
    )
    return [f"Only {free:,.0f} MB of disk is free."] if needed > free else []
