"""A library as one page: each song a dot, with search, filters and a player."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from merflow.report.figures.timeline import class_styles
from merflow.report.rendering import write_page
from merflow.report.sections.songs import PLAYABLE


class Spot(NamedTuple):
    """One song. `x` and `y` run from -1 to 1."""

    path: str
    artist: str
    title: str
    labels: Sequence[str]
    values: Sequence[float]
    x: float
    y: float


def write_library_map(
    path: Path,
    spots: Sequence[Spot],
    *,
    title: str,
    about: str,
    kind: str,
    classes: Sequence[str],
    anchors: Mapping[str, tuple[float, float]],
    axes: Sequence[str],
) -> None:
    """`anchors` are the places of the classes, and `axes` name what x and y measure."""
    styles = zip(classes, class_styles(classes), strict=True)
    data = {
        "kind": kind,
        "axes": list(axes),
        "classes": [
            {"name": name, "colour": colour, "at": anchors.get(own)}
            for own, (name, colour) in styles
        ],
        "songs": [_song(spot, classes) for spot in spots],
    }
    write_page(path, "library/map.html", title=title, about=about, data=data)


def _song(spot: Spot, classes: Sequence[str]) -> dict[str, object]:
    file = Path(spot.path).absolute()
    return {
        # Always a `file:` address, so that no file's name can become a script or reach a network.
        "link": file.as_uri(),
        "playable": file.suffix.lower() in PLAYABLE,
        "artist": spot.artist,
        "title": spot.title or file.stem,
        "folder": file.parent.name,
        "labels": [classes.index(label) for label in spot.labels],
        "values": [float(f"{value:.3g}") for value in spot.values],
        "at": [round(spot.x, 3), round(spot.y, 3)],
    }
