"""When events start, how they are spaced, and how each one rises and falls."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from merflow.audio.signal import RATE
from merflow.features.glossary import Term
from merflow.features.spectrum.frames import SILENCE, Array, cut, rms
from merflow.features.standard.analysis import FRAME, FRAME_RATE, HOP, Analysis
from merflow.features.standard.series import describe, divide, entropy, is_peak, mean, named, vertex
from merflow.features.statistics import Features

# Bands more than 60 dB under the loudest are not heard, and would add only their flicker.
_RANGE_DB = 60.0
# Frames whose window passes an end of the signal hear the cut as an event.
_EDGE = FRAME // HOP // 2
# An onset is the highest of 5 frames, and stands out from the 0.4 s around it: by half of the
# curve's standard deviation, and by a rise that steady noise seldom makes.
_NEIGHBOURS, _SURROUNDINGS, _LEAST_DEVIATIONS, _LEAST_RISE_DB = 5, 17, 0.5, 0.5
# The picker adapts to soft music. These fixed rises count only what is struck.
_ACCENTS_DB = (1, 2, 4)
# The amplitude envelope: 23 ms holds a period of a bass note, and is read every 6 ms.
_ENVELOPE_FRAME, _ENVELOPE_HOP = 512, 128
_ENVELOPE_RATE = RATE / _ENVELOPE_HOP
# An attack or a decay is timed from a tenth to nine tenths of its way.
_TIMED = (0.1, 0.9)
# An event lasts while it has 40% of its peak amplitude (Peeters and others 2011).
_LASTING = 0.4
# Intervals fall into classes a quarter of an octave wide, from 1/16 s to 4 s.
_INTERVAL_CLASSES = np.arange(-4, 2.1, 0.25)

GLOSSARY = [
    Term("rhythm.onset_strength", "dB", "Mean rise of the mel bands in each frame.", "3.2.4 (3)"),
    Term("rhythm.onset_peak", "dB", "Mean rise of the mel bands at each onset.", "3.2.4 (3)"),
    Term("rhythm.onset_interval", "log2 s", "Time between onsets.", "3.2.4 (3)"),
    Term("rhythm.onset_variability", "nPVI", "Contrast between successive intervals."),
    Term("rhythm.onset_entropy", "bits", "Variety of the intervals."),
    Term("rhythm.event_density", "1/s", "Onsets per second.", "3.2.4 (4)"),
    Term("rhythm.accent_density", "1/s", "Onsets that rise by over 1, 2 or 4 dB.", "3.2.4 (4)"),
    Term("rhythm.event_duration", "log2 s", "Time above 40% of an event's peak.", "3.2.4 (5)"),
    Term("timbre.attack_time", "log2 s", "Rise from 10% to 90% of the way up.", "3.2.6 (1)"),
    Term("timbre.decay_time", "log2 s", "Fall from 10% to 90% of the way down.", "3.2.6 (1)"),
    Term("timbre.attack_slope", "log2 dB/s", "The attack's leap over its time.", "3.2.6 (2)"),
    Term("timbre.decay_slope", "log2 dB/s", "The decay's leap over its time.", "3.2.6 (2)"),
    Term("timbre.attack_leap", "dB", "From the valley before an event to its peak.", "3.2.6 (3)"),
    Term("timbre.decay_leap", "dB", "From an event's peak to the valley after it.", "3.2.6 (3)"),
]


class Onsets(NamedTuple):
    levels: Array
    """The audible mel levels in dB, (all frames, bands)."""
    strength: Array
    """Their mean rise since the frame before, (all frames,)."""
    frames: Array
    """The frame of each onset."""
    times: Array
    """Seconds, refined between frames."""


def find_onsets(analysis: Analysis) -> Onsets:
    """Pick the peaks of the spectral flux in decibels."""
    floor = analysis.mel.max() - _RANGE_DB if analysis.mel.size else 0.0
    levels = analysis.on_timeline(np.maximum(analysis.mel, floor), silence=floor)
    strength = np.maximum(np.diff(levels, axis=0, prepend=levels[:1]), 0).mean(axis=1)
    strength[: _EDGE + 1] = strength[-_EDGE:] = 0
    rise = strength - ndimage.uniform_filter1d(strength, _SURROUNDINGS)
    frames = np.flatnonzero(
        is_peak(strength)
        & (strength == ndimage.maximum_filter1d(strength, _NEIGHBOURS))
        & (rise > max(_LEAST_DEVIATIONS * strength.std(), _LEAST_RISE_DB))
    )
    offset, _ = vertex(strength[frames - 1], strength[frames], strength[frames + 1])
    return Onsets(levels, strength, frames, (frames + offset) / FRAME_RATE)


def features(analysis: Analysis, onsets: Onsets) -> Features:
    """The features of `GLOSSARY`."""
    intervals, peaks = np.diff(onsets.times), onsets.strength[onsets.frames]
    attacks, decays, durations = _events(analysis, onsets)
    rhythm = {
        "onset_strength": onsets.strength[analysis.sounding],
        "onset_peak": peaks,
        "onset_interval": np.log2(intervals),
        "event_duration": np.log2(durations),
    }
    values = {
        "event_density": divide(len(onsets.frames), analysis.seconds),
        **{
            f"accent_density.{rise}db": divide(len(peaks[peaks > rise]), analysis.seconds)
            for rise in _ACCENTS_DB
        },
        "onset_variability": mean(
            200 * np.abs(np.diff(intervals)) / (intervals[1:] + intervals[:-1])
        ),
        "onset_entropy": entropy(np.histogram(np.log2(intervals), _INTERVAL_CLASSES)[0]),
    }
    timbre = {}
    for phase, ramps in (("attack", attacks), ("decay", decays)):
        seconds, leap = ramps.T
        timbre[f"{phase}_time"] = np.log2(seconds)
        timbre[f"{phase}_slope"] = np.log2(leap / seconds)
        timbre[f"{phase}_leap"] = leap
    return describe("rhythm", rhythm) | named("rhythm", values) | describe("timbre", timbre)


def _events(analysis: Analysis, onsets: Onsets) -> tuple[Array, Array, Array]:
    """Attacks and decays as rows of (seconds, dB), and each event's duration in seconds."""
    envelope = np.maximum(rms(cut(analysis.signal, _ENVELOPE_FRAME, _ENVELOPE_HOP)), SILENCE)
    # An event's peak may lie a little before the frame that found it.
    starts = (onsets.frames - 1) * (HOP // _ENVELOPE_HOP)
    attacks, decays, durations = [], [], []
    for start, end in pairwise([*starts, len(envelope)]):
        event = envelope[start:end]
        # The end of the event may already be the rise of the next, so the peak is not sought there.
        peak = int(event[: max(len(event) - HOP // _ENVELOPE_HOP, 1)].argmax())
        rise, fall = event[: peak + 1], event[peak:]
        attacks.append(_ramp(rise[rise.argmin() :]))
        decays.append(_ramp(fall[: fall.argmin() + 1]))
        durations.append(np.count_nonzero(event >= _LASTING * event[peak]) / _ENVELOPE_RATE)
    return np.reshape(attacks, (-1, 2)), np.reshape(decays, (-1, 2)), np.array(durations)


def _ramp(amplitude: Array) -> tuple[float, float]:
    """The seconds and dB of a rise or fall from the first value to the last."""
    first, last = amplitude[0], amplitude[-1]
    if first == last:
        return np.nan, np.nan
    progress = np.maximum.accumulate((amplitude - first) / (last - first))
    begin, end = np.interp(_TIMED, progress, np.arange(len(progress)))
    return (end - begin) / _ENVELOPE_RATE, abs(20 * np.log10(last / first))
