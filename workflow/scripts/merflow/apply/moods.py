"""Moods as a user names them, as places among a library's points, and on a plane."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.apply.library import Library
from merflow.errors import InputError

# Each of Russell's quadrants: its side of valence and of arousal, and its everyday names.
_QUADRANTS = {
    "q1": ((1, 1), ("happy",)),
    "q2": ((-1, 1), ("tense", "angry")),
    "q3": ((-1, -1), ("sad",)),
    "q4": ((1, -1), ("calm", "relaxed")),
}
_QUADRANT_OF = {name: q for q, (_, names) in _QUADRANTS.items() for name in (q, *names)}
_AXES = ("valence", "arousal")
# A quadrant's mood lies this many standard deviations out along both axes.
_CLEARLY = 1.0


class Layout(NamedTuple):
    """Songs on a square from -1 to 1."""

    places: NDArray[np.float64]
    """Tracks × (x, y)."""
    anchors: dict[str, tuple[float, float]]
    """Where a song would lie that is surely of one class. Continuous values have none."""
    axes: tuple[str, ...]
    """What x and y measure, if anything."""


def target(library: Library, mood: str) -> NDArray[np.float64]:
    """A point, with NaN where any value will do. Commas join several labels or dimensions."""
    names = [name.casefold() for name in library.classes]
    point = np.full(len(names), 0.0 if library.kind == "single" else np.nan)
    words = [mood] if mood.casefold() in names else mood.split(",")
    for word in (word.strip().casefold() for word in words):
        name, _, number = word.partition("=")
        if library.kind != "continuous" and (place := _place(word, library.classes)) is not None:
            point[place] = 1
        elif library.kind == "continuous" and name in names and _is_number(number):
            place = names.index(name)
            point[place] = (float(number) - library.origin[place]) / library.unit[place]
        elif library.kind == "continuous" and word in _QUADRANT_OF and (plane := _plane(names)):
            point[plane] = _CLEARLY * np.array(_QUADRANTS[_QUADRANT_OF[word]][0])
        else:
            raise InputError(f"The library's model knows no mood '{word}'. {_choices(library)}")
    return point / point.sum() if library.kind == "single" else point


def layout(library: Library) -> Layout:
    """Russell's plane where the classes allow, and otherwise a circle of the classes."""
    points = library.points
    if library.kind == "continuous":
        shown = _plane([name.casefold() for name in library.classes]) or [0, 1][: points.shape[1]]
        places = points[:, shown] / np.abs(points[:, shown]).max(initial=1)
        return Layout(_spread(places), {}, tuple(library.classes[place] for place in shown))
    quadrants = [_QUADRANT_OF.get(name.casefold(), "") for name in library.classes]
    on_plane = all(quadrants) and len(set(quadrants)) == len(quadrants)
    angles = np.pi - 2 * np.pi * np.arange(len(quadrants)) / len(quadrants)
    corners = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    if on_plane:
        corners = np.array([_QUADRANTS[quadrant][0] for quadrant in quadrants], float)
    places = points @ corners / points.sum(axis=1, keepdims=True).clip(1)
    anchors = {name: (x, y) for name, (x, y) in zip(library.classes, corners.tolist(), strict=True)}
    if on_plane:
        return Layout(places, anchors, _AXES)
    return Layout(_spread(places[:, : 1 if len(corners) < 3 else 2]), anchors, ())


def _spread(places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Songs on one line would hide each other, so they get a height that means nothing."""
    heights = np.random.default_rng(0).uniform(-0.5, 0.5, (len(places), 2 - places.shape[1]))
    return np.hstack([places, heights])


def _place(word: str, classes: Sequence[str]) -> int | None:
    """The class of that name, or else of that name's quadrant."""
    names = [name.casefold() for name in classes]
    if word in names:
        return names.index(word)
    alike = [
        at for at, name in enumerate(names) if _QUADRANT_OF.get(name, 0) == _QUADRANT_OF.get(word)
    ]
    return alike[0] if alike else None


def _plane(names: Sequence[str]) -> list[int]:
    """The places of valence and arousal among some dimensions, if both are there."""
    places = [at for axis in _AXES for at, name in enumerate(names) if axis in name]
    return places if len(places) == len(_AXES) else []


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _choices(library: Library) -> str:
    names = [name.casefold() for name in library.classes]
    everyday = [name for quadrant in _QUADRANTS.values() for name in quadrant[1]]
    if library.kind != "continuous":
        also = [name for name in everyday if name not in names and _place(name, names) is not None]
        return f"Choose from {', '.join([*library.classes, *also])}."
    example = ",".join(f"{n}={v:.2g}" for n, v in zip(library.classes, library.origin, strict=True))
    otherwise = f", or one of {', '.join(everyday)}" if _plane(names) else ""
    return f"Give values, as in {example}{otherwise}."
