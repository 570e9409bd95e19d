"""A soft mask: the logistic function of a weighted sum of cues."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from merflow.audio.masks.cues import Melody, cues
from merflow.audio.masks.medians import Grid
from merflow.audio.masks.stft import istft, stft
from merflow.audio.signal import RATE, Signal

ANCHORS_HZ = (70, 250, 1000, 5000)
"""A cue has a weight at each of these, and between them the weight is interpolated."""


class Mask(NamedTuple):
    """How to find one stem, at one resolution."""

    stem: str
    window: int
    """Samples."""
    weights: Mapping[str, Sequence[float]]
    """For each cue, a weight for each of `ANCHORS_HZ`."""


def apply_mask(mask: Mask, mix: Signal, melody: Melody, estimates: Mapping[str, Signal]) -> Signal:
    """The mask's stem. `estimates` are the stems that earlier masks found."""
    spectra = stft(mix, mask.window)
    shares = anchor_shares(mask.window)
    evidence = np.zeros(spectra.shape, np.float32)
    for name, cue in cues(spectra, melody, estimates):
        evidence += cue * (np.asarray(mask.weights[name], np.float32) @ shares)
    # The logistic function, in a form that cannot overflow.
    spectra *= 0.5 + 0.5 * np.tanh(evidence / 2)
    return istft(spectra, len(mix))


def anchor_shares(window: int) -> Grid:
    """How much each anchor counts in each bin, with the shape (anchors, bins)."""
    octaves = np.log2(np.maximum(np.fft.rfftfreq(window, 1 / RATE), 1))
    shares = [np.interp(octaves, np.log2(ANCHORS_HZ), one) for one in np.eye(len(ANCHORS_HZ))]
    return np.array(shares, np.float32)
