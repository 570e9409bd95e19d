"""A pretrained transformer with a new last layer: what `finetuned` and `lora` have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
import transformers
from pandas import DataFrame
from safetensors import SafetensorError
from tokenizers import Tokenizer

from merflow.checkpoints import load_tokenizer
from merflow.errors import InputError
from merflow.learn.predictors import Predictor
from merflow.learn.settings import TEXT
from merflow.learn.study import Array
from merflow.learn.text.fitting import (
    LENGTH_STEP,
    Output,
    Pieces,
    Schedule,
    Trained,
    Weights,
    apply,
    device,
    train,
)
from merflow.learn.text.tuning import tune
from merflow.learn.text.words import texts_of
from merflow.learn.training import Outcome, Training

LONGEST_WINDOW = 512
BATCH, MOST_TOKENS = 8, 2048
# The new layer starts from nothing, so it learns faster than the pretrained ones.
OUTPUT_RATE = 1e-3
WEIGHT_DECAY = 0.01
# Songs from which the centre and the spread of the pooled states are taken.
CENTRING_SONGS = 32


@contextmanager
def loading(folder: str, key: str) -> Iterator[None]:
    """Blames the setting `key` for a folder that holds no usable model."""
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"'{folder}' cannot be tuned ({str(error).strip().splitlines()[0]}). Set "
            f"`evaluation.text.{key}` to a text model's name on Hugging Face, or to its folder."
        ) from error


@dataclass(frozen=True)
class Windows:
    """Cuts a lyric into equal parts that the network can read."""

    tokenizer: str
    """In the JSON format of the library `tokenizers`."""
    size: int
    """Special tokens included."""

    @classmethod
    def of(cls, folder: str) -> Self:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError(f"'{config.model_type}' has both an encoder and a decoder")
        tokenizer = load_tokenizer(folder)
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW)
        size = min(tokenizer.model_max_length, positions, LONGEST_WINDOW)
        return cls(tokenizer.backend_tokenizer.to_str(), size // LENGTH_STEP * LENGTH_STEP)

    def read(self, frame: DataFrame) -> Pieces:
        tokenizer = Tokenizer.from_str(self.tokenizer)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        room = self.size - tokenizer.num_special_tokens_to_add(is_pair=False)
        songs = []
        for text in texts_of(frame):
            whole = tokenizer.encode(text, add_special_tokens=False)
            if len(whole) > room:
                whole.truncate(math.ceil(len(whole) / math.ceil(len(whole) / room)))
            first = tokenizer.post_process(whole)
            songs.append([part.ids or [0] for part in (first, *first.overflowing)])
        return Pieces(songs, np.zeros((len(songs), 0), np.float32), MOST_TOKENS)


class Pooled(torch.nn.Module):  # type: ignore[misc]
    """The mean of a transformer's last states."""

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body

    def forward(self, tokens: Any, mask: Any, audio: Any) -> Any:
        states = self.body(input_ids=tokens, attention_mask=mask.long()).last_hidden_state
        return (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class Classifier(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, body: Any, classes: int) -> None:
        super().__init__()
        body.config.use_cache = False
        _keep_all_attention(body)
        self.pooled, width = Pooled(body), body.config.hidden_size
        self.centre = torch.nn.Parameter(torch.zeros(width, device=device()))
        self.scale = torch.nn.Parameter(torch.ones(1, device=device()))
        self.output = Output(width, classes, device=device())
        torch.nn.init.zeros_(self.output.weight)

    def forward(self, tokens: Any, mask: Any, audio: Any) -> Any:
        return self.output((self.pooled(tokens, mask, audio) - self.centre) * self.scale)

    def standardise(self, pieces: Pieces) -> None:
        """Lyrics differ by a small part of their states, which one learning rate would miss."""
        states = apply(self.pooled, pieces, len(self.centre))
        self.centre.data.copy_(torch.tensor(states.mean(axis=0)))
        self.scale.data.fill_(1 / (np.sqrt(states.var(axis=0).mean()) or 1))


def _keep_all_attention(body: Any) -> None:
    """Dropout of attention weights rules out the CPU's fused kernel, and is most of the cost."""
    for module in body.modules():
        for child in module.children() if type(module).__name__.endswith("Attention") else ():
            if isinstance(child, torch.nn.Dropout):
                child.p = 0


@dataclass(frozen=True)
class Windowed(ABC):
    """A tuned transformer, as it is stored."""

    classes: int
    windows: Windows
    weights: Weights

    @property
    def columns(self) -> list[str]:
        return [TEXT]

    def scores(self, frame: DataFrame) -> Array:
        return apply(self._network, self.windows.read(frame), self.classes)

    @cached_property
    def _network(self) -> Any:
        return self.weights.put_into(Classifier(self.rebuild(), self.classes))

    @abstractmethod
    def rebuild(self) -> Any:
        """The transformer, before `weights` go into it."""


class Base(NamedTuple):
    """What sets one way of tuning apart."""

    windows: Windows
    body: Callable[[], Any]
    """Loads the transformer anew. Its parameters that require a gradient are trained."""
    predictor: Callable[[Weights], Predictor]
    rates: tuple[float, ...]
    """Learning rates, in the order in which they are tried."""


def search_pretrained(training: Training, base: Base) -> Outcome:
    text, pieces = training.evaluation.text, base.windows.read(training.frame)

    def attempt(settings: dict[str, Any], fold: int) -> tuple[Predictor, Trained]:
        network = Classifier(base.body(), len(training.classes))
        rows = training.folds[fold].train
        network.standardise(pieces.take(rows[:: math.ceil(len(rows) / CENTRING_SONGS)]))
        groups = [
            {"params": [part for part in network.pooled.parameters() if part.requires_grad]},
            {"params": network.output.parameters(), "lr": OUTPUT_RATE},
        ]
        rate = settings["learning_rate"]
        optimiser = torch.optim.AdamW(groups, rate, weight_decay=WEIGHT_DECAY, fused=True)
        schedule = Schedule(text.tuning_epochs, BATCH, decays=True)
        trained = train(network, optimiser, schedule, pieces, training, fold)
        return base.predictor(trained.weights), trained

    starts = [{"learning_rate": rate} for rate in base.rates]
    return tune(training, attempt, {"learning_rate": base.rates}, starts, text.tuning_trials)
