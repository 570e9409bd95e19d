"""The spectral envelope by linear prediction."""

import numpy as np

from merflow.audio.signal import RATE
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import Array
from merflow.features.standard.analysis import BINS, Analysis
from merflow.features.standard.series import describe
from merflow.features.statistics import Features

ORDER = 8
"""Four resonances: the broad envelope, and not the partials. It must be even."""

# White noise 60 dB down keeps the equations of a pure tone well conditioned.
_NOISE = 1e-6
# Steps of 11 Hz. Roots of one polynomial lie further apart, with the other's between them.
_ANGLES = np.linspace(0, np.pi, 1025)

GLOSSARY = [
    Term("timbre.lpcc", "", "Cepstral coefficients 1 to 8 of a linear predictor.", "3.2.6 (18)"),
    Term(
        "timbre.lsp",
        "Hz",
        "Eight line spectral frequencies, which gather round resonances.",
        "3.2.6 (19)",
    ),
]


def features(analysis: Analysis) -> Features:
    """The features of `GLOSSARY`, from every second frame."""
    cosines = np.cos(np.outer(np.linspace(0, np.pi, BINS), np.arange(ORDER + 1)))
    cosines[1:-1] *= 2
    correlation = analysis.power[::2] @ cosines
    correlation[:, 0] *= 1 + _NOISE
    polynomials = levinson(correlation)
    return describe("timbre", {"lpcc": cepstrum(polynomials), "lsp": line_spectrum(polynomials)})


def levinson(correlation: Array) -> Array:
    """The inverse filter `1, a1, a2, ...` for each row of autocorrelations from lag 0."""
    polynomials = np.zeros_like(correlation)
    polynomials[:, 0] = 1
    error = correlation[:, 0].copy()
    for order in range(1, correlation.shape[1]):
        reflection = -(polynomials[:, :order] * correlation[:, order:0:-1]).sum(axis=1) / error
        polynomials[:, : order + 1] += reflection[:, None] * polynomials[:, order::-1]
        error *= 1 - reflection**2
    return polynomials


def cepstrum(polynomials: Array) -> Array:
    """Coefficients 1 and up of the cepstrum of each all-pole filter."""
    result = -polynomials
    for n in range(2, polynomials.shape[1]):
        earlier = np.arange(1, n) * result[:, 1:n] * polynomials[:, n - 1 : 0 : -1]
        result[:, n] -= earlier.sum(axis=1) / n
    return result[:, 1:]


def line_spectrum(polynomials: Array) -> Array:
    """Each filter's line spectral frequencies in Hz, rising. NaN where two cannot be told apart.

    On the unit circle, with the filter's delay taken out, the symmetric polynomial is a sum of
    cosines and the antisymmetric one a sum of sines. Their zeros alternate.
    """
    order = polynomials.shape[1] - 1
    angles = _ANGLES[1:-1]
    phase = np.outer((order + 1) / 2 - np.arange(order + 1), angles)
    result = np.full((len(polynomials), order), np.nan)
    for first, basis in enumerate((np.cos(phase), np.sin(phase))):
        curve = polynomials @ basis
        negative = curve < 0
        crosses = negative[:, 1:] != negative[:, :-1]
        whole = np.count_nonzero(crosses, axis=1) == order // 2
        rows, columns = np.divmod(np.flatnonzero(crosses & whole[:, None]), crosses.shape[1])
        before, after = curve[rows, columns], curve[rows, columns + 1]
        zeros = angles[columns] + _ANGLES[1] * before / (before - after)
        result[whole, first::2] = zeros.reshape(-1, order // 2) * RATE / (2 * np.pi)
    return result
