"""Where learned word vectors start: words of the same songs lie close together.

From random vectors, a network needs far more songs than most datasets have to find that out.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from merflow.learn.study import Array
from merflow.learn.text.tfidf import inverse_frequency, weigh
from merflow.learn.text.words import count_terms


def latent_vectors(
    songs: Sequence[Sequence[str]], vocabulary: Sequence[str], width: int, seed: int
) -> Array:
    """Vocabulary × at most `width`, by latent semantic analysis, with a mean square of 1."""
    if not vocabulary:
        return np.zeros((0, 0), np.float32)
    counts = count_terms(songs, vocabulary)
    weights = weigh(counts, inverse_frequency(counts))
    _, strengths, axes = randomized_svd(weights, width, random_state=seed)
    vectors = axes.T * strengths
    return np.asarray(normalize(vectors) * np.sqrt(len(strengths)), np.float32)
