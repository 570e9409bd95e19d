"""`merflow run`: Snakemake on the workflow that the package carries, with a progress bar."""

import argparse
import os
import sys
from pathlib import Path

from merflow.config import WORKFLOW, read_configs


def main(snakemake_options: list[str]) -> None:
    """This process becomes Snakemake, so that a signal to the one is a signal to the other."""
    _check_config_files(snakemake_options)
    # The user's options come last and so win. Options that take lists come first, so that they
    # cannot swallow a target.
    dry = {"-n", "--dry-run", "--dryrun"} & set(snakemake_options)
    defaults = ["--quiet", "rules"] if dry else []
    snakefile = str(WORKFLOW / "Snakefile")
    command = [sys.executable, "-m", "snakemake", *defaults, "--snakefile", snakefile]
    os.execve(
        sys.executable, [*command, *snakemake_options], os.environ | {"MERFLOW_PROGRESS": "1"}
    )


def _check_config_files(options: list[str]) -> None:
    """Snakemake answers a missing file with a traceback, and a faulty one without its line."""
    parser = argparse.ArgumentParser(prog="merflow run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", type=Path, nargs="+", default=[])
    read_configs(parser.parse_known_args(options)[0].configfile)
