"""`merflow map`: a library as one page."""

from pathlib import Path

from merflow.commands.libraries import open_library, say
from merflow.jobs.applying.pages import write_map


def main(output: Path, library: Path | None, cache: Path | None) -> None:
    write_map(output, open_library(library, cache), library.stem if library else "Library")
    say(f"Open {output.absolute()}")
