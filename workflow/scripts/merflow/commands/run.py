"""`merflow run`: Snakemake on the workflow that the package carries, with a progress bar."""

import argparse
import codecs
import os
import sys
from pathlib import Path

from merflow.config import WORKFLOW, config_text, read_configs, read_yaml
from merflow.drafts import drafting
from merflow.jobs.fingerprint import digest


def main(snakemake_options: list[str]) -> None:
    """This process becomes Snakemake, so that a signal to the one is a signal to the other."""
    parser = argparse.ArgumentParser(prog="merflow run", add_help=False, allow_abbrev=False)
    parser.add_argument(
        "--configfile", "--configfiles", type=Path, nargs="+", action="extend", default=[]
    )
    known, options = parser.parse_known_args(snakemake_options)
    # Snakemake answers a missing file with a traceback, and a faulty one without its line.
    read_configs(known.configfile)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    directory = parser.parse_known_args(options)[0].directory
    files = [str(_legible(file, directory)) for file in known.configfile]

    # The user's options come last and so win. Options that take lists come first, so that they
    # cannot swallow a target.
    defaults = ["--configfile", *files] if files else []
    if {"-n", "--dry-run", "--dryrun"} & set(options):
        defaults += ["--quiet", "rules", "host"]
    snakefile = str(WORKFLOW / "Snakefile")
    command = [sys.executable, "-m", "snakemake", *defaults, "--snakefile", snakefile]
    os.execve(sys.executable, [*command, *options], os.environ | {"MERFLOW_PROGRESS": "1"})


def _legible(file: Path, directory: Path) -> Path:
    """The config, or a copy that cluster jobs see too: Snakemake takes only UTF-8 with keys."""
    has_keys = bool(read_yaml(file))
    if has_keys and not file.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return file
    text = config_text(file) if has_keys else "{}"
    copy = directory / ".snakemake" / "configs" / digest(text) / file.name
    with drafting(copy) as draft:
        draft.write_text(text, encoding="utf-8")
    return copy
