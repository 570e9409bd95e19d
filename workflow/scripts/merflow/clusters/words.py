"""A cluster in a few musical words."""

from collections.abc import Mapping
from typing import NamedTuple

# In standard deviations from the other songs: Cohen's medium and large effects, and twice large.
NOTABLE, LARGE, VERY_LARGE = 0.5, 0.8, 1.6
MOST_QUALITIES = 5
MOST_NAMES = 3


class Quality(NamedTuple):
    """Something that a listener hears."""

    low: str
    high: str
    features: tuple[str, ...]
    """Any of these measures it. The first that the table has is used."""


def _mix_or_notes(name: str) -> tuple[str, ...]:
    return f"mix.{name}", f"midi.{name}"


QUALITIES = (
    Quality("quiet", "loud", ("mix.dynamics.loudness.mean", "midi.dynamics.velocity.mean")),
    Quality("even in level", "wide in dynamics", ("mix.dynamics.level_range",)),
    Quality("dark", "bright", ("mix.timbre.brightness.mean",)),
    Quality("tonal", "noisy", ("mix.timbre.flatness.mean",)),
    Quality("consonant", "dissonant", ("mix.timbre.tonal_dissonance.mean",)),
    Quality("sharp in attack", "soft in attack", ("mix.timbre.attack_time.mean",)),
    Quality("slow", "fast", _mix_or_notes("rhythm.tempo")),
    Quality("sparse", "busy", ("mix.rhythm.event_density", "midi.rhythm.note_density")),
    Quality("vague in pulse", "clear in pulse", _mix_or_notes("rhythm.pulse_clarity.mean")),
    Quality("light on drums", "heavy on drums", ("percussion.dynamics.intensity.mean",)),
    Quality("minor", "major", _mix_or_notes("harmony.mode.mean")),
    Quality("vague in key", "clear in key", _mix_or_notes("harmony.key_clarity.mean")),
    Quality(
        "slow to change chord", "quick to change chord", _mix_or_notes("harmony.chord_change_rate")
    ),
    Quality("low in register", "high in register", _mix_or_notes("harmony.register.mean")),
    Quality("narrow in melody", "wide in melody", _mix_or_notes("melody.range")),
    Quality(
        "poor in pitched layers", "rich in pitched layers", _mix_or_notes("texture.layers.mean")
    ),
    Quality("detached", "legato", _mix_or_notes("expressivity.articulation.legato.ratio")),
    Quality("varied in form", "repetitive", ("mix.form.recurrence.mean",)),
    Quality("sparing in voice", "full of voice", ("vocals.expressivity.voice_share",)),
    Quality("hoarse", "pure in voice", ("vocals.timbre.voice_harmonics_to_noise.mean",)),
    Quality("plain in singing", "rich in vibrato", ("vocals.expressivity.vibrato_coverage",)),
)


def describe(differences: Mapping[str, float]) -> str:
    """Words for how far each feature lies from the other songs', in standard deviations.

    Where no quality stands out, as in a user's own table, the features that do are named.
    """
    heard = [
        (difference, quality.high if difference > 0 else quality.low)
        for quality in QUALITIES
        if (difference := next((differences[n] for n in quality.features if n in differences), 0))
    ]
    named = [(d, f"{'high' if d > 0 else 'low'} {name}") for name, d in differences.items()]
    words = _strongest(heard, MOST_QUALITIES) or _strongest(named, MOST_NAMES)
    return ", ".join(words) or "like the other songs in every single feature"


def _strongest(phrases: list[tuple[float, str]], most: int) -> list[str]:
    ordered = sorted(phrases, key=lambda pair: -abs(pair[0]))[:most]
    return [
        f"{'very ' if size >= VERY_LARGE else '' if size >= LARGE else 'rather '}{phrase}"
        for difference, phrase in ordered
        if (size := abs(difference)) >= NOTABLE
    ]
