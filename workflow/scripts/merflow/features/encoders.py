"""Pretrained audio encoders behind one interface: windows of sound in, each layer's frames out."""

import json
import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from merflow.audio.devices import autocast
from merflow.checkpoints import fetch_checked
from merflow.errors import InputError

# A checkpoint's `model_type`: its family, and the class that holds its encoder. MERT is a HuBERT
# by another name, so loading it as one runs none of the code that is published with it.
_KINDS = {
    "whisper": ("whisper", "WhisperModel"),
    "clap": ("clap", "ClapModel"),
    "audio-spectrogram-transformer": ("ast", "ASTModel"),
    "wav2vec2": ("waveform", "Wav2Vec2Model"),
    "hubert": ("waveform", "HubertModel"),
    "mert_model": ("waveform", "HubertModel"),
    "wavlm": ("waveform", "WavLMModel"),
    "data2vec-audio": ("waveform", "Data2VecAudioModel"),
}
# Waveform models take any length, but were trained on a few seconds and attend quadratically.
_WAVEFORM_SECONDS = 10.0
_FBANK_HOP_SECONDS = 0.01
_AST_SUMMARY_TOKENS = 2


@dataclass(frozen=True)
class Encoder:
    family: str
    network: Any
    preprocessor: Any
    layers: tuple[int, ...]

    @property
    def rate(self) -> int:
        return int(self.preprocessor.sampling_rate)

    @property
    def window(self) -> int:
        """The most samples that it hears at once."""
        if self.family == "whisper":
            return int(self.preprocessor.n_samples)
        if self.family == "clap":
            return int(self.preprocessor.nb_max_samples)
        if self.family == "ast":
            return int(self.preprocessor.max_length * _FBANK_HOP_SECONDS * self.rate)
        return int(_WAVEFORM_SECONDS * self.rate)

    def frames(self, windows: Sequence[NDArray[np.float32]]) -> list[torch.Tensor]:
        """For each layer, frames × width, of windows of one length. Padding is left out."""
        inputs = self.preprocessor(list(windows), sampling_rate=self.rate, return_tensors="pt")
        inputs = inputs.to(self.network.device)
        with _half_precision(self.network.device):
            states = self.network(**inputs, output_hidden_states=True).hidden_states
        heard = len(windows[0]) / self.window
        return [self._flatten(states[layer], heard).float() for layer in self.layers]

    def _flatten(self, state: torch.Tensor, heard: float) -> torch.Tensor:
        if self.family == "clap":  # batch × width × frequency × time; short sound is repeated
            state = state.permute(0, 2, 3, 1)
        elif self.family == "ast":
            config = self.network.config
            bands = (config.num_mel_bins - config.patch_size) // config.frequency_stride + 1
            state = state[:, _AST_SUMMARY_TOKENS:].unflatten(1, (bands, -1)).transpose(1, 2)
        if self.family in ("whisper", "ast"):
            state = state[:, : math.ceil(heard * state.shape[1])]
        return state.flatten(0, -2)


def _half_precision(device: torch.device) -> AbstractContextManager[object]:
    """Averaged over a song's frames, the rounding is a small part of how songs differ."""
    if device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        context: AbstractContextManager[object] = torch.autocast("cpu", torch.bfloat16)
        return context
    return autocast(device.type)


def fetch(model: str) -> str:
    """The local folder of a model, downloaded if need be, and seen to load."""
    try:
        return fetch_checked(model, partial(load, layers=()), "embedding.model")
    finally:
        load.cache_clear()


@lru_cache(maxsize=1)
def load(folder: str, device: str, layers: tuple[int, ...]) -> Encoder:
    """The encoder in a folder. Without `layers`, it pools the inner ones."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind = json.loads(Path(folder, "config.json").read_bytes()).get("model_type")
    if kind not in _KINDS:
        raise InputError(f"{folder} is a '{kind}' model. Encoders can be: {', '.join(_KINDS)}.")
    family, name = _KINDS[kind]
    network, report = getattr(transformers, name).from_pretrained(
        folder, output_loading_info=True, dtype=torch.float32
    )
    # The mask's embedding is used in training alone, and fine-tuned models leave it out.
    if missing := [key for key in report["missing_keys"] if "masked_spec_embed" not in key]:
        raise InputError(f"The weights in {folder} do not fit {name}: {min(missing)} is missing.")
    if family in ("whisper", "clap"):  # Their other half reads or writes text.
        network = network.encoder if family == "whisper" else network.audio_model
    depth = len(network.config.depths) if family == "clap" else network.config.num_hidden_layers
    layers = layers or _inner_layers(depth)
    if max(layers) > depth:
        raise InputError(f"`embedding.layers` has {max(layers)}, but {folder} has 0 to {depth}.")
    if family == "whisper":  # Later layers cost most of the time, and nothing reads them.
        del network.layers[max(1, *layers) :]
        network.layer_norm = torch.nn.Identity()
    waveform = transformers.Wav2Vec2FeatureExtractor
    reader = waveform if family == "waveform" else transformers.AutoFeatureExtractor
    preprocessor = reader.from_pretrained(folder)
    if family == "clap":
        preprocessor.truncation = "fusion" if network.config.enable_fusion else "rand_trunc"
    return Encoder(family, network.to(device).eval(), preprocessor, layers)


def _inner_layers(depth: int) -> tuple[int, ...]:
    """Layers 3 to 5 of 12. Later ones specialise in the model's own task, such as spelling."""
    return tuple(sorted({math.ceil(depth * twelfths / 12) for twelfths in (3, 4, 5)}))
