"""Seeded rules that write a short song in a mood.

A song draws its arousal and valence around its quadrant's centre, and each musical trait follows
one of the two with noise of its own. So the moods overlap, and no trait alone tells them apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from merflow.audio import drum_keys
from merflow.audio.note_rows import Note, gather
from merflow.audio.notes import Notes

MOODS = {"Q1": (1, 1), "Q2": (1, -1), "Q3": (-1, -1), "Q4": (-1, 1)}
"""Russell's quadrants as (arousal, valence): happy, tense, sad and calm."""

PROGRAMS = {"vocals": 53, "bass": 33, "harmony": 4, "drums": 0}
"""Voice Oohs, Electric Bass (finger), Electric Piano 1 and the standard kit."""

# Standard deviations, where the quadrants' centres lie 2 apart.
_SONG_SPREAD = 0.5
_TRAIT_SPREAD = 0.6

_MAJOR = (0, 2, 4, 5, 7, 9, 11)
_MINOR = (0, 2, 3, 5, 7, 8, 10)
# Scale degrees of the chords' roots, from 0.
_MAJOR_PROGRESSIONS = ((0, 3, 4, 0), (0, 4, 3, 0), (0, 4, 5, 3), (0, 3, 0, 4))
_MINOR_PROGRESSIONS = ((0, 3, 4, 0), (0, 5, 3, 0), (0, 3, 0, 4), (0, 6, 3, 4))
_EIGHTHS_A_BAR = 8


@dataclass(frozen=True)
class _Plan:
    """What the parts of one song agree on."""

    arousal: float
    valence: float
    eighth: float
    """Seconds."""
    eighths: int
    tonic: int
    """Pitch class."""
    scale: tuple[int, ...]
    progression: tuple[int, ...]

    def pitch(self, degree: int, octave: int) -> int:
        return 12 * (octave + 1 + degree // 7) + self.tonic + self.scale[degree % 7]

    def root(self, step: int) -> int:
        return self.progression[step // _EIGHTHS_A_BAR % len(self.progression)]


def compose(mood: str, seed: int, seconds: float) -> dict[str, Notes]:
    """The parts `vocals`, `bass`, `harmony` and `drums` of a song in one of `MOODS`."""
    rng = np.random.default_rng([seed, list(MOODS).index(mood)])
    arousal, valence = rng.normal(MOODS[mood], _SONG_SPREAD)
    eighth = 30 / float(np.clip(108 + 22 * _trait(rng, arousal), 60, 170))
    major = _trait(rng, 1.5 * valence) > 0
    progressions = _MAJOR_PROGRESSIONS if major else _MINOR_PROGRESSIONS
    plan = _Plan(
        arousal=arousal,
        valence=valence,
        eighth=eighth,
        eighths=int(np.ceil(seconds / eighth)),
        tonic=int(rng.integers(-5, 7)),
        scale=_MAJOR if major else _MINOR,
        progression=progressions[rng.integers(len(progressions))],
    )
    writers = {"vocals": _melody, "bass": _bass, "harmony": _harmony, "drums": _drums}
    parts = {}
    for name, write in writers.items():
        level = 78 + 12 * _trait(rng, arousal)
        notes = [
            Note(
                start=step * eighth,
                end=min((step + length) * eighth, seconds),
                pitch=pitch,
                velocity=int(np.clip(rng.normal(level, 6), 30, 127)),
                program=PROGRAMS[name],
                is_drum=name == "drums",
            )
            for step, length, pitch in write(plan, rng)
            if (step + 0.5) * eighth < seconds
        ]
        parts[name] = gather(notes, seconds)
    return parts


def _trait(rng: np.random.Generator, cause: float) -> float:
    return float(rng.normal(cause, _TRAIT_SPREAD))


# Each writer yields (onset, length, pitch), with times in eighth notes.
_Events = Iterator[tuple[float, float, int]]


def _melody(plan: _Plan, rng: np.random.Generator) -> _Events:
    """A walk that lands on chord tones. Glad tunes lie higher, leap more and are more detached."""
    centre = round(2 + 1.5 * _trait(rng, plan.valence))
    leap = max(0.8, 1.6 + 0.6 * _trait(rng, plan.valence))
    gap = float(np.clip(0.15 + 0.15 * _trait(rng, plan.valence), 0, 0.5))
    lengths = (1, 1, 2, 2) if _trait(rng, plan.arousal) > 0 else (1, 2, 3, 4)
    step, degree = int(rng.integers(2)), centre
    while step < plan.eighths:
        length = int(rng.choice(lengths))
        degree += round(rng.normal(0.35 * (centre - degree), leap))
        if step % 4 == 0 and (degree - plan.root(step)) % 7 not in (0, 2, 4):
            degree -= 1
        yield step, length - gap, plan.pitch(int(np.clip(degree, -2, 9)), 4)
        step += length + 2 * int(rng.random() < 0.12)


def _bass(plan: _Plan, rng: np.random.Generator) -> _Events:
    """Roots, which alternate with fifths in glad songs."""
    drive = _trait(rng, plan.arousal)
    length = 1 if drive > 1 else 2 if drive > -0.5 else 4
    alternates = _trait(rng, plan.valence) > 0
    for index, step in enumerate(range(0, plan.eighths, length)):
        degree = plan.root(step) + 4 * (alternates and index % 2)
        yield step, 0.85 * length, plan.pitch(degree % 7, 2)


def _harmony(plan: _Plan, rng: np.random.Generator) -> _Events:
    """Triads, held or repeated. Gloomy songs add a seventh."""
    drive = _trait(rng, plan.arousal)
    length = 2 if drive > 0.5 else 4 if drive > -0.8 else 8
    chord = (0, 2, 4, 6) if _trait(rng, plan.valence) < -0.7 else (0, 2, 4)
    for step in range(0, plan.eighths, length):
        for interval in chord:
            yield step, 0.9 * length, plan.pitch((plan.root(step) + interval - 2) % 7 + 2, 3)


def _drums(plan: _Plan, rng: np.random.Generator) -> _Events:
    """A backbeat. Tense songs add kicks and tom fills, and glad ones open the hi-hat."""
    drive, gladness = _trait(rng, plan.arousal), _trait(rng, plan.valence)
    kicks = {0, 4} | ({3, 5} if drive - gladness > 1 else set())
    snares = {2, 6} if drive > -0.8 else {6}
    for step in range(plan.eighths):
        bar, place = divmod(step, _EIGHTHS_A_BAR)
        if bar % 2 and place >= 6 and gladness < 0:
            yield step, 0.5, drum_keys.HIGH_TOM if place == 6 else drum_keys.LOW_TOM
            continue
        if place in kicks:
            yield step, 0.5, drum_keys.KICK
        if place in snares:
            yield step, 0.5, drum_keys.SNARE
        if place == 0 and bar % 2 == 0 and drive > 0.8:
            yield step, 0.5, drum_keys.CRASH
        elif place == 7 and gladness > 0.3:
            yield step, 0.5, drum_keys.OPEN_HI_HAT
        elif drive > -0.3 or place % 2 == 0:
            yield step, 0.5, drum_keys.CLOSED_HI_HAT
