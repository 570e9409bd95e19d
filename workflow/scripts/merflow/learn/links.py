"""From raw scores to probabilities, and the loss that fits them, for each kind of target."""

import numpy as np

from merflow.learn.study import Array


def link(kind: str, scores: Array) -> Array:
    """Softmax for classes, a sigmoid for each label, and nothing for numbers."""
    if kind == "single":
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
    return (1 + np.tanh(scores / 2)) / 2 if kind == "multi" else scores


def loss(kind: str, truth: Array, scores: Array) -> float:
    """Log loss, or half the squared error, summed. Its gradient is `link(scores) - truth`."""
    if kind == "continuous":
        return float(((scores - truth) ** 2).sum() / 2)
    if kind == "multi":
        normaliser = np.logaddexp(0, scores).sum()
    else:
        top = scores.max(axis=1, keepdims=True)
        normaliser = top.sum() + np.log(np.exp(scores - top).sum(axis=1)).sum()
    return float(normaliser - (truth * scores).sum())
