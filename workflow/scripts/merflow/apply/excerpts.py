"""Cutting a long song into windows as long as the clips that a model was trained on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from merflow.audio.notes import Notes

# Clips of one dataset differ in length by about this much, so such a song is still one clip.
LONGEST_WHOLE = 1.25
# A further window is not worth less than this share of a step.
_SLACK = 0.1
_ARRAYS = [field.name for field in fields(Notes) if field.name != "duration"]


@dataclass(frozen=True)
class Windows:
    """In seconds."""

    length: float
    step: float

    def spans(self, duration: float) -> list[tuple[float, float]]:
        """Starts and ends, spread evenly from the song's start to its end, about a step apart."""
        if duration <= LONGEST_WHOLE * self.length:
            return [(0.0, duration)]
        steps = max(math.ceil((duration - self.length) / self.step - _SLACK), 1)
        starts = np.linspace(0, duration - self.length, steps + 1).tolist()
        return [(start, start + self.length) for start in starts]


def between(notes: Notes, start: float, end: float) -> Notes:
    """The notes that sound within a span, cut to it and counted from its start."""
    sounding = (notes.start < end) & ((notes.end > start) | (notes.start >= start))
    arrays = {name: getattr(notes, name)[sounding] for name in _ARRAYS}
    for name in ("start", "end"):
        arrays[name] = arrays[name].clip(start, end) - start
    return Notes(**arrays, duration=end - start)


def together(parts: Sequence[Notes]) -> Notes:
    """Several parts as one piece."""
    order = np.argsort(np.concatenate([part.start for part in parts]), kind="stable")
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])[order] for name in _ARRAYS
    }
    return Notes(**arrays, duration=max(part.duration for part in parts))
