"""Which features decided an answer: those without which the model would be least sure of it.

A feature is taken away by making it null, which every model reads as its training median.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from pandas import DataFrame

from merflow.apply.answers import Answer, predict
from merflow.apply.description import Ingredient
from merflow.apply.model_file import SavedModel
from merflow.features.catalogue import meaning
from merflow.learn.study import Array

REASONS = 3
# Each way to hide a feature is a row to predict. This many rows are held at a time.
_BATCH = 256
_SURE = 1 - 1e-9
_STEMS = {
    "vocals": " in the vocals",
    "drums": " in the drums",
    "percussion": " in the drums",
    "no_vocals": " in the accompaniment",
    "no_drums": " without the drums",
    "midi": " in the MIDI",
}
_STATISTICS = {
    "mean": "{}",
    "sd": "variation of {}",
    "max": "peak of {}",
    "min": "floor of {}",
    "skewness": "skew of {}",
    "kurtosis": "spikiness of {}",
}


class Reason(NamedTuple):
    words: str
    feature: str
    """A column, or a whole view whose columns mean nothing singly."""
    meaning: str | None
    value: float | None
    median: float | None
    """Of the training songs."""
    effect: float
    """What the answer loses without the feature's dimension: log-odds, or standard deviations."""


def explain(model: SavedModel, answer: Answer) -> list[Reason]:
    """The musical dimensions that decided, strongest first, each by its most telling feature."""
    owners = {name: part for part in model.description.ingredients for name in part.columns}
    groups = _grouped(owners, lambda name: _dimension(name, owners[name]))
    effects = _effects(model, answer, groups)
    deciding = [place for place in np.argsort(-effects)[:REASONS] if effects[place] > 0]
    return [_reason(model, answer, owners, groups[at], float(effects[at])) for at in deciding]


def _dimension(name: str, part: Ingredient) -> str:
    """`timbre` for `mix.timbre.flux.sd`. Each column of a user's table stands alone."""
    if part.dense:
        return part.view
    dimension, dot, _ = name.removeprefix(part.prefix).partition(".")
    return dimension if dot and part.extractor != "table" else name


def _grouped(names: Iterable[str], key: Callable[[str], object]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return list(groups.values())


def _effects(model: SavedModel, answer: Answer, groups: list[list[str]]) -> Array:
    """For each group of columns, how much support the answer loses without it."""
    features = answer.features
    without = np.zeros((len(groups), len(answer.values)))
    for first in range(0, len(groups), _BATCH):
        own = groups[first : first + _BATCH]
        hidden = np.zeros((len(own), features.shape[1]), bool)
        for row, names in zip(hidden, own, strict=True):
            row[features.columns.get_indexer(names)] = True
        for window in range(len(features)):
            copies = features.iloc[[window] * len(own)].reset_index(drop=True)
            without[first : first + len(own)] += predict(model, copies.mask(hidden)) / len(features)
    return np.asarray(
        _support(model, answer, answer.values[None]) - _support(model, answer, without)
    )


def _support(model: SavedModel, answer: Answer, values: Array) -> Array:
    """How strongly each row of values says what the answer says."""
    fitted = model.fitted
    if fitted.kind == "continuous":
        sides = np.sign(answer.values - fitted.origin)
        return np.asarray((values / fitted.unit) @ sides)
    bounded = values.clip(1 - _SURE, _SURE)
    odds = np.log(bounded / (1 - bounded))
    given = fitted.decide(answer.values[None])[0] > 0
    return np.asarray(odds[:, given].mean(axis=1) if given.any() else -odds.mean(axis=1))


def _reason(
    model: SavedModel,
    answer: Answer,
    owners: dict[str, Ingredient],
    names: list[str],
    effect: float,
) -> Reason:
    if (part := owners[names[0]]).dense:
        words = "the lyrics" if part.view.startswith("lyrics") else "the sound as a whole"
        return Reason(words + _where(part.prefix), part.view, None, None, None, effect)
    # First the series, such as `mix.timbre.flux`, and then one of its statistics.
    for key in (lambda name: tuple(name.split(".")[:3]), str):
        groups = _grouped(names, key)
        names = groups[int(_effects(model, answer, groups).argmax())]
    (name,) = names
    value, median = _mean(answer.features, name), model.description.columns[name].median
    side = "" if None in (value, median) else "high " if (value or 0) > (median or 0) else "low "
    return Reason(_in_words(name, owners[name], side), name, meaning(name), value, median, effect)


def _mean(features: DataFrame, name: str) -> float | None:
    known = features[name].dropna()
    return float(known.mean()) if len(known) else None


def _in_words(name: str, part: Ingredient, side: str) -> str:
    """`vocals.timbre.flux.sd` becomes `timbre: high variation of flux in the vocals`."""
    rest = name.removeprefix(part.prefix)
    if part.extractor == "table" or "." not in rest:
        return side + rest
    dimension, *words = rest.split(".")
    form = _STATISTICS[words.pop()] if len(words) > 1 and words[-1] in _STATISTICS else "{}"
    return (
        f"{dimension}: {side}{form.format(' '.join(words).replace('_', ' '))}{_where(part.prefix)}"
    )


def _where(prefix: str) -> str:
    return next((words for stem, words in _STEMS.items() if prefix.startswith(stem)), "")
