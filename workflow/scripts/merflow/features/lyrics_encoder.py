"""A pretrained text encoder, read and pooled as its publisher describes."""

import json
import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import transformers

from merflow.checkpoints import load_network, load_tokenizer
from merflow.features.lyrics_cloze import Cloze, fills_gaps

# Attention is quadratic, and encoders with longer windows were mostly trained on short texts.
_LONGEST_WINDOW = 512
# RoBERTa and MPNet number their positions from 2.
_UNUSED_POSITIONS = 2
# The last layer of a masked language model specialises in guessing words, so where the publisher
# gives no pooling, the upper third of the layers is averaged: 16 to 24 of 24.
_UPPER_PART = 3
# Each maps tokens × width to one vector. The names are those of sentence-transformers.
_POOLINGS = {
    "mean": lambda states: states.mean(dim=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.amax(dim=0),
    "lasttoken": lambda states: states[-1],
}


@dataclass(frozen=True)
class TextEncoder:
    network: Any
    tokenizer: Any
    window: int
    """The most tokens that it reads at once, special ones included."""
    layers: int
    """How many of the last layers are averaged."""
    pooling: str
    normalises: bool
    cloze: Cloze | None = None
    """Only a masked language model has one."""

    @property
    def names(self) -> list[str]:
        """Of the numbers that `read` gives."""
        units = [f"embedding.unit_{unit}" for unit in range(self.network.config.hidden_size)]
        return units + [f"feeling.{word}" for word in (self.cloze.words if self.cloze else ())]

    def chunks(self, text: str) -> list[list[int]]:
        """All tokens of a text, in equal parts that fit the window, each between special tokens."""
        encoded = self.tokenizer(text, return_special_tokens_mask=True, verbose=False)
        tokens, special = encoded["input_ids"], encoded["special_tokens_mask"]
        if all(special):
            return []
        start, end = special.index(0), len(special) - special[::-1].index(0)
        before, words, after = tokens[:start], tokens[start:end], tokens[end:]
        count = math.ceil(len(words) / (self.window - len(before) - len(after)))
        edges = [len(words) * index // count for index in range(count + 1)]
        return [before + words[a:b] + after for a, b in pairwise(edges)]

    def read(self, chunk: list[int]) -> torch.Tensor:
        """The chunk's embedding, then the score of each feeling word."""
        inputs = {"input_ids": torch.tensor([chunk])}
        if self.cloze:
            inputs = self.cloze.inputs(chunk, self.window)
        inputs = {name: values.to(self.network.device) for name, values in inputs.items()}
        states = self.network(**inputs, output_hidden_states=True).hidden_states
        upper = torch.cat(states[-self.layers :])[:, : len(chunk)].float().mean(dim=0)
        vector = _POOLINGS[self.pooling](upper)
        if self.cloze:
            return torch.cat([vector, self.cloze.scores(states[-1][0, len(chunk) :])])
        return torch.nn.functional.normalize(vector, dim=0) if self.normalises else vector


@lru_cache(maxsize=1)
def load(folder: str, device: str) -> TextEncoder:
    """Raises ValueError or OSError for a folder that holds no text encoder."""
    steps = {
        step["type"].rpartition(".")[2]: step["path"] for step in _described(folder, "modules.json")
    }
    # A sentence encoder's config may still name the head that it was stripped of.
    masked = not steps and fills_gaps(_described(folder, "config.json"))
    kind = transformers.AutoModelForMaskedLM if masked else transformers.AutoModel
    network = load_network(kind, folder, device)
    if network.config.is_encoder_decoder or network.main_input_name != "input_ids":
        raise ValueError(f"'{network.config.model_type}' is not a BERT-style text encoder")
    tokenizer = load_tokenizer(folder)
    positions = getattr(network.config, "max_position_embeddings", _LONGEST_WINDOW)
    window = min(
        _described(folder, "sentence_bert_config.json").get("max_seq_length") or _LONGEST_WINDOW,
        tokenizer.model_max_length,
        positions - _UNUSED_POSITIONS,
        _LONGEST_WINDOW,
    )
    if "Pooling" in steps:
        pooling = _pooling(folder, steps["Pooling"])
        return TextEncoder(network, tokenizer, window, 1, pooling, "Normalize" in steps)
    layers = 1 + network.config.num_hidden_layers // _UPPER_PART
    if not masked:
        return TextEncoder(network, tokenizer, window, layers, "mean", normalises=False)
    cloze = Cloze.of(network, tokenizer)
    return TextEncoder(network.base_model, tokenizer, window, layers, "mean", False, cloze)


def _pooling(folder: str, step: str) -> str:
    described = json.loads(Path(folder, step, "config.json").read_bytes())
    modes = [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, value in described.items()
        if key.startswith("pooling_mode_") and value
    ]
    mode = str(described.get("pooling_mode") or " and ".join(modes))
    if mode not in _POOLINGS:
        raise ValueError(f"it pools by {mode}, and merflow only by {', '.join(_POOLINGS)}")
    return mode


def _described(folder: str, name: str) -> Any:
    """One of the files that describe a model, or nothing."""
    file = Path(folder, name)
    return json.loads(file.read_bytes()) if file.exists() else {}
