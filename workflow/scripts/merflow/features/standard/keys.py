"""Key, its clarity, mode, and pitch classes seen from the key."""

from typing import NamedTuple

import numpy as np

from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.chroma import NAMES, STEP_RATE, Chroma
from merflow.features.standard.series import (
    centred_unit,
    describe,
    labelled,
    mean,
    named,
    shares,
    windows,
)
from merflow.features.statistics import Features

DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")

# The weight of each degree in major, then in minor. Albrecht and Shanahan's (2013) profiles find
# the key, since their minor allows the flat seventh that popular music uses.
_KEY_WEIGHTS = (
    (0.238, 0.006, 0.111, 0.006, 0.137, 0.094, 0.016, 0.214, 0.009, 0.080, 0.008, 0.081),
    (0.220, 0.006, 0.104, 0.123, 0.019, 0.103, 0.012, 0.214, 0.062, 0.022, 0.061, 0.052),
)
# Temperley's (2007) measure the mode, since their harmonic minor is less like its relative major.
_MODE_WEIGHTS = (
    (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400),
    (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330),
)
_SCALE = (1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1)
# A bar or two: long enough to hold a scale, and short enough to follow a modulation.
_WINDOW, _STEP = round(4 * STEP_RATE), round(STEP_RATE / 2)
# A major key has more minor than major neighbours. This power lets the key outweigh them.
_DECISIVENESS = 4

GLOSSARY = [
    Term("harmony.key_strength", "correlation", "Fit of each of the 24 keys.", "3.2.3 (4)"),
    Term(
        "harmony.key",
        "",
        "The best key: its tonic from C = 0, whether it is major, its clarity, and its mode "
        "against the best, all, the parallel and the relative keys of the other mode.",
        "3.2.3 (5), (9)",
    ),
    Term("harmony.key_clarity", "correlation", "Fit of the best key in 4 s windows.", "3.2.3 (5)"),
    Term("harmony.key_stability", "share", "Windows whose best key is that of the whole."),
    Term("harmony.mode", "difference", "Best major less best minor key, by window.", "3.2.3 (9a)"),
    Term(
        "harmony.mode_sum",
        "difference",
        "Sum over tonics of the major less the minor key's fit, by window.",
        "3.2.3 (9b)",
        "Correlations over all twelve tonics always sum to 0, so positive fits are raised to "
        "the fourth power and negative ones left out.",
    ),
    Term("harmony.degree", "share", "Weight of each degree above the tonic.", "3.2.3 (2)"),
    Term(
        "harmony.bass_degree",
        "share",
        "Weight of each degree above the tonic, in the bass.",
        "3.2.3 (2)",
    ),
    Term(
        "harmony.scale_degree",
        "share",
        "Weight of each degree of the major scale that holds most of the music. A key and its "
        "relative are one scale, so confusing them does not move this.",
        "3.2.3 (2)",
    ),
    Term("harmony.diatonic", "share", "Weight within the best major scale, by window."),
]


class Key(NamedTuple):
    tonic: int
    """Pitch class, from C = 0."""
    major: bool


def transpositions(*patterns: Array | tuple[float, ...]) -> Array:
    """Each pattern over pitch classes on each of the twelve roots, (12 * patterns, 12)."""
    return np.array([np.roll(pattern, root) for pattern in patterns for root in range(12)])


_KEY_PROFILES = centred_unit(transpositions(*_KEY_WEIGHTS))
_MODE_PROFILES = centred_unit(transpositions(*_MODE_WEIGHTS))
_SCALES = transpositions(_SCALE)


def strengths(classes: Array, profiles: Array = _KEY_PROFILES) -> Array:
    """Correlations with the 12 major and then the 12 minor keys, along the last axis."""
    result: Array = centred_unit(classes) @ profiles.T
    return result


def find_key(chroma: Chroma) -> Key | None:
    """The key of the whole, if anything is pitched."""
    fit = strengths(chroma.classes.sum(axis=0))
    return None if np.isnan(fit).any() else Key(int(fit.argmax() % 12), bool(fit.argmax() < 12))


def features(chroma: Chroma, key: Key | None) -> Features:
    """The features of `GLOSSARY`."""
    profile = shares(chroma.classes.sum(axis=0))
    local_profiles = shares(windows(chroma.classes, _WINDOW, _STEP).sum(axis=-1))
    whole, modes = strengths(profile), strengths(profile, _MODE_PROFILES)
    local, local_modes = strengths(local_profiles), strengths(local_profiles, _MODE_PROFILES)
    local = local[np.isfinite(local[:, 0])]
    series = {
        "key_clarity": local.max(axis=1),
        "mode": _mode(local_modes),
        "mode_sum": _mode_sum(local_modes),
        "diatonic": (local_profiles @ _SCALES.T).max(axis=1),
    }
    tonic, major = key or Key(0, True)
    relative = (tonic if major else tonic + 3) % 12
    values: dict[str, float | Array] = {
        "key.tonic": tonic if key else np.nan,
        "key.major": major if key else np.nan,
        "key.clarity": whole.max(),
        "key.mode": _mode(modes),
        "key.mode_sum": _mode_sum(modes),
        "key.mode_parallel": modes[tonic] - modes[12 + tonic],
        "key.mode_relative": modes[relative] - modes[12 + (relative - 3) % 12],
        "key_stability": mean(local.argmax(axis=1) == whole.argmax()),
    }
    keys = [f"{name}_{mode}" for mode in ("major", "minor") for name in NAMES]
    scale = np.argmax(_SCALES @ profile)
    bass = shares(chroma.bass.sum(axis=0))
    return {
        **describe("harmony", series),
        **named("harmony", values),
        **labelled("harmony.key_strength", keys, whole),
        **labelled("harmony.degree", DEGREES, np.roll(profile, -tonic)),
        **labelled("harmony.bass_degree", DEGREES, np.roll(bass, -tonic)),
        **labelled("harmony.scale_degree", DEGREES, np.roll(profile, -scale)),
    }


def _mode(fit: Array) -> Array:
    result: Array = fit[..., :12].max(axis=-1) - fit[..., 12:].max(axis=-1)
    return result


def _mode_sum(fit: Array) -> Array:
    weight = np.maximum(fit, 0) ** _DECISIVENESS
    result: Array = (weight[..., :12] - weight[..., 12:]).sum(axis=-1)
    return result
