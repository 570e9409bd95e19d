"""Whisper on one window of sound: greedy decoding, with the signs of whether to believe it."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from merflow.checkpoints import load_network, load_tokenizer

# Fast rap has about 6 words, or 8 tokens, a second.
_MOST_TOKENS_A_SECOND = 8
# Whisper is taken to be stuck once a phrase comes this often in a row, and fills this many tokens.
# A chorus of three lines and a few bars of "na na na" are less.
_LOOP_REPEATS = 4
_LOOP_TOKENS = 24


@dataclass(frozen=True)
class Heard:
    text: str
    no_speech: float
    """Whisper's probability that the window holds no words."""
    confidence: float
    """The mean log probability of the tokens, without those that repeat a phrase."""


@dataclass(frozen=True)
class Whisper:
    network: Any
    preprocessor: Any
    tokenizer: Any

    @property
    def rate(self) -> int:
        return int(self.preprocessor.sampling_rate)

    @property
    def window(self) -> int:
        """The most samples that it hears at once."""
        return int(self.preprocessor.n_samples)

    def hear(self, sound: NDArray[np.float32]) -> Heard:
        """The words in at most `window` samples at `rate`, in the language that they seem to be."""
        rules, device = self.network.generation_config, self.network.device
        bands = self.preprocessor(sound, sampling_rate=self.rate, return_tensors="pt")
        decoder = _Decoder(self.network, bands.input_features.to(device, self.network.dtype))
        opening = decoder.step([rules.decoder_start_token_id]).softmax(dim=0)
        prompt = [rules.no_timestamps_token_id]
        if getattr(rules, "is_multilingual", False):
            language = max(rules.lang_to_id.values(), key=opening.tolist().__getitem__)
            prompt = [language, rules.task_to_id["transcribe"], *prompt]
        most = min(
            round(_MOST_TOKENS_A_SECOND * len(sound) / self.rate),
            self.network.config.max_target_positions // 2,
        )
        tokens, confidence = _decode(decoder, prompt, max(most, 1))
        text = self.tokenizer.decode(tokens, skip_special_tokens=True)
        # In every Whisper vocabulary, <|nospeech|> comes just before <|notimestamps|>.
        return Heard(text, float(opening[rules.no_timestamps_token_id - 1]), confidence)


class _Decoder:
    """Scores the next token of one window, remembering the tokens so far."""

    def __init__(self, network: Any, bands: torch.Tensor) -> None:
        self.network = network
        self._encoded = network.model.encoder(bands).last_hidden_state
        self._cache = transformers.EncoderDecoderCache(
            transformers.DynamicCache(), transformers.DynamicCache()
        )

    def step(self, tokens: list[int]) -> torch.Tensor:
        given = torch.tensor([tokens], device=self.network.device)
        # By position, because the cache's keyword differs between versions of transformers.
        output = self.network.model.decoder(given, None, self._encoded, self._cache, use_cache=True)
        return self.network.proj_out(output.last_hidden_state[0, -1]).float().cpu()


def _decode(decoder: _Decoder, prompt: list[int], most: int) -> tuple[list[int], float]:
    """The likeliest token at each step, until the end or a loop, and their mean log probability."""
    rules = decoder.network.generation_config
    end = decoder.network.config.eos_token_id
    tokens: list[int] = []
    chances: list[float] = []
    while len(tokens) < most:
        scores = decoder.step(tokens[-1:] or prompt)
        scores[rules.suppress_tokens or []] = scores[end + 1 :] = -torch.inf
        chance, token = scores.log_softmax(dim=0).max(dim=0)
        chances.append(float(chance))
        if token == end:
            break
        tokens.append(int(token))
        if repeated := looping(tokens):
            del tokens[-repeated:], chances[-repeated:]
            break
    return tokens, float(np.mean(chances))


def looping(tokens: list[int]) -> int:
    """The number of final tokens that only repeat a phrase, if they do so too often, else 0."""
    for length in range(1, len(tokens) // _LOOP_REPEATS + 1):
        repeats = max(_LOOP_REPEATS, math.ceil(_LOOP_TOKENS / length))
        if tokens[-length * repeats :] == tokens[-length:] * repeats:
            return length * (repeats - 1)
    return 0


@lru_cache(maxsize=1)
def load(folder: str, device: str) -> Whisper:
    """Raises ValueError or OSError for a folder that holds no whole Whisper model."""
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.model_type != "whisper":
        raise ValueError(f"'{config.model_type}' is not Whisper")
    network = load_network(transformers.WhisperForConditionalGeneration, folder, device)
    if not hasattr(network.generation_config, "no_timestamps_token_id"):
        raise ValueError("its generation_config.json is missing or incomplete")
    preprocessor = transformers.WhisperFeatureExtractor.from_pretrained(folder)
    return Whisper(network.requires_grad_(False), preprocessor, load_tokenizer(folder))
