"""The plain baseline: ridge regression on TF-IDF weights of words and pairs of words."""

from dataclasses import dataclass

import numpy as np
from pandas import DataFrame
from scipy.sparse import csr_array

from merflow.learn.grid import descend
from merflow.learn.ridge import PENALTIES, fit_ridge
from merflow.learn.settings import TEXT
from merflow.learn.study import Array
from merflow.learn.text.words import choose_vocabulary, count_terms, texts_of, words_and_pairs
from merflow.learn.training import Outcome, Training

USUAL_PENALTY = 1.0
# Songs whose products with all others are taken at once, to bound the sparse result.
BLOCK = 1000


@dataclass(frozen=True)
class WeightedTerms:
    terms: list[str]
    rarity: Array
    """Each term's inverse document frequency."""
    coefficients: Array
    """Terms × classes."""
    bias: Array

    @property
    def columns(self) -> list[str]:
        return [TEXT]

    def scores(self, frame: DataFrame) -> Array:
        counts = count_terms([words_and_pairs(text) for text in texts_of(frame)], self.terms)
        return np.asarray(weigh(counts, self.rarity) @ self.coefficients + self.bias, np.float64)


def inverse_frequency(counts: csr_array) -> Array:
    """Smoothed, as if one more song held every term."""
    songs = (counts > 0).sum(axis=0)
    return np.asarray(1 + np.log((1 + counts.shape[0]) / (1 + songs)), np.float32)


def weigh(counts: csr_array, rarity: Array) -> csr_array:
    """Rows of length 1. Counts are logarithmic, so that a chorus does not drown the verses."""
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    weights.data /= np.repeat(np.sqrt((weights * weights).sum(axis=1)), np.diff(weights.indptr))
    return weights


def search_tfidf(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Chooses the penalty by the squared error on the folds."""
    songs = [words_and_pairs(text) for text in texts_of(training.frame)]
    terms = choose_vocabulary(songs, training.evaluation.text.vocabulary)
    counts = count_terms(songs, terms)
    rarity = inverse_frequency(counts)
    values = weigh(counts, rarity)
    blocks = (values[start : start + BLOCK] for start in range(0, len(songs), BLOCK))
    matrix = np.vstack([(block @ values.T).toarray() for block in blocks])
    tried: dict[tuple[int, ...], list[Array]] = {}

    def held_out_error(point: tuple[int, ...]) -> float:
        tried[point] = []
        for train, test in training.folds:
            dual, bias = fit_ridge(matrix, train, training.truth, PENALTIES[point[0]])
            tried[point].append(matrix[test] @ dual + bias)
        return float(((np.vstack(tried[point]) - training.held_out_truth) ** 2).sum())

    best = descend(held_out_error, [len(PENALTIES)], (PENALTIES.index(USUAL_PENALTY),))
    dual, bias = fit_ridge(matrix, training.rows, training.truth, PENALTIES[best[0]])
    predictor = WeightedTerms(terms, rarity, values.T @ dual, bias)
    return Outcome(predictor, tried[best], {"penalty": PENALTIES[best[0]], "terms": len(terms)})
