"""Separation by harmonic-percussive and melody-guided masks. It needs no download and no GPU."""

from itertools import pairwise

import numpy as np

from merflow.audio.masks.cues import Melody
from merflow.audio.masks.mask import apply_mask
from merflow.audio.masks.weights import MASKS
from merflow.audio.pitch_track import Pitch
from merflow.audio.signal import RATE, Signal
from merflow.audio.stems import Stems

# The search for repeats grows with the square of the length, so a long song is cut into passages.
_LONGEST_PASSAGE = 35 * RATE
_MARGIN = RATE


def separate(mix: Signal, pitch: Pitch) -> Stems:
    """The vocals and the drums of a mix, given its pitch."""
    passages = -(-len(mix) // _LONGEST_PASSAGE)
    stems = Stems(np.zeros_like(mix), np.zeros_like(mix))
    rising = np.linspace(0, 1, 2 * _MARGIN, dtype=np.float32)
    for start, stop in pairwise(np.linspace(0, len(mix), passages + 1, dtype=np.int64)):
        span = slice(max(start - _MARGIN, 0), stop + _MARGIN)
        melody = Melody(pitch.times - span.start / RATE, pitch.melody)
        found: dict[str, Signal] = {}
        for mask in MASKS:
            found[mask.stem] = apply_mask(mask, mix[span], melody, found)
        for stem, part in ((stems.vocals, found["vocals"]), (stems.drums, found["drums"])):
            if start > 0:
                part[: len(rising)] *= rising
            if stop < len(mix):
                part[-len(rising) :] *= 1 - rising
            stem[span] += part
    return stems
