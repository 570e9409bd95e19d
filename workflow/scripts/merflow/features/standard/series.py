"""Small operations on series. Time is the first axis, and NaN marks what is undefined."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from merflow.features.spectrum.frames import Array
from merflow.features.statistics import Features, summarise


def describe(dimension: str, series: Mapping[str, Array]) -> Features:
    """The six statistics of each series, or of each numbered column of one with two axes."""
    features: Features = {}
    for name, values in series.items():
        if values.ndim == 1:
            features |= summarise(f"{dimension}.{name}", values)
        else:
            for index, column in enumerate(values.T):
                features |= summarise(f"{dimension}.{name}.{index}", column)
    return features


def named(prefix: str, values: Mapping[str, float | Array]) -> Features:
    """Single numbers as features, or numbered ones for a vector. NaN becomes null."""
    features: Features = {}
    for name, value in values.items():
        if np.ndim(value):
            features |= labelled(f"{prefix}.{name}", range(np.size(value)), np.asarray(value))
        else:
            features[f"{prefix}.{name}"] = float(value) if np.isfinite(value) else None
    return features


def labelled(prefix: str, labels: Iterable[object], values: Array) -> Features:
    """One feature for each label. NaN becomes null."""
    return named(prefix, dict(zip(map(str, labels), values, strict=True)))


def divide(part: Array | float, whole: Array | float) -> Array:
    """`part / whole`, and NaN where the whole is not positive."""
    result: Array = part / np.where(np.greater(whole, 0), whole, np.nan)
    return result


def shares(values: Array) -> Array:
    """Each value over the sum along the last axis."""
    return divide(values, values.sum(axis=-1, keepdims=True))


def unit(vectors: Array) -> Array:
    """Each vector along the last axis over its length."""
    return divide(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True))


def centred_unit(vectors: Array) -> Array:
    """Vectors whose products are Pearson correlations."""
    return unit(vectors - vectors.mean(axis=-1, keepdims=True))


def mean(values: Array) -> Array:
    """The mean over time of what is defined."""
    return divide(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def decibels(power: Array | float) -> Array:
    """10 log10, which is undefined without power."""
    return 10 * np.log10(np.where(np.greater(power, 0), power, np.nan))


def entropy(weights: Array) -> Array:
    """The Shannon entropy in bits of the shares along the last axis."""
    parts = shares(weights)
    result: Array = -(parts * np.log2(np.where(parts > 0, parts, 1))).sum(axis=-1)
    return result


def windows(values: Array, size: int, step: int) -> Array:
    """A view with each window's frames on a new last axis. A short series is one window."""
    return sliding_window_view(values, min(size, len(values)), axis=0)[::step]


def pool(values: Array, size: int) -> Array:
    """The means of consecutive groups of frames."""
    result: Array = windows(values, size, size).mean(axis=-1)
    return result


def autocorrelation(values: Array, lags: int) -> Array:
    """Sums of `x[n] * x[n + lag]` along the last axis, for `lags` lags from 0."""
    size = fft.next_fast_len(values.shape[-1] + lags, real=True)
    spectrum = fft.rfft(values, size)
    result: Array = fft.irfft(spectrum.real**2 + spectrum.imag**2, size)[..., :lags]
    return result


def is_peak(values: Array) -> Array:
    """Marks local maxima along the last axis. Its two ends are none."""
    marks = np.zeros(values.shape, bool)
    inner = values[..., 1:-1]
    marks[..., 1:-1] = (inner > values[..., :-2]) & (inner >= values[..., 2:])
    return marks


def vertex(before: Array, at: Array, after: Array) -> tuple[Array, Array]:
    """Offset and height of the turning point of the parabola through three even steps."""
    slope, bend = (after - before) / 2, before + after - 2 * at
    near = np.abs(slope) < np.abs(bend)
    offset = np.where(near, -slope / np.where(near, bend, 1), 0)
    return offset, at + slope * offset / 2
