"""`merflow run`: Snakemake on the workflow that the package carries, with a progress bar."""

import os
import sys

from merflow.config import WORKFLOW


def main(snakemake_options: list[str]) -> None:
    """This process becomes Snakemake, so that a signal to the one is a signal to the other."""
    # The user's options come last and so win. Options that take lists come first, so that they
    # cannot swallow a target.
    dry = {"-n", "--dry-run", "--dryrun"} & set(snakemake_options)
    defaults = ["--quiet", "rules"] if dry else []
    snakefile = str(WORKFLOW / "Snakefile")
    command = [sys.executable, "-m", "snakemake", *defaults, "--snakefile", snakefile]
    os.execve(
        sys.executable, [*command, *snakemake_options], os.environ | {"MERFLOW_PROGRESS": "1"}
    )
