"""`merflow clean`: list, and on request remove, the results that no config uses."""

from pathlib import Path

from merflow.commands.directory import enter
from merflow.config import load_config, read_yaml
from merflow.jobs.planning.cleaning import remove, unused
from merflow.jobs.planning.plan import Plan
from merflow.jobs.running.lock import lock_results


def main(configfile: list[Path], directory: Path, delete: bool) -> None:
    """Each config is a study of its own, and what any of them uses is kept."""
    given = {str(file): read_yaml(file) for file in configfile} or {"the config": {}}
    enter(directory)
    with lock_results():
        files = unused([Plan(load_config(config, name)) for name, config in given.items()])
        kinds: dict[str, list[int]] = {}
        for kind, file in files:
            kinds.setdefault(kind, []).append(file.lstat().st_size)
        for kind, sizes in sorted(kinds.items()):
            print(f"{len(sizes):8} files {sum(sizes) / 1e6:10.1f} MB  {kind}")
        if not files:
            print("Every result is in use.")
        elif delete:
            remove(file for _, file in files)
            print(f"Removed {len(files)} files.")
        else:
            print("Nothing was removed. Add --delete to remove these.")
