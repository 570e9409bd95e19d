"""How every network is trained, stopped and applied.

A network maps tokens (pieces × steps), their mask, and audio (pieces × columns) to raw scores. A
piece is a whole lyric, or one window of it. A song's score is the mean of its pieces'.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch.nn import functional

from merflow.checkpoints import precision
from merflow.errors import InputError
from merflow.learn.fusion import fit_blend
from merflow.learn.links import loss
from merflow.learn.study import Array, Rows
from merflow.learn.training import Epoch, Training

# Lengths are rounded up to this, since each new shape costs the CPU's kernels a compilation.
LENGTH_STEP = 32
# Batches are made of pieces of about the same length, which is blurred by this factor each epoch.
LENGTH_BLUR = 0.15
LARGEST_GRADIENT = 1.0
WARM_UP_SHARE = 0.1


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


@dataclass(frozen=True)
class Pieces:
    """What a network reads of some songs."""

    tokens: Sequence[Sequence[Sequence[int]]]
    """For each song, one or more pieces, none of them empty."""
    audio: Array
    """Songs × columns, of which there may be none."""
    most_tokens: int
    """In a batch, unless one piece is longer."""

    @cached_property
    def _flat(self) -> list[tuple[int, Sequence[int]]]:
        return [(song, piece) for song, pieces in enumerate(self.tokens) for piece in pieces]

    def take(self, rows: Rows) -> "Pieces":
        return Pieces([self.tokens[row] for row in rows], self.audio[rows], self.most_tokens)

    def batches(self, size: int, random: np.random.Generator | None = None) -> list[list[int]]:
        """Shuffled, or without `random` such that no piece is padded for another's sake."""
        lengths = np.array([_padded(len(piece)) for _, piece in self._flat])
        blur = random.normal(1, LENGTH_BLUR, len(lengths)) if random else 1
        batches: list[list[int]] = []
        for index in np.argsort(lengths * blur, kind="stable"):
            grown = lengths[[*batches[-1], index]] if batches else None
            if (
                grown is None
                or len(grown) > size
                or grown.max() * len(grown) > self.most_tokens
                or (not random and grown[0] != grown[-1])
            ):
                batches.append([])
            batches[-1].append(int(index))
        return [batches[place] for place in random.permutation(len(batches))] if random else batches

    def run(self, network: Any, batch: list[int]) -> tuple[Any, list[int], Array]:
        """The network's output for each piece, the piece's song, and its share of that song."""
        songs = [self._flat[index][0] for index in batch]
        pieces = [self._flat[index][1] for index in batch]
        lengths = np.array([len(piece) for piece in pieces])
        mask = np.arange(_padded(lengths.max())) < lengths[:, None]
        tokens = np.zeros(mask.shape, np.int64)
        tokens[mask] = np.concatenate(pieces)
        inputs = (torch.tensor(part, device=device()) for part in (tokens, mask, self.audio[songs]))
        half = precision(device()) == torch.bfloat16
        with torch.autocast(device(), torch.bfloat16, enabled=half):
            output = network(*inputs)
        return output.float(), songs, 1 / np.array([len(self.tokens[song]) for song in songs])


