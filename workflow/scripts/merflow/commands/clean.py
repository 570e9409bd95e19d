"""`merflow clean`: list, and on request remove, the results that no config uses."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from merflow.commands.directory import enter
from merflow.config import OWN_CONFIG, asks_for_work, load_config, merge, read_configs
from merflow.errors import InputError
from merflow.jobs.job import RESULTS
from merflow.jobs.planning.cleaning import remove, unused
from merflow.jobs.planning.plan import Plan
from merflow.jobs.running.lock import lock_results
from merflow.report.wording import count


def main(configfile: list[Path], directory: Path, delete: bool) -> None:
    """What any of the configs uses is kept."""
    given = [(str(file), read_configs([file])) for file in configfile]
    enter(directory)
    if not RESULTS.exists():
        print(f"There is no {RESULTS.absolute()}, so there is nothing to clean.")
        return
    # Other commands fall back on the demo, to which every other study's results look unused.
    if not (configs := list(_readings(given or [("the config", {})]))):
        raise InputError(
            f"What is in use cannot be told, since there is no {OWN_CONFIG.absolute()}. Give "
            f"--configfile every config that writes to {RESULTS}/."
        )
    with lock_results():
        plans, planned = [], []
        for name, config in configs:
            if config not in planned:
                planned.append(config)
                plans.append(Plan(load_config(config, name)))
        # As `run` reads the same arguments. Configs of separate studies need not fit together.
        together: dict[str, Any] = reduce(merge, (config for _, config in given), {})
        if together not in planned:
            with suppress(InputError):
                plans.append(Plan(load_config(together)))
        files = unused(plans)
        kinds: dict[str, list[int]] = {}
        for kind, file in files:
            kinds.setdefault(kind, []).append(file.lstat().st_size)
        for kind, sizes in sorted(kinds.items()):
            print(f"{count(len(sizes), 'file'):>14} {sum(sizes) / 1e6:10.1f} MB  {kind}")
        if not files:
            print("Every result is in use.")
        elif delete:
            remove(file for _, file in files)
            print(f"Removed {count(len(files), 'file')}.")
        else:
            print("Nothing was removed. Add --delete to remove these.")


def _readings(given: list[tuple[str, dict[str, Any]]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each config that a run may have had: a file alone, with one amendment, or with all so far."""
    base: dict[str, Any] = {}
    amended = base
    for name, config in given:
        if asks_for_work(config):
            base = amended = config
            yield name, config
            continue
        if OWN_CONFIG.exists():
            yield name, config
        amended = merge(amended, config)
        if base or OWN_CONFIG.exists():
            yield from ((name, merge(base, config)), (name, amended))
