"""How numbers, metrics, protocols and classes are written, in pages and figures alike."""

from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

MISSING = "–"
SMALLEST_P = 0.001


class Protocol(NamedTuple):
    """A way of scoring, as a reader meets it."""

    title: str
    phrase: str
    """Completes "scores 0.7 ..."."""
    explanation: str
    test: str
    """How its differences are tested."""


# Most trustworthy first: the answer comes from the first that a study has.
PROTOCOLS = {
    "nested": Protocol(
        "Nested",
        "under nested cross-validation",
        "Features are ranked and the model is tuned inside each training fold. Songs that share "
        "an artist or a group, and copies of a recording, are tested together.",
        "The corrected resampled t-test of Nadeau and Bengio, which allows for the overlap of "
        "training folds. The effect size is the mean difference over its sd across folds.",
    ),
    "split": Protocol(
        "Given split",
        "on the given test split",
        "The training and test songs are given. One test set is less certain than repeated folds.",
        "A t-test on a paired bootstrap that resamples the test songs by artist or group. The "
        "effect size is the difference over its sd across resamples.",
    ),
    "published": Protocol(
        "Published (optimistic)",
        "under the optimistic published protocol",
        "Features are ranked and the model is tuned on the songs that are then scored, and an "
        "artist, or copies of a recording, may sit on both sides. Use it only to compare with "
        "papers that do the same.",
        "The corrected resampled t-test. The plain paired t-test, usual in papers, stands beside "
        "it, and finds differences too readily.",
    ),
}
METRICS = {
    "f1": "weighted F1",
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "r2": "R²",
    "rmse": "RMSE",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "hamming_loss": "Hamming loss",
}
MODELS = {
    "svm": "an SVM",
    "logistic": "logistic regression",
    "boosting": "gradient boosting",
    "kernel": "kernel ridge regression",
    "tfidf": "ridge regression on TF-IDF",
    "lda": "LDA topics",
    "cnn": "a CNN",
    "bilstm": "a BiLSTM",
    "crnn": "a CRNN",
    "branches": "the three-branch network",
    "finetuned": "a fine-tuned encoder",
    "lora": "a language model tuned with LoRA",
    "endpoint": "a prompted chat model",
}
QUADRANTS = {"Q1": "happy", "Q2": "tense/angry", "Q3": "sad", "Q4": "calm"}


def are_quadrants(classes: Sequence[str]) -> bool:
    """Whether every class is one of Russell's quadrants."""
    return bool(classes) and all(name.upper() in QUADRANTS for name in classes)


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    """A number with a true minus sign, or a dash where it is undefined."""
    if value is None or not isfinite(value):
        return MISSING
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def signed(value: float | None, digits: int = 3) -> str:
    """A difference, with its sign."""
    return number(value, digits, "+")


def spread(mean: float, sd: float, digits: int = 3) -> str:
    """`mean ± sd` that never breaks over lines, or the mean alone where there is no sd."""
    return number(mean, digits) + (f"\xa0±\xa0{number(sd, digits)}" if isfinite(sd) else "")


def p_value(p: float) -> str:
    """A p-value for a table."""
    return f"<\xa0{SMALLEST_P}" if p < SMALLEST_P else number(p)


def count(amount: int, noun: str) -> str:
    """`1 song`, `3,554 songs`."""
    plural = "es" if noun.endswith("s") else "s"
    return f"{amount:,} {noun}{'' if amount == 1 else plural}"


def duration(seconds: float) -> str:
    """A time in the largest unit that leaves it above two."""
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{number(seconds / length, 1)}\xa0{unit}"
    return f"{number(seconds, 1)}\xa0s" if isfinite(seconds) else MISSING


def sentence_case(text: str) -> str:
    """`text` with a capital first letter and the rest untouched, so that F1 stays F1."""
    return text[:1].upper() + text[1:]
