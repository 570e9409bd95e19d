"""`merflow check`: the problems of a config and its data, and what a run would do."""

import math
import shutil
from collections import Counter
from pathlib import Path

from merflow.commands.directory import enter
from merflow.config import load_config, read_configs
from merflow.jobs.job import RESULTS, Job, count_by_rule
from merflow.jobs.planning.plan import Plan
from merflow.jobs.planning.study import Study
from merflow.jobs.running.costs import Costs
from merflow.jobs.running.gpus import visible_gpus
from merflow.jobs.running.whereabouts import usable_cores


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
    costs = Costs()
    jobs = count_by_rule(pending)
    seconds = dict.fromkeys(jobs, 0.0)
    for job in pending:
        seconds[job.rule] += costs.seconds(job)
    print(f"{'stage':32}{'jobs':>8}{'core-minutes':>14}")
    for rule, count in jobs.items():
        print(f"{rule:32}{count:8}{seconds[rule] / 60:14.1f}")
    cores = usable_cores()
    minutes = math.ceil(sum(seconds.values()) / 60 / cores)
    needed = sum(job.megabytes for job in pending)
    free = shutil.disk_usage(RESULTS if RESULTS.exists() else ".").free / 1e6
    print(
        f"\n{len(pending)} jobs: about {minutes} min on this machine's {cores} cores, and "
        f"{needed:,.0f} MB of disk.\nA stage that has not run here is reckoned for 30 s clips on a "
        f"CPU. GPUs found: {len(visible_gpus())}."
    )
    return [f"Only {free:,.0f} MB of disk is free."] if needed > free else []
