"""What the map of a library and the plot of a timeline show. `report` draws them."""

from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from merflow.apply.library import Library
from merflow.apply.moods import layout
from merflow.datasets.files import song_id
from merflow.report.library_map import Spot, write_library_map

if TYPE_CHECKING:
    from merflow.apply.answers import Answer
    from merflow.learn.fitted import Fitted

# In characters of up to four bytes, within the 255 bytes of a file's name.
_LONGEST_STEM = 60


def write_map(path: Path, library: Library, title: str) -> None:
    plane = layout(library)
    spots = [
        Spot(track.path, track.artist, track.title, track.labels, track.values, x, y)
        for track, (x, y) in zip(library.tracks, plane.places.tolist(), strict=True)
    ]
    write_library_map(
        path,
        spots,
        title=title,
        about=library.about,
        kind=library.kind,
        classes=library.classes,
        anchors=plane.anchors,
        axes=plane.axes,
    )


def write_timeline(
    folder: Path, answer: "Answer", fitted: "Fitted", taken: Collection[Path]
) -> Path:
    """Write an SVG named after the song, with a number if another song has `taken` that name."""
    from merflow.report.figures.timeline import draw_timeline

    analysis = answer.analysis
    name = song_id(Path(analysis.song.id).name)
    stems = (name[:_LONGEST_STEM] + (f"-{number}" if number > 1 else "") for number in count(1))
    path = next(file for stem in stems if (file := folder / f"{stem}.svg") not in taken)
    chart = draw_timeline(
        name, fitted.classes, analysis.spans, answer.by_window, analysis.repeats,
        probabilities=fitted.kind != "continuous",
    )  # fmt: skip
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(chart.svg, encoding="utf-8")
    return path
