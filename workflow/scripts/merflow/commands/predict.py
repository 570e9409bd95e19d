"""`merflow predict`: a saved model's answers on standard output, and all else on standard error."""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich import progress
from rich.console import Console

from merflow.apply.answers import Analysis, Answer, note
from merflow.apply.cataloguing import track_of
from merflow.apply.library import Track, read_library
from merflow.apply.records import Sheet, rounded
from merflow.apply.tags import write_mood
from merflow.commands.libraries import emit, say
from merflow.config import read_configs
from merflow.errors import InputError, UnusableError
from merflow.jobs.applying.cache import Cache
from merflow.jobs.applying.model import Model, own_config
from merflow.jobs.applying.shelving import about, shelve
from merflow.report.cells import line
from merflow.report.wording import QUADRANTS, are_quadrants, count

_SECONDS_BETWEEN_LINES = 30


def main(
    model: Path,
    paths: list[Path],
    form: str,
    explain: bool,
    timeline: bool,
    step: float | None,
    plots: Path,
    write_tags: bool,
    library: Path | None,
    cache: Path | None,
    cores: int,
    configfile: list[Path],
    extractor: list[Path],
    id_column: str | None,
    allow_changed: bool,
) -> int:
    """Fails if no song could be judged, or if one failed through no fault of its own."""
    config = own_config(read_configs(configfile))
    config = config.model_copy(update={"extractors": [*config.extractors, *extractor]})
    applied = Model(model, config, Cache.at(cache), say, allow_changed)
    if timeline and (library or write_tags):
        raise InputError("`--library` and `--write-tags` are for whole songs: omit `--timeline`.")
    if step is not None and not timeline:
        raise InputError("`--step` needs `--timeline`.")
    windows = applied.timeline_windows(step) if timeline else None
    if library and library.exists():
        read_library(library)  # So that no other kind of file is overwritten, hours from now.
    say(about(applied.description))

    found = applied.find(paths)
    printer = _Printer(Sheet(applied.saved, explain, timeline), form)
    tracks: list[Track] = []
    plotted: set[Path] = set()
    failed = False
    with applied.crew(cores) as crew:
        results = applied.answers(found, crew, timeline=windows, id_column=id_column)
        for result in _with_progress(results, len(found.songs) + len(found.skipped)):
            if message := note(result):
                say(message)
            if isinstance(result, Analysis):
                failed |= result.failed
                continue
            printer.add(result)
            if timeline:
                from merflow.jobs.applying.pages import write_timeline

                plotted.add(write_timeline(plots, result, applied.saved.fitted, plotted))
            elif result.analysis.song.files.keys() - {"features"}:
                tracks.append(track_of(result, applied.saved, applied.hashes))
                if write_tags and "audio" in result.analysis.song.files:
                    _tag(tracks[-1], applied.classes)
    printer.close()
    if tracks:
        shelve(library or applied.cache.libraries / f"{applied.key}.json", applied, tracks)
    if plotted:
        say(f"Wrote {count(len(plotted), 'plot')} to {plots}.")
    return int(failed or not printer.answered)


class _Printer:
    """Each answer is written as it comes, so that a long run can be followed or cut short."""

    def __init__(self, sheet: Sheet, form: str) -> None:
        self._sheet, self._json = sheet, form == "json"
        self.answered = 0

    def add(self, answer: Answer) -> None:
        if self._json:
            emit((",\n" if self.answered else "[\n") + json.dumps(self._sheet.record(answer)))
        else:
            rows = [self._sheet.header] * (not self.answered) + self._sheet.rows(answer)
            emit("".join(line(map(rounded, row)) for row in rows))
        self.answered += 1

    def close(self) -> None:
        if self._json:
            emit("\n]\n" if self.answered else "[]\n")


def _tag(track: Track, classes: list[str]) -> None:
    """A quadrant is written as its everyday name, and continuous values as `valence=0.62`."""
    values = [f"{name}={value:.3g}" for name, value in zip(classes, track.values, strict=True)]
    moods = track.labels
    if are_quadrants(classes):
        moods = [QUADRANTS[label.upper()] for label in moods]
    try:
        write_mood(Path(track.path), moods or values)
    except UnusableError as error:
        say(f"{track.path} was not tagged: {error}.")


def _with_progress(results: Iterable[Answer | Analysis], total: int) -> Iterator[Answer | Analysis]:
    """A bar on a terminal, and in a log a line now and then."""
    console = Console(stderr=True)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    bar = progress.Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task, last = bar.add_task("", total=total or None), time.monotonic()
    with bar:
        for done, result in enumerate(results, 1):
            bar.update(task, completed=done, visible=False, refresh=True)
            yield result
            bar.update(task, visible=True)
            if not console.is_terminal and time.monotonic() - last > _SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                say(f"{done}/{max(total, done)} songs")
