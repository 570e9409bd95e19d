"""A whole fitted model, and its state as JSON and arrays. Restoring one runs no stored code."""

from dataclasses import dataclass, fields, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from merflow.errors import InputError
from merflow.learn.links import link
from merflow.learn.metrics import decide
from merflow.learn.predictors import Expansion, Kernel, KernelMachine, Linear, Predictor, Trees
from merflow.learn.scaling import Scaler
from merflow.learn.study import Array, Views

if TYPE_CHECKING:
    from pandas import DataFrame


def has_view(frame: "DataFrame") -> Array:
    """For each song, whether it has any value in the view."""
    return np.asarray(frame.notna().to_numpy().any(axis=1))


@dataclass(frozen=True)
class Member:
    """One view's part in a model."""

    view: str
    predictor: Predictor
    centre: Array
    """The mean held-out scores. Subtracting them makes 0 fair for a song without the view."""
    weight: float


@dataclass(frozen=True)
class Fitted:
    kind: str
    classes: list[str]
    members: list[Member]
    bias: Array
    threshold: float
    """Multi-label: the probability from which a label is given."""
    origin: Array
    unit: Array
    """Continuous: the training targets' mean and standard deviation. Otherwise 0 and 1."""

    @property
    def columns(self) -> dict[str, list[str]]:
        """The features needed from each view."""
        return {member.view: member.predictor.columns for member in self.members}

    def predict(self, views: Views) -> Array:
        """Calibrated probabilities, or values: songs × classes."""
        songs = len(next(iter(views.values())))
        scores = np.zeros((len(self.members), songs, len(self.classes)))
        for index, member in enumerate(self.members):
            frame = views[member.view][member.predictor.columns]
            present = has_view(frame) | (len(self.members) == 1)
            scores[index, present] = member.predictor.scores(frame[present]) - member.centre
        return self.blend(scores)

    def blend(self, scores: Array) -> Array:
        """The same from the members' centred scores: members × songs × classes."""
        blended = np.tensordot([member.weight for member in self.members], scores, axes=1)
        return np.asarray(link(self.kind, blended + self.bias) * self.unit + self.origin)

    def decide(self, predicted: Array) -> Array:
        """From `predict`'s result, 1 for each class or label given and 0 for the rest."""
        return decide(self.kind, predicted, self.threshold)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """A description fit for JSON, and the numeric arrays that it names."""
        arrays: dict[str, Array] = {}
        return _store(self, arrays), arrays


# The only types that a stored state can name.
STORED: dict[str, type] = {
    stored.__name__: stored
    for stored in (Fitted, Member, Scaler, KernelMachine, Expansion, Kernel, Linear, Trees)
}


def restore(description: dict[str, Any], arrays: dict[str, Array]) -> Fitted:
    """The inverse of `Fitted.state`."""
    try:
        fitted = _load(description, arrays)
    except (KeyError, TypeError) as error:
        raise InputError(f"The model is damaged or of another version ({error!r}).") from error
    if not isinstance(fitted, Fitted):
        raise InputError("The file does not describe a whole model.")
    return fitted


def _store(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    if is_dataclass(value):
        parts = {part.name: _store(getattr(value, part.name), arrays) for part in fields(value)}
        return {"type": type(value).__name__, "fields": parts}
    return [_store(item, arrays) for item in value] if isinstance(value, list) else value


def _load(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, list):
        return [_load(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    parts = value["fields"]
    return STORED[value["type"]](**{name: _load(parts[name], arrays) for name in parts})
