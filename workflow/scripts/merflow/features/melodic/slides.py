"""Glissando, a slide into a note, and portamento, one that starts from the note before."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from merflow.audio.pitch_track import FRAME_RATE
from merflow.audio.segmentation import SLIDE_STEP
from merflow.audio.spans import runs
from merflow.features.glossary import Term
from merflow.features.melodic.melody import Melody
from merflow.features.melodic.modulation import Oscillations
from merflow.features.melodic.sequence import share
from merflow.features.statistics import Features, ratio, summarise

# More semitones than this between two frames are a leap from one contour to another.
_LEAP = 1.0
# 70 ms. The analysis window alone draws an abrupt step out over nearly that.
_LEAST_FRAMES = 6
# A semitone, less the ends of the slide that are too slow to count.
_LEAST_SEMITONES = 0.8
# Frames after its onset in which a note's attack may still start to move.
_ATTACK_FRAMES = 3


class _Slides(NamedTuple):
    """Parallel arrays with one entry a slide."""

    semitones: NDArray[np.float64]
    """Positive upwards."""
    seconds: NDArray[np.float64]


def slide_features(melody: Melody, vibrato: Oscillations) -> Features:
    """`vibrato` is needed so that its first swing is not taken for a slide."""
    notes = melody.notes
    swing = np.zeros(notes.start.size)
    np.maximum.at(swing, vibrato.note, vibrato.extent / 100)
    note, first, last = _attacks(melody)
    origin, target = melody.midi[first], melody.midi[last]
    travel = target - origin
    approach = np.sign(travel) * (notes.midi[note] - origin) - swing[note]
    glides = np.minimum(np.abs(travel), approach) >= _LEAST_SEMITONES
    joins = (
        glides
        & (note > 0)
        & (notes.stop[note - 1] == notes.start[note])
        & (np.abs(origin - notes.midi[note - 1]) < _LEAST_SEMITONES + swing[note - 1])
    )
    seconds = (last - first) / FRAME_RATE
    count = notes.start.size
    return {
        **_describe("glissando", _Slides(travel[glides], seconds[glides]), count, melody),
        **_describe(
            "portamento", _Slides(travel[joins], seconds[joins]), max(count - 1, 0), melody
        ),
    }


def _attacks(melody: Melody) -> NDArray[np.int64]:
    """Rows of note, first frame and last frame, for each note whose pitch moves at its onset."""
    steps = np.diff(melody.midi)
    moving = np.abs(steps) < _LEAP
    moves = np.concatenate([runs(moving & (sign * steps > SLIDE_STEP)) for sign in (1, -1)])
    moves = moves[np.argsort(moves[:, 0])]
    first, last = moves[moves[:, 1] - moves[:, 0] >= _LEAST_FRAMES].T
    # The last note to have started when the move ends. Its first such move is its attack.
    note = np.searchsorted(melody.notes.start, last, side="right") - 1
    onsets = np.append(melody.notes.start, -np.inf)
    attacks = np.stack([note, first, last])[:, first <= onsets[note] + _ATTACK_FRAMES]
    return attacks[:, np.unique(attacks[0], return_index=True)[1]]


def _describe(kind: str, slides: _Slides, chances: int, melody: Melody) -> Features:
    name, cents = f"expressivity.{kind}", 100 * np.abs(slides.semitones)
    return {
        f"{name}_presence": float(cents.size > 0),
        f"{name}_ratio": ratio(cents.size, chances),
        f"{name}_per_second": ratio(cents.size, melody.line.seconds),
        f"{name}_coverage": ratio(slides.seconds.sum(), melody.line.durations.sum()),
        f"{name}_direction.up": share(slides.semitones > 0),
        f"{name}_direction.down": share(slides.semitones < 0),
        **summarise(f"{name}_extent", cents),
        **summarise(f"{name}_duration", slides.seconds),
        **summarise(f"{name}_slope", cents / slides.seconds),
    }


def _terms(kind: str, item: str, chances: str, detection: str) -> list[Term]:
    name = f"expressivity.{kind}"
    return [
        Term(f"{name}_presence", "0 or 1", f"Whether there is any {kind}.", item, detection),
        Term(f"{name}_ratio", "share", f"{chances} with {kind}.", item),
        Term(f"{name}_per_second", "1/s", f"How often {kind} occurs.", item),
        Term(f"{name}_coverage", "share", f"Note time spent in {kind}.", item),
        Term(f"{name}_direction", "share", f"Rising and falling {kind}.", item),
        Term(f"{name}_extent", "cents", f"Distance of each {kind}.", item),
        Term(f"{name}_duration", "s", f"Length of each {kind}.", item),
        Term(f"{name}_slope", "cents/s", f"Speed of each {kind}, up or down.", item),
    ]


GLOSSARY = [
    *_terms(
        "glissando",
        "3.2.7 (4)",
        "Notes",
        "A slide into a note, of 80 cents and 70 ms or more, at over 400 cents a second.",
    ),
    *_terms(
        "portamento",
        "3.2.7 (2)",
        "Transitions",
        "A glissando from the pitch of the note before, with no break. Found by rule, not by a "
        "hidden Markov model.",
    ),
]
