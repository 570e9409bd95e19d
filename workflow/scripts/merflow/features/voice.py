"""The quality of the voice in a vocal stem, and how much it sings."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from merflow.audio.pitch_track import FRAME_RATE, HOP, Pitch
from merflow.audio.signal import RATE, Signal
from merflow.audio.spans import runs
from merflow.features.glossary import Term
from merflow.features.statistics import Features, ratio, summarise
from merflow.features.voice_cycles import Cycles, find_cycles
from merflow.features.voice_spectrum import WINDOW, measure

# Spectra are taken every 35 ms, which is less than their window.
_STRIDE = 3
_BLOCK = 512
# A cycle less like the next than this has more noise than tone, and no length to speak of.
_PERIODIC = 0.5
# Bounds the harmonics-to-noise ratio at ±40 dB, past which it measures interpolation.
_LEAST_SHARE = 1e-4
# A shorter rest is a consonant, or a change of note.
_PAUSE_SECONDS = 0.2


def extract(signal: Signal, pitch: Pitch) -> Features:
    """Measured where `pitch` has a melody, so an instrumental's voice quality is null."""
    return (
        _perturbation(find_cycles(signal, pitch.melody))
        | _spectrum(signal, pitch.melody)
        | _activity(signal, pitch.melody > 0)
    )


def _perturbation(cycles: Cycles) -> Features:
    periodic = cycles.likeness > _PERIODIC
    period = np.where(periodic, cycles.period, np.nan)
    amplitude = np.where(periodic, cycles.amplitude, np.nan)
    tone = np.clip(cycles.likeness, _LEAST_SHARE, 1 - _LEAST_SHARE)
    series = {
        "jitter": 2 * np.abs(np.diff(period)) / (period[1:] + period[:-1]),
        "jitter_rap": _quotients(period, 3),
        "jitter_ppq5": _quotients(period, 5),
        "shimmer": np.abs(np.diff(20 * np.log10(amplitude))),
        "shimmer_apq3": _quotients(amplitude, 3),
        "shimmer_apq5": _quotients(amplitude, 5),
        "harmonics_to_noise": 10 * np.log10(tone / (1 - tone)),
    }
    return _summaries("timbre", series)


