"""Every feature of Redinho (2023, 3.2) that comes from the melody or the multi-F0 contours."""

from merflow.audio.pitch_track import FRAME_RATE, Pitch
from merflow.features.melodic.content import content_features
from merflow.features.melodic.delivery import delivery_features
from merflow.features.melodic.layers import layer_features
from merflow.features.melodic.melody import find_melody
from merflow.features.melodic.modulation import find_tremolo, find_vibrato, oscillation_features
from merflow.features.melodic.sequence import describe_line
from merflow.features.melodic.shape import shape_features
from merflow.features.melodic.slides import slide_features
from merflow.features.statistics import Features


def extract(pitch: Pitch) -> Features:
    """The melodic features of one stem."""
    melody = find_melody(pitch)
    vibrato = find_vibrato(melody)
    return {
        **describe_line(melody.line),
        **shape_features(melody.line),
        **delivery_features(melody),
        **slide_features(melody, vibrato),
        **oscillation_features("vibrato", vibrato, melody),
        **oscillation_features("tremolo", find_tremolo(melody), melody),
        **layer_features(pitch.layers(), FRAME_RATE),
        **content_features(pitch, melody.line),
    }
