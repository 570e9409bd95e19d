"""Texture, from the number of pitches or instruments that sound in each frame."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from merflow.audio.spans import runs
from merflow.features.glossary import Term
from merflow.features.statistics import Features, ratio, summarise

_CLASSES = ("none", "one", "two", "three_or_more")


def layer_features(counts: NDArray[np.int64], frame_rate: float) -> Features:
    """From a count of layers for each frame, at `frame_rate` frames a second."""
    seconds = counts.size / frame_rate
    classes = np.minimum(counts, len(_CLASSES) - 1)
    features = summarise("texture.layers", counts)
    for index, name in enumerate(_CLASSES):
        lengths = np.diff(runs(classes == index))
        features[f"texture.layer_share.{name}"] = ratio(lengths.sum(), counts.size)
        features[f"texture.longest_layer.{name}"] = float(lengths.max(initial=0) / frame_rate)
    features["texture.layer_transitions.all"] = ratio((np.diff(counts) != 0).sum(), seconds)
    for (source, before), (target, after) in permutations(enumerate(_CLASSES), 2):
        moves = ((classes[:-1] == source) & (classes[1:] == target)).sum()
        features[f"texture.layer_transitions.{before}_to_{after}"] = ratio(moves, seconds)
    return features


GLOSSARY = [
    Term(
        "texture.layers",
        "count",
        "Musical layers that sound at once.",
        "3.2.8 (1)",
        "In audio, a layer is a pitch contour with partials of its own, so a line doubled at the "
        "octave is usually one layer.",
    ),
    Term(
        "texture.layer_share",
        "share",
        "Time with no layer, one, two, and three or more.",
        "3.2.8 (2)",
    ),
    Term(
        "texture.layer_transitions",
        "1/s",
        "Changes in the number of layers: all of them, and from each class to each other.",
        "3.2.8 (3)",
    ),
    Term(
        "texture.longest_layer",
        "s",
        "The longest stretch with no layer, one, two, and three or more.",
        "3.2.8 (3)",
    ),
]
