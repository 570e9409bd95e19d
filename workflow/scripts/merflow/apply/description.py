"""What a model's file says of how it was trained, and of the features that it needs."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Column(_Record):
    """One feature that the model uses."""

    median: float | None = None
    sd: float | None = None
    """Both over the training songs, and from their quartiles."""
    probe: float | str | None = None
    """What the extractor gave for the probe song."""


class Ingredient(_Record):
    """The features that the model takes from one extractor, and how they were made."""

    name: str
    extractor: str
    """As a feature set includes it, such as `vocals.voice`, `table` or a user's file stem."""
    separator: str
    transcriber: str
    prefix: str
    view: str
    dense: bool
    fingerprint: str
    """Of the code, settings, libraries and weights of its stage and of those before it."""
    weights: dict[str, str]
    """The version of each pretrained model behind it. The names are only ever shown."""
    columns: dict[str, Column]


class Description(_Record):
    """The content of `model.json`, but for the fitted numbers."""

    merflow: str
    dataset: str
    songs: int
    synthetic: bool
    """Whether the training music was composed by merflow."""
    label_sources: list[str]
    """What the training labels say of their origin, if a model or a lexicon made them."""
    feature_set: str
    model: str
    protocol: str
    metric: str
    score: float | None
    score_sd: float | None
    seconds: float | None = Field(ge=0.5)
    """The median length of the training clips, if they were audio or MIDI."""
    media: list[str]
    """The kinds of files that the training songs had."""
    table_columns: list[str]
    """The dataset's `columns.features`."""
    settings: dict[str, dict[str, Any]]
    """By section of the config, its numbers, switches and choices."""
    ingredients: list[Ingredient] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if len({part.name for part in self.ingredients}) < len(self.ingredients):
            raise ValueError("two extractors have one name")
        return self

    @property
    def columns(self) -> dict[str, Column]:
        return {name: column for part in self.ingredients for name, column in part.columns.items()}
