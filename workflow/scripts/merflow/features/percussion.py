"""The percussion features of Redinho (2023, 5.2.2), for a drum stem."""

import numpy as np

from merflow.audio.signal import RATE, Signal
from merflow.features.glossary import Term
from merflow.features.patterns import pattern_lengths
from merflow.features.spectrum import mel, shape
from merflow.features.spectrum.frames import SILENCE, Array, cut, rms, spectrogram
from merflow.features.statistics import Features, ratio, summarise

FRAME, HOP = 1024, 128

# The thesis's thresholds: the RMS at which drums are heard, and the cosine of similar frames.
AUDIBLE_RMS = 0.025
SIMILAR = 0.5

# Frames that overlap resemble each other whatever the music does.
_SHORTEST_PATTERN = FRAME // HOP
# The thesis's clips last 30 s. The matrix of a whole song would grow with its length squared.
_MATRIX_SPAN = 30 * RATE // HOP
# Frames whose spectra exist at once. Those of a 5-minute song would take 100 MB, several times.
_BLOCK = 1024

GLOSSARY = [
    Term("dynamics.drum_extent", "share", "Frames whose RMS is above 0.025.", "5.2.2 (1)"),
    Term("dynamics.amplitude", "full scale", "Absolute value of each sample.", "5.2.2 (2)"),
    Term("dynamics.intensity", "full scale", "RMS of each frame.", "5.2.2 (2)"),
    Term("timbre.centroid", "Hz", "Mean frequency of the magnitude spectrum.", "5.2.2 (3a)"),
    Term("timbre.bandwidth", "Hz", "Spread of the spectrum about its centroid.", "5.2.2 (3b)"),
    Term(
        "timbre.contrast",
        "dB",
        "Spectral peaks over valleys, in all seven octave bands together and in each.",
        "5.2.2 (3c)",
        "Peak and valley are 2% of a band, as in the librosa function that the thesis calls; "
        "its text says a quartile.",
    ),
    Term("timbre.flatness", "ratio", "Geometric over arithmetic mean of power.", "5.2.2 (3d)"),
    Term("timbre.rolloff", "Hz", "Frequency under which 85% of magnitude lies.", "5.2.2 (3e)"),
    Term("timbre.entropy", "bits", "Shannon entropy of the power spectrum.", "5.2.2 (3f)"),
    Term(
        "form.patterns",
        "count",
        "Passages that resemble a later passage.",
        "5.2.2 (4a)",
        "A pattern is a diagonal run of at least 46 ms in the thresholded matrix. MFCCs are "
        "standardised first. Recordings over 45 s are analysed in parts of about 30 s.",
    ),
    Term("form.pattern_duration", "s", "Length of each pattern.", "5.2.2 (4b)"),
    Term("form.repetition_rate", "1/s", "Patterns per second.", "5.2.2 (4c)"),
]


def extract(signal: Signal) -> Features:
    """Level, spectral shape and repetition. Silent frames have a level, but no shape."""
    frames = cut(signal, FRAME, HOP)
    intensity = rms(frames)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(frames), _BLOCK)]
    parts = [_spectral_series(frames[block], intensity[block]) for block in blocks]
    series = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    sounding, levels = series.pop("sounding"), mel.within_range(series.pop("mel"))
    features: Features = {
        "dynamics.drum_extent": float(np.mean(intensity > AUDIBLE_RMS)),
        **summarise("dynamics.amplitude", np.abs(signal)),
        **summarise("dynamics.intensity", intensity),
    }
    for name, values in series.items():
        features |= summarise(f"timbre.{name}", values)
    return features | _repetition(levels, sounding, len(signal) / RATE)


def _spectral_series(frames: Array, intensity: Array) -> dict[str, Array]:
    """Which frames are sounding, and the mel levels and each measure of shape of those."""
    magnitude = spectrogram(frames)
    # A frame whose only sound lies under the window's zero has no spectrum.
    sounding = (intensity > SILENCE) & magnitude.any(axis=1)
    if not sounding.all():
        magnitude = magnitude[sounding]
    power = magnitude * magnitude
    centroid, bandwidth, _, _ = shape.moments(magnitude)
    contrast = shape.contrast(magnitude)
    logarithm = shape.log_power(power)
    return {
        "sounding": sounding,
        "mel": mel.mel_levels(power),
        "centroid": centroid,
        "bandwidth": bandwidth,
        "contrast": contrast,
        **{f"contrast.{band}": values for band, values in enumerate(contrast.T)},
        "flatness": shape.flatness(power, logarithm),
        "rolloff": shape.rolloff(magnitude),
        "entropy": shape.entropy(power, logarithm),
    }


def _repetition(levels: Array, sounding: Array, seconds: float) -> Features:
    # Silent frames stay zeros, which resemble nothing.
    vectors = np.zeros((len(sounding), mel.COEFFICIENTS), np.float32)
    vectors[sounding] = mel.directions(mel.mfcc(levels))
    lengths = pattern_lengths(
        vectors, threshold=SIMILAR, shortest=_SHORTEST_PATTERN, span=_MATRIX_SPAN
    )
    return {
        "form.patterns": float(len(lengths)),
        **summarise("form.pattern_duration", lengths * HOP / RATE),
        "form.repetition_rate": ratio(len(lengths), seconds),
    }
