"""The six statistics that summarise a series."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Features: TypeAlias = dict[str, float | None]
"""Named numbers. `None` is what the music leaves undefined."""

STATISTICS = ("mean", "sd", "skewness", "kurtosis", "max", "min")

# A spread this small beside the mean is float32 rounding, and has no shape to measure.
_ROUNDING = 1e-6


def summarise(name: str, series: ArrayLike) -> Features:
    """`name.mean` to `name.min` over the finite values, with population moments.

    Kurtosis is the excess over a normal distribution's. An empty series has no statistics, and a
    constant one has no skewness or kurtosis.
    """
    values = np.asarray(series, dtype=np.float64).ravel()
    values = values[np.isfinite(values)]
    result: Features = dict.fromkeys(f"{name}.{statistic}" for statistic in STATISTICS)
    if not values.size:
        return result
    mean = float(values.sum()) / values.size
    deviation = values - mean
    squares = deviation * deviation
    sd = (float(squares.sum()) / values.size) ** 0.5
    result[f"{name}.mean"], result[f"{name}.sd"] = mean, sd
    result[f"{name}.max"], result[f"{name}.min"] = float(values.max()), float(values.min())
    if sd > _ROUNDING * abs(mean) and sd**4 > 0:
        result[f"{name}.skewness"] = float((squares * deviation).sum()) / values.size / sd**3
        result[f"{name}.kurtosis"] = float((squares * squares).sum()) / values.size / sd**4 - 3
    return result


def ratio(part: float, whole: float) -> float | None:
    """`part / whole`, which is undefined when there is no whole."""
    return float(part / whole) if whole else None
