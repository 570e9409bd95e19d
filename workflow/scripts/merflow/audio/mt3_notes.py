"""MT3's tokens as notes (Gardner and others 2021).

Each segment's tokens begin with the notes that are held over from the one before, and a tie. Then
come times within the segment, switches of program and of on or off, pitches and drum hits.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from merflow.audio.note_rows import Note, gather
from merflow.audio.notes import Notes

STEPS_A_SECOND = 100
START, END = 0, 1
# The vocabulary, after those two tokens and one for the unknown. Later tokens mean nothing.
TIMES = range(3, 1004)
PITCHES = range(1004, 1132)
OFF, ON, TIE = 1132, 1133, 1134
PROGRAMS = range(1135, 1263)
DRUMS = range(1263, 1391)

# MT3 does not tell how loud a note is.
_VELOCITY = 127


def to_notes(segments: Sequence[Sequence[int]], starts: Sequence[int], duration: float) -> Notes:
    """The notes in each segment's tokens, given the step at which each segment starts.

    Every note lasts at least a step, unless the music ends first, after `duration` seconds.
    """
    last = math.ceil(duration * STEPS_A_SECOND)
    player = _Player()
    for tokens, start, stop in zip(segments, starts, [*starts[1:], last], strict=True):
        player.play(_timed(tokens, start, stop))
    player.release(list(player.sounding), last)
    return gather(
        (
            note._replace(end=min(note.end, duration))
            for note in player.notes
            if note.start < duration
        ),
        duration,
    )


def _timed(tokens: Sequence[int], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Steps and tokens, up to `stop`. Times count from `start`, and add up if they adjoin."""
    step, adjoining = start, 0
    for token in tokens:
        if token in TIMES:
            adjoining += TIMES.index(token)
            step = start + adjoining
            if step > stop:
                return
        elif PITCHES.start <= token < DRUMS.stop:
            adjoining = 0
            yield step, token


class _Player:
    """Follows the tokens of a song. Like MT3's authors, it passes over those that make no sense."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.sounding: dict[tuple[int, int], int] = {}
        """Pitch and program to the step of the onset."""
        self._now = 0
        self._program = 0
        self._on = True

    def play(self, segment: Iterable[tuple[int, int]]) -> None:
        held: set[tuple[int, int]] | None = set()
        for step, token in segment:
            if step < self._now:
                continue
            self._now = step
            if token in PROGRAMS:
                self._program = PROGRAMS.index(token)
            elif token in (OFF, ON):
                self._on = token == ON
            elif token in PITCHES:
                key = (PITCHES.index(token), self._program)
                if held is None:
                    self._strike(key, step)
                else:
                    held.add(key)
            elif token in DRUMS and self._on:
                self._add(step, step, DRUMS.index(token), program=0, is_drum=True)
            elif token == TIE and held is not None:
                self.release(self.sounding.keys() - held, step)
                held = None

    def release(self, keys: Iterable[tuple[int, int]], step: int) -> None:
        for pitch, program in keys:
            self._add(self.sounding.pop((pitch, program)), step, pitch, program, is_drum=False)

    def _strike(self, key: tuple[int, int], step: int) -> None:
        """An onset ends the key's last note, as an offset does."""
        if key in self.sounding:
            self.release([key], step)
        if self._on:
            self.sounding[key] = step

    def _add(self, start: int, end: int, pitch: int, program: int, *, is_drum: bool) -> None:
        span = start / STEPS_A_SECOND, max(end, start + 1) / STEPS_A_SECOND
        self.notes.append(Note(*span, pitch, _VELOCITY, program, is_drum))
