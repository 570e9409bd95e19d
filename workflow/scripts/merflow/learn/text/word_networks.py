"""The second thesis's networks over word vectors (Quaranta, 5.1 and 6.2.2).

Each is some branches that read the words, followed by dense layers. Sequences are songs × steps ×
channels, and no layer lets padding reach a real step.
"""

import math
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from merflow.learn.study import Array
from merflow.learn.text.fitting import Output

CNN_KERNELS = (2, 5, 10)
BRANCHES = (1, 2, 3)
# Words that the CRNN pools into one step of its LSTM. It divides `fitting.LENGTH_STEP`.
CRNN_POOL = 4
WORD_DROPOUT = 0.1


class Convolution(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int, filters: int, kernel: int) -> None:
        super().__init__()
        self.filters = nn.Conv1d(channels, filters, kernel, padding=kernel // 2)

    def forward(self, steps: Any, mask: Any) -> tuple[Any, Any]:
        found = self.filters(steps.transpose(1, 2)).transpose(1, 2)[:, : mask.shape[1]]
        return functional.relu(found), mask


class BiLstm(nn.Module):  # type: ignore[misc]
    """Two plain LSTMs, since torch's own needs packed sequences, which are slow on a CPU."""

    def __init__(self, channels: int, units: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(channels, units, batch_first=True)
        self.backwards = nn.LSTM(channels, units, batch_first=True)

    def forward(self, steps: Any, mask: Any) -> tuple[Any, Any]:
        places = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)[..., None]
        with torch.autocast(mask.device.type, enabled=False):
            ahead = self.forwards(steps.float())[0]
            behind = self.backwards(steps.float().take_along_dim(mirrored, dim=1))[0]
        return torch.cat([ahead, behind.take_along_dim(mirrored, dim=1)], dim=2), mask


class MaxPool(nn.Module):  # type: ignore[misc]
    """Over `size` steps at a time, or over all of them, which leaves one."""

    def __init__(self, size: int | None = None) -> None:
        super().__init__()
        self.size = size

    def forward(self, steps: Any, mask: Any) -> tuple[Any, Any]:
        groups = (-1, self.size or mask.shape[1])
        real = steps.masked_fill(~mask[..., None], -torch.inf)
        left = mask.unflatten(1, groups).any(dim=2)
        return real.unflatten(1, groups).max(dim=2).values.masked_fill(~left[..., None], 0), left


def _branches(name: str, width: int, shape: dict[str, Any]) -> tuple[list[list[Any]], int]:
    """The layers of each branch, and the width of their joined outputs."""
    if name == "bilstm":
        return [[BiLstm(width, shape["units"]), MaxPool()]], 2 * shape["units"]
    filters = shape["filters"]
    if name == "cnn":
        branches = [[Convolution(width, filters, kernel), MaxPool()] for kernel in CNN_KERNELS]
        return branches, len(branches) * filters
    if name == "crnn":
        local = [Convolution(width, filters, shape["kernel"]), MaxPool(CRNN_POOL)]
        return [[*local, BiLstm(filters, shape["units"]), MaxPool()]], 2 * shape["units"]
    branches = []
    for branch in BRANCHES:
        rest = [BiLstm(filters, shape[f"units_{branch}"]), MaxPool()]
        first = Convolution(width, filters, shape[f"kernel_{branch}"])
        branches.append([first, *(rest if shape["pooling"] == "after" else rest[::-1])])
    return branches, sum(2 * shape[f"units_{branch}"] for branch in BRANCHES)


class WordNetwork(nn.Module):  # type: ignore[misc]
    """`name` is the model's, and `shape` a point of its search space."""

    def __init__(
        self, name: str, shape: dict[str, Any], embedding: Any, audio: int, classes: int
    ) -> None:
        super().__init__()
        self.embedding = embedding
        branches, width = _branches(name, embedding.embedding_dim, shape)
        self.branches = nn.ModuleList(map(nn.ModuleList, branches))
        self.audio = nn.Linear(audio, shape["audio_units"]) if audio else None
        width += shape["audio_units"] if audio else 0
        dense = [nn.Linear(width, shape["dense"]), nn.ReLU()]
        if name == "cnn":
            dense += [nn.Linear(shape["dense"], shape["dense"]), nn.ReLU()]
        self.dense = nn.Sequential(*dense, nn.Dropout(shape["dropout"]))
        self.output = Output(shape["dense"], classes)

    def start_audio(self, values: Array) -> None:
        """torch's first weights suit inputs of unit variance, and would drown a cluster's one 1."""
        if self.audio:
            length = math.sqrt((values**2).sum(axis=1).mean())
            nn.init.normal_(self.audio.weight, std=1 / (length or 1))

    def forward(self, tokens: Any, mask: Any, audio: Any) -> Any:
        kept = functional.dropout(mask.float(), WORD_DROPOUT, self.training)
        vectors = self.embedding(tokens) * kept[..., None]
        parts = [functional.relu(self.audio(audio))] if self.audio else []
        for layers in self.branches:
            steps, real = vectors, mask
            for layer in layers:
                steps, real = layer(steps, real)
            parts.append(steps[:, 0])
        return self.output(self.dense(torch.cat(parts, dim=1)))