def _quotients(values: NDArray[np.float64], span: int) -> NDArray[np.float64]:
    """Each value's relative distance from the mean of the `span` values around it."""
    if values.size < span:
        return np.zeros(0)
    around = sliding_window_view(values, span)
    return np.asarray(np.abs(around[:, span // 2] / around.mean(axis=1) - 1))


def _spectrum(signal: Signal, melody: NDArray[np.float32]) -> Features:
    frames = sliding_window_view(np.pad(signal, WINDOW // 2), WINDOW)[::HOP]
    voiced = np.flatnonzero(melody)[::_STRIDE]
    blocks = [
        measure(frames[block], melody[block].astype(np.float64))
        for block in np.array_split(voiced, voiced.size // _BLOCK + 1)
    ]
    series = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    return _summaries("timbre", series)


def _activity(signal: Signal, voiced: NDArray[np.bool_]) -> Features:
    centred = np.pad(signal, (HOP // 2, HOP))[: voiced.size * HOP]
    power = np.square(centred).reshape(-1, HOP).mean(axis=1, dtype=np.float64)
    level = 10 * np.log10(np.where(voiced & (power > 0), power, np.nan))
    stretches = runs(voiced) / FRAME_RATE
    rests = stretches[1:, 0] - stretches[:-1, 1]
    pauses = rests[rests >= _PAUSE_SECONDS]
    seconds, whole = signal.size / RATE, signal.size // RATE
    series: dict[str, ArrayLike] = {
        "stretch_length": np.diff(stretches),
        "stretches_each_second": np.bincount(stretches[:, 0].astype(int), minlength=whole)[:whole],
        "pause_length": pauses,
        "level": level,
        "level_change": np.abs(level[_STRIDE:] - level[:-_STRIDE]) * FRAME_RATE / _STRIDE,
    }
    unvoiced = ratio(power[~voiced].sum(), power.sum()) if voiced.any() else None
    return {
        "expressivity.voice_share": ratio(float(voiced.sum()), voiced.size),
        "expressivity.voice_stretch_rate": ratio(len(stretches), seconds),
        "expressivity.voice_pause_rate": ratio(pauses.size, seconds),
        "expressivity.voice_unvoiced_energy": unvoiced,
    } | _summaries("expressivity", series)


def _summaries(dimension: str, series: Mapping[str, ArrayLike]) -> Features:
    features: Features = {}
    for name, values in series.items():
        features |= summarise(f"{dimension}.voice_{name}", values)
    return features


GLOSSARY = [
    Term("timbre.voice_jitter", "share", "Change in length from one glottal cycle to the next."),
    Term("timbre.voice_jitter_rap", "share", "A cycle's length against the mean of three."),
    Term("timbre.voice_jitter_ppq5", "share", "A cycle's length against the mean of five."),
    Term("timbre.voice_shimmer", "dB", "Change in level from one glottal cycle to the next."),
    Term("timbre.voice_shimmer_apq3", "share", "A cycle's amplitude against the mean of three."),
    Term("timbre.voice_shimmer_apq5", "share", "A cycle's amplitude against the mean of five."),
    Term(
        "timbre.voice_harmonics_to_noise",
        "dB",
        "What repeats from cycle to cycle over what does not. Low in a hoarse voice.",
    ),
    Term(
        "timbre.voice_cepstral_peak_prominence",
        "dB",
        "The cepstrum's peak at the pitch over its trend. Low in a breathy voice.",
    ),
    Term(
        "timbre.voice_h1_h2",
        "dB",
        "The first harmonic over the second. High in a breathy voice, low in a pressed one.",
        differs="Not corrected for formants.",
    ),
    Term("timbre.voice_h2_h4", "dB", "The second harmonic over the fourth."),
    Term("timbre.voice_harmonic_richness", "dB", "Harmonics 2 to 10 over the first."),
    Term("timbre.voice_harmonic_slope", "dB/octave", "Trend of the first ten harmonics."),
    Term(
        "timbre.voice_subharmonics",
        "dB",
        "Energy halfway between the harmonics over theirs. High in a creak or a growl.",
    ),
    Term("timbre.voice_alpha_ratio", "dB", "Energy at 1 to 5 kHz over that below: vocal effort."),
    Term("timbre.voice_hammarberg_index", "dB", "The peak below 2 kHz over that at 2 to 5 kHz."),
    Term("timbre.voice_slope_low", "dB/kHz", "Trend of the spectrum from 50 to 500 Hz."),
    Term("timbre.voice_slope_middle", "dB/kHz", "Trend of the spectrum from 500 to 1,500 Hz."),
    Term(
        "timbre.voice_formant_*_frequency",
        "Hz",
        "A resonance of the vocal tract, by linear prediction.",
        differs="In high voices it leans towards the nearest harmonic.",
    ),
    Term("timbre.voice_formant_*_bandwidth", "Hz", "Width of a resonance of the vocal tract."),
    Term("expressivity.voice_share", "share", "Time in which the voice has a pitch."),
    Term("expressivity.voice_stretch_rate", "1/s", "Unbroken voiced stretches."),
    Term("expressivity.voice_pause_rate", "1/s", "Rests of 0.2 s or more between them."),
    Term("expressivity.voice_unvoiced_energy", "share", "The stem's energy that has no pitch."),
    Term("expressivity.voice_stretch_length", "s", "Length of the voiced stretches."),
    Term("expressivity.voice_stretches_each_second", "count", "Stretches begun in each second."),
    Term("expressivity.voice_pause_length", "s", "Length of the rests of 0.2 s or more."),
    Term("expressivity.voice_level", "dB of full scale", "Level of the voiced frames."),
    Term("expressivity.voice_level_change", "dB/s", "Speed at which that level rises or falls."),
]
