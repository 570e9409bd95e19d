"""The command line. It imports nothing heavy until it knows the command."""

import argparse
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from merflow import __version__
from merflow.collector import collect_seldom
from merflow.errors import InputError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="merflow",
        description="Music emotion recognition, from songs and labels to a report.",
        epilog="Start with `merflow init FOLDER`. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"merflow {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, purpose: str, *, config: str = "") -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose)
        if config:
            command.add_argument(
                "--configfile", "--configfiles", type=Path, nargs="+", action="extend", default=[],
                metavar="FILE", help=f"default: {config}",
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
    init.add_argument(
        "--separator", choices=("demucs", "spectral"),
        help="default: demucs, which downloads its weights and wants a GPU; spectral needs neither",
    )  # fmt: skip

    or_demo = "config.yaml here, or else the demo"
    add("check", "read the config and the data; print the problems and the plan", config=or_demo)
    run = add("run", "run the workflow; takes any option of snakemake", config=or_demo)
    run.add_argument("--cores", metavar="N", help="default: all")
    run.add_argument("--resources", metavar="gpu=N", help="the most GPU jobs at once")
    run.add_argument("--dry-run", "-n", action="store_true", help="only count the jobs")
    run.epilog = "`snakemake --help` lists the other options."

    clean = add("clean", "list the results that no given config uses", config="config.yaml here")
    clean.add_argument("--delete", action="store_true", help="remove them")

    _predict_options(add("predict", "label songs with a saved model"))

    playlist = add("playlist", "write M3U8 for a mood, or for a journey through several")
    playlist.add_argument(
        "moods", nargs="+", metavar="MOOD",
        help="a class or label, a name such as happy, or values such as valence=0.8,arousal=0.2",
    )  # fmt: skip
    playlist.add_argument("--count", "-n", type=_positive, default=20, help="default: %(default)s")
    playlist.add_argument("--output", "-o", type=Path, help="default: standard output")

    similar = add("similar", "list the songs that are nearest in emotion to one song")
    similar.add_argument("song", help="its path, or words of its artist, title or file name")
    similar.add_argument("--count", "-n", type=_positive, default=10, help="default: %(default)s")
    similar.add_argument("--other-artists", action="store_true", help="leave out its own artists")
    similar.add_argument("--format", dest="form", choices=("tsv", "json", "m3u8"), default="tsv")

    page = add("map", "draw a library as one page, with search, filters and a player")
    page.add_argument(
        "--output", "-o", type=Path, default=Path("map.html"), help="default: %(default)s"
    )
    for command in (playlist, similar, page):
        _library_options(command, "default: all songs that the latest model has labelled")
    return parser


def _predict_options(predict: argparse.ArgumentParser) -> None:
    option = predict.add_argument
    option("model", type=Path, metavar="MODEL", help="such as results/<dataset>/model.merflow")
    option("paths", type=Path, nargs="+", metavar="PATH", help="files, folders or a table")
    option("--format", dest="form", choices=("tsv", "json"), default="tsv")
    option("--explain", action="store_true", help="name the features that decided")
    option("--timeline", action="store_true", help="an answer for each window, and a plot")
    option("--step", type=float, metavar="SECONDS", help="between windows; default: half of one")
    option(
        "--plots", type=Path, default=Path("timelines"), metavar="FOLDER",
        help="for the timelines' plots; default: %(default)s",
    )  # fmt: skip
    option("--write-tags", action="store_true", help="set each audio file's mood tag")
    _library_options(predict, "add the answers to this file; default: one in the cache")
    option("--cores", type=_positive, default=0, help="default: all")
    option(
        "--configfile", type=Path, action="append", default=[], metavar="FILE",
        help="a config that names the extractors and weights that the model was trained with",
    )  # fmt: skip
    option(
        "--extractor", type=Path, action="append", default=[], metavar="FILE",
        help="an extractor of your own that the model needs",
    )  # fmt: skip
    option("--id-column", metavar="NAME", help="of a table, if the usual names leave doubt")
    option("--allow-changed", action="store_true", help="go on if an extractor's features changed")


def _library_options(command: argparse.ArgumentParser, library: str) -> None:
    command.add_argument("--library", type=Path, metavar="FILE", help=library)
    command.add_argument(
        "--cache", type=Path, metavar="FOLDER",
        help="default: ~/.cache/merflow; a study's results folder also lends its features",
    )  # fmt: skip


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    match words:
        case ["check" | "run" | "clean", file, *_] if re.fullmatch(r"[^-].*\.ya?ml", file):
            build_parser().error(f"name a config with --configfile, as in `--configfile {file}`")
    if words[:1] == ["run"] and words[1:] not in (["-h"], ["--help"]):
        options = {"command": "run", "snakemake_options": words[1:]}
    else:
        options = vars(build_parser().parse_args(words))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name need not be valid text.
    collect_seldom()
    command = importlib.import_module(f"merflow.commands.{options.pop('command')}")
    try:
        return int(command.main(**options) or 0)
    except InputError as error:
        print(f"merflow: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # A reader such as `head` has seen enough. Python must not try to flush to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if not error.filename:
            raise
        print(f"merflow: {error.filename}: {error.strerror}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
