"""A library: one model's answers for many songs, in one JSON file that opens at once."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.drafts import drafting
from merflow.errors import InputError

FORMAT = 1
_MARK = "merflow_library"


class Track(NamedTuple):
    path: str
    """Absolute."""
    keys: dict[str, str]
    recording: str
    """The same for all copies of a recording."""
    artist: str
    title: str
    artists: list[str]
    """The names in `artist`, in a form made for comparing."""
    seconds: float
    labels: list[str]
    values: list[float]

    @property
    def name(self) -> str:
        title = self.title or Path(self.path).stem
        return f"{self.artist} - {title}" if self.artist else title


@dataclass(frozen=True)
class Library:
    model: str
    """The key of the model's file."""
    about: str
    """The model and its score, in a sentence or two."""
    kind: str
    classes: list[str]
    origin: list[float]
    unit: list[float]
    """Continuous: the training labels' mean and standard deviation. Otherwise 0 and 1."""
    tracks: list[Track]

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """Tracks × classes: probabilities, or standard deviations from the training mean."""
        values = np.array([track.values for track in self.tracks], np.float64)
        return (values.reshape(len(self.tracks), len(self.classes)) - self.origin) / self.unit


def read_library(path: Path) -> Library:
    try:
        content = json.loads(path.read_bytes())
        if content.pop(_MARK) != FORMAT:
            raise ValueError("it is of another format")
        library = Library(**content | {"tracks": [Track(*row) for row in content["tracks"]]})
        if not np.isfinite(library.points).all():
            raise ValueError("a value is not finite")
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        cause = error.strerror
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        cause = "It is not a merflow library, or it is damaged"
    else:
        return library
    raise InputError(f"{path}: {cause}. `merflow predict MODEL FOLDER --library FILE` writes one.")


def write_library(path: Path, library: Library) -> None:
    content = {name: value for name, value in vars(library).items() if name != "points"}
    with drafting(path) as draft:
        draft.write_text(json.dumps({_MARK: FORMAT} | content))
