"""Learned features: the mean and spread over time of a pretrained encoder's inner layers."""

import math
from collections.abc import Sequence

import numpy as np
import soxr
import torch
from numpy.typing import NDArray

from merflow.audio.devices import shrink_to_fit
from merflow.audio.signal import RATE, Signal
from merflow.features.encoders import Encoder, load
from merflow.features.statistics import Features

# A "30 s" clip often lasts 30.06 s. An overhang this short is not worth a window of its own.
_OVERHANG_SECONDS = 1.0
_WINDOWS_A_BATCH_ON_GPU = 16


def extract(
    signal: Signal,
    *,
    weights: str,
    device: str,
    layers: Sequence[int] = (),
    clap_padding: str = "repeat",
) -> Features:
    """`embedding.layer_<n>.<mean|sd>_<unit>`, over the whole song, cut into equal windows."""
    encoder = load(weights, device, tuple(layers), clap_padding)
    windows = _windows(soxr.resample(signal, RATE, encoder.rate), encoder)
    batch = 1 if device == "cpu" else min(len(windows), _WINDOWS_A_BATCH_ON_GPU)
    means, sds = shrink_to_fit(lambda size: _moments(encoder, windows, size), batch)
    return {
        f"embedding.layer_{layer}.{statistic}_{unit}": value
        for layer, mean, sd in zip(encoder.layers, means, sds, strict=True)
        for statistic, values in (("mean", mean), ("sd", sd))
        for unit, value in enumerate(values)
    }


def _windows(sound: NDArray[np.float32], encoder: Encoder) -> NDArray[np.float32]:
    count = max(1, math.ceil((len(sound) - _OVERHANG_SECONDS * encoder.rate) / encoder.window))
    length = min(len(sound) // count, encoder.window)
    return sound[: count * length].reshape(count, length)


def _moments(
    encoder: Encoder, windows: NDArray[np.float32], batch: int
) -> tuple[list[list[float]], list[list[float]]]:
    """Each layer's means and standard deviations. Only running sums are held meanwhile."""
    sums = [torch.zeros(())] * len(encoder.layers)
    with torch.inference_mode():
        for start in range(0, len(windows), batch):
            some = list(windows[start : start + batch])
            for index, frames in enumerate(encoder.frames(some)):
                exact = frames.double()
                moments = torch.stack([exact.mean(dim=0), exact.square().mean(dim=0)])
                sums[index] = sums[index] + moments.cpu() * len(some) / len(windows)
    means = [mean.tolist() for mean, _ in sums]
    return means, [(square - mean**2).clamp(min=0).sqrt().tolist() for mean, square in sums]
