"""What a model needs beyond features: code of its own, pretrained weights, a GPU."""

from dataclasses import dataclass, field

from merflow.errors import InputError
from merflow.jobs.fingerprint import code_of
from merflow.jobs.songs.stages import Pretrained
from merflow.jobs.songs.weights import Weights
from merflow.learn.settings import GPU_MODELS, LEARNER_OF, WORD_NETWORKS, Text

_BASE_MODEL_KEYS = ("finetuned_model", "lora_model")
# Core-seconds for each song, from the table in docs/lyrics-models.md: of a word network's trial,
# and of an epoch of a pretrained model of the default size.
_TRIAL_SECONDS, _EPOCH_SECONDS = 0.025, 1.0


@dataclass(frozen=True)
class Requirements:
    identity: tuple[object, ...] = ()
    """What decides the model's results, with content in the place of paths."""
    code: tuple[str, ...] = ()
    weights: dict[str, Weights] = field(default_factory=dict)
    """By their key in `evaluation.text`."""
    gpu: bool = False
    seconds: float = 0.0
    """What tuning a network on one fold costs for each song, on one core, for estimates."""


def requirements(model: str | None, pretrained: Pretrained) -> Requirements:
    if model not in LEARNER_OF:
        return Requirements()
    text = pretrained.config.evaluation.text
    if model == "endpoint":
        text.check_endpoint()
    deciding = text.deciding(model)
    weights = {
        key: pretrained.get(
            f"evaluation.text.{key}", "merflow.checkpoints:fetch_base", "choose another model"
        )
        for key in _BASE_MODEL_KEYS
        if key in deciding
    }
    deciding |= {key: own.version for key, own in weights.items()}
    if glove := deciding.get("glove"):
        try:
            deciding["glove"] = pretrained.hashes.key(glove, "weights")
        except OSError as error:
            raise InputError(
                f"The word vectors {glove} cannot be read: {error.strerror}."
            ) from None
    identity = deciding, code_of(LEARNER_OF[model]).fingerprint
    code, gpu = (LEARNER_OF[model],), model in GPU_MODELS
    return Requirements(identity, code, weights, gpu, _seconds(model, text) if gpu else 0)


def _seconds(model: str, text: Text) -> float:
    if model in WORD_NETWORKS:
        return _TRIAL_SECONDS * text.trials
    return _EPOCH_SECONDS * text.tuning_epochs * text.tuning_trials
