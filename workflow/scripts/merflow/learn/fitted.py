"""A whole fitted model, and its state as JSON and arrays. Restoring one runs no stored code."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields, is_dataclass, replace
from importlib import import_module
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

    from merflow.learn.settings import Text


def has_view(frame: "DataFrame") -> Array:
    """For each song, whether it has any value in the view."""
    return np.asarray(frame.notna().to_numpy().any(axis=1))


def joined(views: Views, view: str, borrowed: Collection[str]) -> "DataFrame":
    """One view, and beside it the columns of the borrowed ones as `view/column`."""
    frame = views[view]
    for name in borrowed:
        other = views[name].add_prefix(f"{name}/").reset_index(drop=True)
        frame = frame.reset_index(drop=True).join(other)
    return frame


@dataclass(frozen=True)
class Member:
    """One view's part in a model."""

    view: str
    predictor: Predictor
    centre: Array
    """The mean held-out scores. Subtracting them makes 0 fair for a song without the view."""
    weight: float
    borrowed: list[str] = field(default_factory=list)
    """Other views that the predictor takes as a second input."""

    @property
    def columns(self) -> dict[str, list[str]]:
        needed: dict[str, list[str]] = {self.view: []}
        for column in self.predictor.columns:
            view = next((name for name in self.borrowed if column.startswith(f"{name}/")), None)
            own = column.removeprefix(f"{view}/") if view else column
            needed.setdefault(view or self.view, []).append(own)
        return needed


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
        return {view: names for member in self.members for view, names in member.columns.items()}

    def predict(self, views: Views) -> Array:
        """Calibrated probabilities, or values: songs × classes."""
        songs = len(next(iter(views.values())))
        scores = np.zeros((len(self.members), songs, len(self.classes)))
        for index, member in enumerate(self.members):
            borrowed = [view for view in member.columns if view != member.view]
            frame = joined(views, member.view, borrowed)[member.predictor.columns]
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

    def connected(self, settings: "Text") -> "Fitted":
        """A restored `endpoint` model, told where it may send lyrics. Any other stays as it is."""
        members = []
        for member in self.members:
            predictor: Any = member.predictor
            if hasattr(predictor, "connection"):
                predictor = replace(predictor, connection=settings)
            members.append(replace(member, predictor=predictor))
        return replace(self, members=members)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """A description fit for JSON, and the numeric arrays that it names."""
        arrays: dict[str, Array] = {}
        return _store(self, arrays), arrays


# The only types that a stored state can name.
STORED: dict[str, type] = {
    stored.__name__: stored
    for stored in (Fitted, Member, Scaler, KernelMachine, Expansion, Kernel, Linear, Trees)
}
# The same for text models, each with its module of `learn.text`, which is imported on demand.
STORED_TEXT = {
    "WeightedTerms": "tfidf",
    "TopicModel": "lda",
    "WordModel": "word_model",
    "AudioInput": "audio_input",
    "FineTuned": "finetuned",
    "Adapted": "lora",
    "Windows": "pretrained",
    "Weights": "fitting",
    "Prompted": "prompted",
    "Task": "prompts",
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
        parts = {name: _store(getattr(value, name), arrays) for name in _stored_fields(value)}
        return {"type": type(value).__name__, "fields": parts}
    if isinstance(value, dict):
        return {"entries": {key: _store(item, arrays) for key, item in value.items()}}
    return [_store(item, arrays) for item in value] if isinstance(value, list) else value


def _load(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, list):
        return [_load(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    if "entries" in value:
        return {key: _load(item, arrays) for key, item in dict(value["entries"]).items()}
    kind = _stored_type(value["type"])
    return kind(**{name: _load(value["fields"][name], arrays) for name in _stored_fields(kind)})


def _stored_type(name: str) -> Any:
    if name in STORED:
        return STORED[name]
    return getattr(import_module(f"merflow.learn.text.{STORED_TEXT[name]}"), name)


def _stored_fields(kind: Any) -> list[str]:
    """A field marked `stored: False` is neither written to a model nor read from one."""
    return [part.name for part in fields(kind) if part.metadata.get("stored", True)]
