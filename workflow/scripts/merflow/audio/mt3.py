"""Transcription by MT3 (Gardner and others 2021), in the environment of `envs/mt3.yaml`."""

import warnings
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch
from mt3_infer.adapters.mr_mt3 import MRMT3Adapter
from numpy.typing import NDArray

from merflow.audio.devices import shrink_to_fit
from merflow.audio.mt3_decoding import decode
from merflow.audio.mt3_notes import STEPS_A_SECOND, to_notes
from merflow.audio.mt3_weights import load, locate
from merflow.audio.notes import Notes
from merflow.audio.signal import RATE, Signal

# What MT3 was trained on.
_RATE = 16_000
_HOP = 128
_SEGMENT = 256 * _HOP
# A 30 s clip is one batch. Its keys and values take 0.5 GB if every segment runs to the limit.
_BATCH = 16


def fetch(model: str) -> str:
    """The local `weights` for a hub name, a folder or a file, downloaded if need be.

    They are loaded once, so that bad weights stop a run at its start, with an `InputError`.
    """
    path = locate(model)
    load(path)
    return str(path)


def transcribe(no_vocals: Signal, *, weights: str, device: str) -> Notes:
    """Every note that MT3 hears, with its program or as a drum. The level is left as it is.

    `weights` comes from `fetch`, and `device` is PyTorch's name, such as "cpu" or "cuda:1".
    """
    audio = soxr.resample(no_vocals, RATE, _RATE)
    tokens = shrink_to_fit(partial(_tokens, _network(weights, device), audio), _BATCH)
    # Training rounded the start of a segment down to a step.
    starts = [index * _SEGMENT * STEPS_A_SECOND // _RATE for index in range(len(tokens))]
    return to_notes(tokens, starts, len(no_vocals) / RATE)


@lru_cache(maxsize=1)
def _network(weights: str, device: str) -> Any:
    """In full precision everywhere: one token that differs changes all that follow it."""
    return load(Path(weights)).to(device)


def _tokens(network: Any, audio: NDArray[np.float32], batch: int) -> list[list[int]]:
    tokens = []
    for start in range(0, len(audio), batch * _SEGMENT):
        heard = spectrograms(audio[start : start + batch * _SEGMENT])
        tokens += decode(network, heard.to(network.device))
    return tokens


def spectrograms(audio: NDArray[np.float32]) -> torch.Tensor:
    """Log mel magnitudes of 16 kHz audio, of shape (segments, 256, 512), and 0 after its end.

    mt3-infer's `mr_mt3` makes them as MT3's training did. Its `mt3_pytorch` takes the power.
    """
    whole_frames = np.pad(audio, (0, -len(audio) % _HOP))
    with warnings.catch_warnings():
        # Some of MT3's lowest bands fall between two bins of the FFT, as they did in training.
        warnings.filterwarnings("ignore", "At least one mel filterbank has all zero values")
        return MRMT3Adapter().preprocess(whole_frames, _RATE)["inputs"]
