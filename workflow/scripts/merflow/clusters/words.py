"""A cluster in a few musical words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from merflow.learn.study import Array

# In standard deviations from the other songs: Cohen's medium and large effects, and twice large.
NOTABLE, LARGE, VERY_LARGE = 0.5, 0.8, 1.6
MOST_QUALITIES = 5
MOST_NAMES = 3
# By their lowest MIDI note. They meet at 196 Hz and 2.1 kHz.
REGISTERS = {"treble": 96, "midrange": 55, "bass": 0}
# A cell of a block-level pattern. The rows of all but the `whole` patterns are MIDI notes.
_CELL = re.compile(
    r"(?P<pattern>blocks\.\w+\.(?:(?P<whole>correlation|spectral_contrast)|\w+)_pattern)"
    r"\.(?P<row>\d+)\."
)


class Quality(NamedTuple):
    """Something that a listener hears."""

    low: str
    high: str
    features: tuple[str, ...]
    """Any of these measures it. The first that the table has is used."""


def _mix_or_notes(name: str) -> tuple[str, ...]:
    return f"mix.{name}", f"midi.{name}"


def _by_register(low: str, high: str, pattern: str) -> list[Quality]:
    return [
        Quality(low.format(name), high.format(name), (f"blocks.{pattern}_pattern.{name}",))
        for name in REGISTERS
    ]


_LOUDNESS = (
    "mix.dynamics.loudness.mean", "midi.dynamics.velocity.mean", "emobase.dynamics.loudness.mean",
    "essentia.dynamics.loudness_ebu128.integrated",
)  # fmt: skip
_LEVEL_RANGE = (
    "mix.dynamics.level_range", "emobase.dynamics.loudness.sd",
    "essentia.dynamics.dynamic_complexity",
)  # fmt: skip
_BRIGHTNESS = (
    "mix.timbre.brightness.mean", "emobase.timbre.zero_crossings.mean",
    "essentia.timbre.spectral_centroid.mean",
)  # fmt: skip
_DISSONANCE = ("mix.timbre.tonal_dissonance.mean", "essentia.timbre.dissonance.mean")
_DENSITY = ("mix.rhythm.event_density", "midi.rhythm.note_density", "essentia.rhythm.onset_rate")

QUALITIES = (
    Quality("quiet", "loud", _LOUDNESS),
    Quality("even in level", "wide in dynamics", _LEVEL_RANGE),
    Quality("dark", "bright", _BRIGHTNESS),
    Quality(
        "tonal", "noisy", ("mix.timbre.flatness.mean", "essentia.timbre.spectral_entropy.mean")
    ),
    Quality("consonant", "dissonant", _DISSONANCE),
    Quality("sharp in attack", "soft in attack", ("mix.timbre.attack_time.mean",)),
    Quality("slow", "fast", (*_mix_or_notes("rhythm.tempo"), "essentia.rhythm.bpm")),
    Quality("sparse", "busy", _DENSITY),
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
    Quality("vague in pitch", "clear in pitch", ("emobase.melody.voicing.mean",)),
    Quality("steady in timbre", "restless in timbre", ("emobase.timbre.mfcc.1.delta.sd",)),
    Quality("blurred in tone", "clear in tone", ("blocks.timbre.spectral_contrast_pattern",)),
    Quality(
        "staggered in its parts", "united in its parts", ("blocks.texture.correlation_pattern",)
    ),
    *_by_register("thin in the {}", "full in the {}", "timbre.spectral"),
    *_by_register("smooth in the {}", "percussive in the {}", "timbre.delta_spectral"),
    *_by_register("regular in the {}", "erratic in the {}", "timbre.variance_delta_spectral"),
    *_by_register("still in the {}", "pulsing in the {}", "rhythm.fluctuation"),
)


def pool_patterns(names: Iterable[str], scaled: Array) -> dict[str, Array]:
    """Each song's standard score in every block-level pattern, by register where it has some.

    No listener hears one cell of a pattern, but their mean is a quality.
    """
    cells = defaultdict(list)
    for column, name in enumerate(names):
        if cell := _CELL.match(name):
            register = next(name for name, low in REGISTERS.items() if int(cell["row"]) >= low)
            cells[cell["pattern"] + ("" if cell["whole"] else f".{register}")].append(column)
    means = {name: scaled[:, columns].mean(axis=1) for name, columns in cells.items()}
    return {name: (mean - mean.mean()) / (mean.std() or 1) for name, mean in means.items()}


def describe(differences: Mapping[str, float]) -> str:
    """Words for how far each feature lies from the other songs', in standard deviations.

    Where no quality stands out, as in a user's own table, the features that do are named.
    """
    heard = {
        name: quality.high if differences[name] > 0 else quality.low
        for quality in QUALITIES
        if (name := next((name for name in quality.features if name in differences), None))
    }
    named = {name: _by_name(name, difference) for name, difference in differences.items()}
    words = _strongest(heard, differences)[:MOST_QUALITIES]
    words = words or _strongest(named, differences)[:MOST_NAMES]
    return ", ".join(words) or "like the other songs in every single feature"


def _by_name(name: str, difference: float) -> str:
    source, embedding, _ = name.partition(".embedding.")
    if embedding:
        return f"distinct in the embedding of the {source}"
    return f"{'high' if difference > 0 else 'low'} {name}"


def _series(name: str) -> str:
    """What the statistics, registers or units of one measure share."""
    if name.startswith("table."):
        return name
    return ".".join(name.split(".")[: 2 if ".embedding." in name else 3])


def _strongest(phrases: Mapping[str, str], differences: Mapping[str, float]) -> list[str]:
    """The notable features' phrases, the strongest first, and one for each series."""
    found: dict[str, str] = {}
    for name in sorted(phrases, key=lambda name: -abs(differences[name])):
        if (size := abs(differences[name])) >= NOTABLE:
            degree = "very " if size >= VERY_LARGE else "" if size >= LARGE else "rather "
            found.setdefault(_series(name), degree + phrases[name])
    return list(found.values())
