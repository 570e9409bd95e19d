"""The `evaluation` section of the config, and the units of work that it implies."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from merflow.errors import InputError
from merflow.settings import Settings

# The most honest first.
Protocol = Literal["nested", "split", "published"]
TextModel = Literal[
    "tfidf", "lda", "cnn", "bilstm", "crnn", "branches", "finetuned", "lora", "endpoint"
]
Model = Literal["svm", "logistic", "boosting", "kernel", TextModel]
Ranker = Literal["relieff", "surf", "surfstar", "multisurf", "multisurfstar"]

PROTOCOLS: tuple[str, ...] = get_args(Protocol)
MODELS: tuple[str, ...] = get_args(Model)
TEXT_MODELS: tuple[str, ...] = get_args(TextModel)
WORD_NETWORKS = ("cnn", "bilstm", "crnn", "branches")
GPU_MODELS = (*WORD_NETWORKS, "finetuned", "lora")
# These cost too much to be tuned on more than one of the inner folds.
ONE_FOLD_MODELS = (*GPU_MODELS, "endpoint")
# Named, not imported, so that a search's fingerprint and start-up cover its own model alone.
LEARNER_OF = {
    "tfidf": "merflow.learn.text.tfidf:search_tfidf",
    "lda": "merflow.learn.text.lda:search_lda",
    **{name: f"merflow.learn.text.word_search:search_{name}" for name in WORD_NETWORKS},
    "finetuned": "merflow.learn.text.finetuned:search_finetuned",
    "lora": "merflow.learn.text.lora:search_lora",
    "endpoint": "merflow.learn.text.prompted:search_endpoint",
}
# The view that a text model reads, and its one column.
LYRICS, TEXT = "lyrics", "text"
# The models for which the number of features, X, is searched.
TOP_X_MODELS = ("svm", "logistic")
# Redinho, 5.2.5.
THESIS_TOP_X = (5, *range(10, 101, 10), 150, *range(200, 901, 100))
# A unit repeats the reduction, so it takes several values of X to make that worth while.
TOP_X_PER_UNIT = 5


# With no user, password or query, which would put a secret in reports.
_PLAIN_URL = r"^https?://([A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~%:/-]*)?$"
_NETWORK_KEYS = ("vocabulary", "glove", "epochs", "patience", "trials")
_KEYS_OF = {
    "tfidf": ("vocabulary",),
    "lda": ("vocabulary", "topics"),
    **dict.fromkeys(WORD_NETWORKS, _NETWORK_KEYS),
    "branches": (*_NETWORK_KEYS, "branches_pooling", "branches_audio"),
    "finetuned": ("finetuned_model", "tuning_epochs", "tuning_trials", "patience"),
    "lora": ("lora_model", "lora_rank", "tuning_epochs", "tuning_trials", "patience"),
    "endpoint": tuple(
        f"endpoint_{key}"
        for key in ("url", "model", "examples", "tokens", "temperature", "reasoning_effort")
    ),
}


class Text(Settings):
    """The models that read lyrics themselves."""

    vocabulary: PositiveInt = 30_000
    """The most words (for `tfidf`, words and pairs) that a model learns."""
    topics: Annotated[int, Field(ge=2)] = 8
    """Topics of `lda`."""
    glove: Path | None = None
    """Word vectors in GloVe's text format, for `cnn`, `bilstm`, `crnn` and `branches`. Without
    them, the vectors are learned."""
    epochs: PositiveInt = 20
    """The most epochs of those four networks."""
    patience: PositiveInt = 3
    """A network stops after this many epochs without a lower loss on its held-out songs."""
    trials: PositiveInt = 10
    """Trials of the search for each of those four networks."""
    branches_pooling: Literal["before", "after", "both"] = "before"
    """Whether `branches` pools before or after its LSTMs. With `both`, the search decides."""
    branches_audio: Literal["clusters", "features"] = "clusters"
    """What `branches` gets of the other views: each song's cluster, or the features themselves."""
    finetuned_model: str = "FacebookAI/roberta-base"
    """The BERT-style encoder that `finetuned` starts from: a name on Hugging Face, or a folder."""
    lora_model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    """The causal language model that `lora` adapts: a name on Hugging Face, or a folder."""
    lora_rank: PositiveInt = 8
    """The rank of its adapters."""
    tuning_epochs: PositiveInt = 6
    """The most epochs of `finetuned` and `lora`."""
    tuning_trials: PositiveInt = 1
    """Learning rates that `finetuned` and `lora` try."""
    endpoint_url: Annotated[str, Field(pattern=_PLAIN_URL)] | None = None
    """The base URL of an OpenAI-compatible API, up to and including `/v1`. `endpoint` sends lyrics
    there, and nowhere without it."""
    endpoint_model: str | None = None
    """The name of the model at that URL."""
    endpoint_key_variable: str | None = None
    """The name of the environment variable that holds the key, if the server wants one."""
    endpoint_examples: NonNegativeInt = 4
    """Training songs shown in each prompt. 0 suits a model tuned on the exported file."""
    endpoint_tokens: PositiveInt = 100
    """The most tokens of an answer, a model's reasoning included."""
    endpoint_temperature: Annotated[float, Field(ge=0, le=2)] | Literal["default"] = 0.0
    """With `default` none is sent, as reasoning models require."""
    endpoint_reasoning_effort: str | None = None
    """Such as `none` or `low`, for a reasoning model. Without it, the server decides."""
    endpoint_input_price: NonNegativeFloat | None = None
    """The price of a million tokens sent. Required, and 0 for a free server."""
    endpoint_output_price: NonNegativeFloat | None = None
    """The price of a million tokens received. Required too."""
    endpoint_cap: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    """The most that all jobs and runs which share the cache may spend, in the prices' currency."""
    endpoint_cache: str = "endpoint-cache"
    """The folder of answers and of the account of spending."""
    endpoint_export: bool = False
    """Write `train.jsonl` and `validate.jsonl`, with which a provider fine-tunes a chat model, for
    each dataset that has a text model. Nothing is sent."""

    def check_endpoint(self) -> None:
        """Raises InputError unless `endpoint` has all that it needs."""
        needed = (f"endpoint_{key}" for key in ("url", "model", "input_price", "output_price"))
        if missing := [f"`{key}`" for key in needed if getattr(self, key) is None]:
            raise InputError(
                f"The model `endpoint` sends lyrics to a server, and needs {', '.join(missing)} "
                "under `evaluation.text` in your config. Nothing was sent."
            )

    def deciding(self, model: str) -> dict[str, Any]:
        """The settings that can change a model's results. A numeric model has none."""
        return {key: getattr(self, key) for key in _KEYS_OF.get(model, ())}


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
    text: Text = Text()
    """The models that read lyrics themselves."""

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
