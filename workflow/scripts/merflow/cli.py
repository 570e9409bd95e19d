"""The command line. It imports nothing heavy until it knows the command."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from merflow import __version__
from merflow.errors import InputError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="merflow", description="Music emotion recognition, from songs and labels to a report."
    )
    parser.add_argument("--version", action="version", version=f"merflow {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, purpose: str, *, study: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose)
        if study:
            command.add_argument(
                "--configfile", "--configfiles", type=Path, nargs="+", action="extend", default=[],
                metavar="FILE", help="default: config.yaml here, or else the demo",
            )  # fmt: skip
            command.add_argument(
                "--directory", "-d", type=Path, default=Path(),
                help="where results/ lies and the config's relative paths start",
            )  # fmt: skip
        return command

    init = add("init", "write a config for the songs in a folder")
    init.add_argument("folder", type=Path)
    init.add_argument(
        "--output", "-o", type=Path, default=Path("config.yaml"), help="default: %(default)s"
    )

    add("check", "read the config and the data; print the problems and the plan", study=True)
    add("run", "run the workflow; takes any option of snakemake")

    clean = add("clean", "list the results that none of the given configs uses", study=True)
    clean.add_argument("--delete", action="store_true", help="remove them")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["run"]:
        options = {"command": "run", "snakemake_options": words[1:]}
    else:
        options = vars(build_parser().parse_args(words))
    command = importlib.import_module(f"merflow.commands.{options.pop('command')}")
    try:
        return int(command.main(**options) or 0)
    except InputError as error:
        print(f"merflow: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
