"""Smoothing, deltas and the 19 functionals. Contours are rows, and time runs along them."""

import numpy as np

from merflow.features.spectrum.frames import Array
from merflow.features.standard.series import divide

# A spread this small beside the values is float32 rounding, and has no shape to measure.
_ROUNDING = 1e-6


def smooth(contours: Array) -> Array:
    """The mean of each frame and its two neighbours."""
    padded = np.pad(contours, ((0, 0), (1, 1)), mode="edge")
    result: Array = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3
    return result


def delta(contours: Array) -> Array:
    """The slope per frame of the line that best fits each five frames."""
    padded = np.pad(contours, ((0, 0), (2, 2)), mode="edge")
    near, far = padded[:, 3:-1] - padded[:, 1:-3], padded[:, 4:] - padded[:, :-4]
    result: Array = (near + 2 * far) / 10
    return result


def functionals(contours: Array, frame_rate: float) -> dict[str, Array]:
    """Each functional's value for each contour, with NaN where a constant one has none.

    Positions are shares of the length and slopes are per second, whatever the clip's length.
    """
    count = contours.shape[1]
    ordered = np.sort(contours)
    low, first, median, third, high = (
        _at(ordered, share * (count - 1)) for share in (0, 0.25, 0.5, 0.75, 1)
    )
    mean = contours.mean(axis=1)
    deviation = contours - mean[:, None]
    squares = deviation * deviation
    sd = np.sqrt(squares.mean(axis=1))
    varies = sd > _ROUNDING * np.abs(mean)
    seconds = (np.arange(count) - (count - 1) / 2) / frame_rate
    slope = divide(deviation @ seconds, seconds @ seconds)
    residual = deviation - np.outer(slope, seconds)
    return {
        "max": high,
        "min": low,
        "range": high - low,
        "max_position": divide(contours.argmax(axis=1), varies * (count - 1)),
        "min_position": divide(contours.argmin(axis=1), varies * (count - 1)),
        "mean": mean,
        "slope": slope,
        "intercept": mean + slope * seconds[0],
        "absolute_error": np.abs(residual).mean(axis=1),
        "squared_error": np.vecdot(residual, residual) / count,
        "sd": sd,
        "skewness": divide(np.vecdot(squares, deviation) / count, varies * sd**3),
        "kurtosis": divide(np.vecdot(squares, squares) / count, varies * sd**4) - 3,
        "quartile_1": first,
        "quartile_2": median,
        "quartile_3": third,
        "iqr_1_2": median - first,
        "iqr_2_3": third - median,
        "iqr_1_3": third - first,
    }


def _at(ordered: Array, place: float) -> Array:
    below, above = ordered[:, int(place)], ordered[:, int(np.ceil(place))]
    result: Array = below + (above - below) * (place % 1)
    return result
