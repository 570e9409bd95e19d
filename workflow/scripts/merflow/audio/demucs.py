"""Separation by Demucs (Rouard, Massa and Défossez 2023), on a CPU or a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import soxr
import torch
from demucs.apply import BagOfModels, TensorChunk, apply_model
from numpy.typing import NDArray

from merflow.audio.demucs_weights import WAYS_OUT, load, locate
from merflow.audio.devices import shrink_to_fit
from merflow.audio.length import fit_length
from merflow.audio.reader import read_audio
from merflow.audio.signal import RATE, Signal
from merflow.audio.stems import Stems
from merflow.errors import InputError

_SOURCES = ("vocals", "drums")
# Demucs's own values.
_OVERLAP = 0.25
_SMALLEST_SCALE = 1e-8


def fetch(model: str) -> str:
    """The local `weights` for a repository on the hub, a folder or a file, downloaded if need be.

    They are loaded once, so that bad weights stop a run before it starts, with an `InputError`.
    """
    definition = locate(model)
    try:
        sources = load(definition).sources
    except MemoryError:
        raise
    # Reading a wrong file can raise anything, and Demucs exits when it lacks an optional package.
    except (Exception, SystemExit) as error:
        message = f"{definition} cannot be loaded as a Demucs model ({error!r}). {WAYS_OUT}"
        raise InputError(message) from error
    if not set(_SOURCES) <= set(sources):
        raise InputError(
            f"{definition} separates {', '.join(sources)}, but vocals and drums are needed. "
            + WAYS_OUT
        )
    return str(definition)


def separate(source: Path, mix: Signal, *, weights: str, device: str) -> Stems:
    """The stems of the audio file `source`, aligned with `mix`, which was decoded from it.

    `weights` comes from `fetch`, and `device` is PyTorch's name, such as "cpu" or "cuda:1".
    """
    model = _model(weights, device)
    audio, _ = read_audio(source, rate=model.samplerate, channels=model.audio_channels)
    middle = audio.mean(axis=0)
    offset, scale = middle.mean(), middle.std() + _SMALLEST_SCALE
    audio -= offset
    audio /= scale
    trained = min(int(network.segment * model.samplerate) for network in model.models)
    attempt = partial(_overlap_add, model, torch.from_numpy(audio)[None], device)
    stems = shrink_to_fit(attempt, trained, smallest=model.samplerate)
    resampled = (soxr.resample(stem * scale + offset, model.samplerate, RATE) for stem in stems)
    return Stems(*(fit_length(stem, len(mix)) for stem in resampled))


@lru_cache(maxsize=1)
def _model(weights: str, device: str) -> BagOfModels:
    """Without the networks that have no say in `_SOURCES`: half of those of `htdemucs_ft`."""
    bag = load(Path(weights))
    wanted = [bag.sources.index(name) for name in _SOURCES]
    needed = np.flatnonzero(np.array(bag.weights)[:, wanted].any(axis=1))
    kept = BagOfModels([bag.models[n] for n in needed], [bag.weights[n] for n in needed])
    return kept.to(device).eval()


def _overlap_add(
    model: BagOfModels, audio: torch.Tensor, device: str, segment: int
) -> NDArray[np.float32]:
    """Mono `_SOURCES` of audio of shape (1, channels, length), cross-faded as Demucs does it.

    Demucs's own loop would hold every source in stereo for the whole song, and twice.
    """
    length = audio.shape[-1]
    wanted = [model.sources.index(name) for name in _SOURCES]
    rising = np.arange(1, segment + 1, dtype=np.float32)
    fade = np.minimum(rising, rising[::-1])
    stems = np.zeros((len(wanted), length), np.float32)
    total = np.zeros(length, np.float32)
    exact = torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False)
    with _segment_of(model, segment), exact:
        for start in range(0, length, int((1 - _OVERLAP) * segment)):
            chunk = TensorChunk(audio, start, segment)
            # By default Demucs shifts its input at random.
            sources = apply_model(model, chunk, shifts=0, split=False, device=device)[0]
            span, weight = slice(start, start + chunk.length), fade[: chunk.length]
            stems[:, span] += weight * sources[wanted].mean(dim=1).cpu().numpy()
            total[span] += weight
    stems /= total
    return stems


@contextmanager
def _segment_of(model: BagOfModels, samples: int) -> Iterator[None]:
    """HTDemucs pads its input to its `segment`, so a shorter input alone would save no memory."""
    trained = [network.segment for network in model.models]
    for network in model.models:
        network.segment = Fraction(samples, model.samplerate)
    try:
        yield
    finally:
        for network, seconds in zip(model.models, trained, strict=True):
            network.segment = seconds