def _padded(length: int) -> int:
    return -(-length // LENGTH_STEP) * LENGTH_STEP


def apply(network: Any, pieces: Pieces, width: int) -> Array:
    """Songs × `width`, the size of the network's output."""
    means = np.zeros((len(pieces.tokens), width))
    with torch.no_grad():
        for batch in pieces.batches(pieces.most_tokens):
            output, songs, shares = pieces.run(network.eval(), batch)
            np.add.at(means, songs, output.cpu().numpy() * shares[:, None])
    return means


class Output(torch.nn.Linear):  # type: ignore[misc]
    """The last layer, in full precision."""

    def forward(self, values: Any) -> Any:
        with torch.autocast(values.device.type, enabled=False):
            return super().forward(values.float())

    def start_at_chance(self, kind: str, truth: Array) -> None:
        """So that the few steps of a small dataset are not spent on how common each label is."""
        rates = (truth.sum(axis=0) + 0.5) / (len(truth) + 1)
        if kind != "continuous":
            rates = np.log(rates / (1 - rates) if kind == "multi" else rates)
        self.bias.data.copy_(torch.tensor(rates))


@dataclass(frozen=True)
class Weights:
    """The parameters of a network that training changes."""

    arrays: dict[str, Array]

    @classmethod
    def of(cls, network: Any) -> Self:
        return cls({name: part.detach().cpu().numpy().copy() for name, part in _trained(network)})

    def put_into(self, network: Any) -> Any:
        shapes = {name: tuple(part.shape) for name, part in _trained(network)}
        if shapes != {name: array.shape for name, array in self.arrays.items()}:
            raise InputError("The model's weights do not fit its network. Train it again.")
        for name, part in _trained(network):
            part.data.copy_(torch.tensor(self.arrays[name]))
        return network


def _trained(network: Any) -> Iterator[tuple[str, Any]]:
    return ((name, part) for name, part in network.named_parameters() if part.requires_grad)


class Schedule(NamedTuple):
    epochs: int
    batch: int
    """Pieces."""
    decays: bool
    """Whether the learning rate rises from 0 and falls back, as pretrained weights need."""


class Trained(NamedTuple):
    """A network as it was after the epoch with the lowest held-out loss."""

    weights: Weights
    held_out: Array
    curve: list[Epoch]


def train(
    network: Any, optimiser: Any, schedule: Schedule, pieces: Pieces, training: Training, fold: int
) -> Trained:
    """Trains on the fold's training songs until the loss on its test songs stops falling."""
    kind, (rows, held) = training.kind, training.folds[fold]
    network.output.start_at_chance(kind, training.truth[rows])
    seen, truth = pieces.take(rows), training.truth[rows]
    random = np.random.default_rng(training.evaluation.seed)
    epochs = [seen.batches(schedule.batch, random) for _ in range(schedule.epochs)]
    steps = sum(map(len, epochs))
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: _rise_and_fall((step + 0.5) / steps) if schedule.decays else 1
    )
    curve: list[Epoch] = []
    for number, batches in enumerate(epochs, 1):
        total = 0.0
        for batch in batches:
            scores, songs, shares = seen.run(network.train(), batch)
            summed = _losses(kind, scores, scores.new_tensor(truth[songs])) @ scores.new_tensor(
                shares
            )
            optimiser.zero_grad()
            (summed * len(batches) / len(rows)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT)
            optimiser.step()
            rates.step()
            total += summed.item()
        held_out = np.nan_to_num(
            apply(network, pieces.take(held), truth.shape[1]), posinf=0, neginf=0
        )
        held_loss = _calibrated_loss(kind, training.truth[held], held_out) / len(held)
        curve.append(
            Epoch(number, total / len(rows), held_loss, training.fold_score(fold, held_out))
        )
        if not math.isfinite(total):
            curve[-1] = curve[-1]._replace(validation_loss=math.inf)
        if best_epoch(curve).epoch == number:
            kept = Trained(Weights.of(network), held_out, curve)
        if number - best_epoch(curve).epoch >= training.evaluation.text.patience:
            break
    return kept


def _calibrated_loss(kind: str, truth: Array, scores: Array) -> float:
    """A network grows too sure of itself while it still improves, and calibration mends that."""
    (weight,), bias = fit_blend(kind, scores[None], truth)
    return loss(kind, truth, weight * scores + bias)


def best_epoch(curve: list[Epoch]) -> Epoch:
    return min(curve, key=lambda epoch: epoch.validation_loss)


def _rise_and_fall(progress: float) -> float:
    return max(0, min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE)))


def _losses(kind: str, scores: Any, truth: Any) -> Any:
    """`links.loss` of each row."""
    if kind == "single":
        return functional.cross_entropy(scores, truth, reduction="none")
    if kind == "multi":
        return functional.binary_cross_entropy_with_logits(scores, truth, reduction="none").sum(1)
    return ((scores - truth) ** 2).sum(1) / 2
