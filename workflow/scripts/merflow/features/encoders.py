"""Pretrained audio encoders behind one interface: windows of sound in, each layer's frames out."""

import json
import math
import warnings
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

from merflow.checkpoints import fetch_checked, load_network, precision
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
        device = self.network.device
        # One by one, since CLAP's preprocessor would mark one window of a batch at random.
        each = [self.preprocessor(w, sampling_rate=self.rate, return_tensors="pt") for w in windows]
        inputs = {name: torch.cat([one[name] for one in each]).to(device) for name in each[0]}
        with _half_precision(device.type):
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


def _half_precision(device: str) -> AbstractContextManager[object]:
    """Averaged over a song's frames, the rounding is a small part of how songs differ."""
    # Every GPU has float16, which rounds less than bfloat16 and has range enough for these.
    dtype = torch.float16 if device == "cuda" else precision(device)
    context: AbstractContextManager[object] = torch.autocast(device, dtype, dtype != torch.float32)
    return context


def fetch(model: str) -> str:
    """The local folder of a model, downloaded if need be, and seen to load."""
    try:
        return fetch_checked(model, partial(load, layers=()), "embedding.model")
    finally:
        load.cache_clear()


@lru_cache(maxsize=1)
def load(
    folder: str, device: str, layers: tuple[int, ...], clap_padding: str = "repeat"
) -> Encoder:
    """The encoder in a folder. Without `layers`, it pools the inner ones."""
    config = json.loads(Path(folder, "config.json").read_bytes())
    kind = config.get("model_type")
    if kind not in _KINDS:
        raise InputError(f"{folder} is a '{kind}' model. Encoders can be: {', '.join(_KINDS)}.")
    if config.get("deepnorm"):  # Its weights would fit a HuBERT, and give other frames there.
        raise InputError(f"{folder} is a MERT with `deepnorm`, which only its own code can run.")
    family, name = _KINDS[kind]
    network = load_network(getattr(transformers, name), folder, "cpu", torch.float32)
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
    with warnings.catch_warnings():
        # One of AST's lowest bands falls between two bins of the FFT, as it did in training.
        warnings.filterwarnings("ignore", "At least one mel filter has all zero values")
        preprocessor = reader.from_pretrained(folder)
    if family == "clap":
        preprocessor.truncation = "fusion" if network.config.enable_fusion else "rand_trunc"
        preprocessor.padding = clap_padding
    return Encoder(family, network.to(device), preprocessor, layers)


def _inner_layers(depth: int) -> tuple[int, ...]:
    """Layers 3 to 5 of 12. Later ones specialise in the model's own task, such as spelling."""
    return tuple(sorted({math.ceil(depth * twelfths / 12) for twelfths in (3, 4, 5)}))
