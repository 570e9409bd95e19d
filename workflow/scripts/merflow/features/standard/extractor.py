"""Every feature of Redinho (2023, 3.2) that comes from the signal rather than from notes."""

from merflow.audio.signal import Signal
from merflow.features.standard import (
    chords,
    dissonance,
    dynamics,
    fluctuation,
    form,
    harmony,
    keys,
    loudness,
    melody,
    onsets,
    prediction,
    tempo,
    timbre,
)
from merflow.features.standard.analysis import analyse
from merflow.features.standard.chroma import chromagram
from merflow.features.statistics import Features


def extract(signal: Signal) -> Features:
    """The standard features of one stem."""
    analysis = analyse(signal)
    chroma = chromagram(analysis)
    key = keys.find_key(chroma)
    events = onsets.find_onsets(analysis)
    specific_loudness = loudness.specific_loudness(analysis)
    return {
        **melody.features(analysis),
        **harmony.features(chroma),
        **keys.features(chroma, key),
        **chords.features(chroma, key, analysis.seconds),
        **onsets.features(analysis, events),
        **tempo.features(events),
        **fluctuation.features(analysis, events),
        **dynamics.features(analysis),
        **loudness.features(analysis, specific_loudness),
        **timbre.features(analysis),
        **prediction.features(analysis),
        **dissonance.features(analysis),
        **form.features(analysis, chroma, events, specific_loudness),
    }
