"""The `evaluation` section of the config, and the units of work that it implies."""

from typing import Annotated, Literal, get_args

from pydantic import Field, PositiveInt, field_validator

from merflow.settings import Settings

# The most honest first.
Protocol = Literal["nested", "split", "published"]
Model = Literal["svm", "logistic", "boosting", "kernel"]
Ranker = Literal["relieff", "surf", "surfstar", "multisurf", "multisurfstar"]

PROTOCOLS: tuple[str, ...] = get_args(Protocol)
MODELS: tuple[str, ...] = get_args(Model)
# The models for which the number of features, X, is searched.
TOP_X_MODELS = ("svm", "logistic")
# Redinho, 5.2.5.
THESIS_TOP_X = (5, *range(10, 101, 10), 150, *range(200, 901, 100))
# A unit repeats the reduction, so it takes several values of X to make that worth while.
TOP_X_PER_UNIT = 5


class Evaluation(Settings):
    """How models are tuned and scored."""

    protocols: Annotated[tuple[Protocol, ...], Field(min_length=1)] = ("nested", "published")
    """`nested` fits every step inside the training fold and keeps artists apart. `published` ranks
    and tunes on the songs that it scores, and is optimistic. `split` uses the dataset's split."""
    folds: Annotated[int, Field(ge=2)] = 10
    """Folds of the cross-validation."""
    repeats: PositiveInt = 3
    """Times that the cross-validation is repeated, with other folds."""
    inner_folds: Annotated[int, Field(ge=2)] = 5
    """Folds of the training songs, on which settings are chosen."""
    trials: PositiveInt = 100
    """Trials of each SVM search."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Decides the folds and every other random choice."""
    ranker: Ranker = "relieff"
    """How features are ranked. All but `relieff` are skrebate's, and far slower."""
    neighbours: PositiveInt = 10
    """Nearest songs of each class that ReliefF compares a song with."""
    correlation: Annotated[float, Field(gt=0, le=1)] = 0.9
    """Of two features correlated above this, outliers aside, the lower-ranked is dropped."""
    top_x: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = THESIS_TOP_X
    """The numbers of top-ranked features to try."""
    sampling: Literal["none", "up", "down"] = "none"
    """Balances each training fold by repeating songs of rare classes (`up`) or leaving out songs
    of common ones (`down`). Test songs are never sampled."""

    @field_validator("protocols", "top_x")
    @classmethod
    def _sort_without_repeats(cls, values: tuple[str | int, ...]) -> tuple[str | int, ...]:
        return tuple(sorted(set(values)))


def units(protocol: str, model: str, evaluation: Evaluation) -> list[str]:
    """Names the independent parts of one experiment. The names are safe in a path."""
    if protocol == "nested":
        return [f"repeat-{repeat}" for repeat in range(evaluation.repeats)]
    if protocol == "published" and model in TOP_X_MODELS:
        return [f"top-{first}" for first in evaluation.top_x[::TOP_X_PER_UNIT]]
    return ["whole"]
