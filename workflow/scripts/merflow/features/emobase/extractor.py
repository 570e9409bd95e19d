"""The 988 emobase features (Quaranta 2025, 3.2.1.2): 26 contours and deltas × 19 functionals."""

import numpy as np

from merflow.audio.signal import RATE, Signal
from merflow.features.emobase.contours import HOP, NAMES, PITCH_FRAME, contours
from merflow.features.emobase.functionals import delta, functionals, smooth
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import SILENCE, Array
from merflow.features.standard.series import labelled
from merflow.features.statistics import Features

GLOSSARY = [
    Term("dynamics.intensity", "full scale²", "The mean square of the samples in 25 ms."),
    Term("dynamics.loudness", "", "Intensity over that at -60 dB, to the power 0.3."),
    Term("timbre.mfcc", "", "Mel cepstral coefficients 1 to 12: the shape of the spectrum."),
    Term("timbre.lsp", "Hz", "Eight line spectral frequencies, which gather round resonances."),
    Term("timbre.zero_crossings", "0 to 1", "The share of samples at which the sign changes."),
    Term("melody.voicing", "0 to 1", "How periodic the sound is, at a pitch of 50 to 500 Hz."),
    Term("melody.f0", "Hz", "The pitch of that period, and 0 in frames that have none."),
    Term("melody.f0_envelope", "Hz", "The pitch, smoothed and held through unvoiced frames."),
]

_PITCHES = slice(NAMES.index("melody.f0"), None)


def extract(signal: Signal) -> Features:
    """The features of `GLOSSARY`, named as `timbre.mfcc.1.sd` and `timbre.mfcc.1.delta.sd`."""
    smoothed = smooth(_defined_contours(signal))
    summary = functionals(np.vstack([smoothed, delta(smoothed)]), RATE / HOP)
    table = np.column_stack(list(summary.values()))
    features: Features = {}
    for name, row in zip([*NAMES, *(f"{name}.delta" for name in NAMES)], table, strict=True):
        features |= labelled(name, summary, row)
    return features


def _defined_contours(signal: Signal) -> Array:
    """The contours, each of them either wholly defined or wholly NaN."""
    if len(signal) < PITCH_FRAME or np.abs(signal).max() <= SILENCE:
        return np.full((len(NAMES), 1), np.nan)
    values = contours(signal)
    if not values[_PITCHES].any():
        values[_PITCHES] = np.nan
    frames = np.arange(values.shape[1])
    # Where two line spectral frequencies cannot be told apart, the neighbouring frames stand in.
    for contour in values:
        known = np.isfinite(contour)
        if known.any() and not known.all():
            contour[:] = np.interp(frames, frames[known], contour[known])
    return values
