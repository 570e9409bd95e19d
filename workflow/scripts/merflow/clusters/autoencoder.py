"""An autoencoder whose layers halve on the way to its code (Quaranta, 6.1.1)."""

from itertools import pairwise

import numpy as np
import torch

from merflow.learn.study import Array

# The thesis's optimiser.
LEARNING_RATE = 1e-3
DECAY, DECAY_STEPS = 0.95, 850
BATCH = 32
# The thesis halves all the way down, and its code collapses to one point. Stopping early, with
# units that cannot die and a linear code, prevents that. The upper limit bounds the time.
WIDEST, NARROWEST = 256, 16


def encode(scaled: Array, dimensions: int, *, epochs: int, seed: int) -> Array:
    """Trains on songs × features, and returns their code: songs × dimensions."""
    songs = torch.tensor(scaled, dtype=torch.float32)
    widths = [scaled.shape[1], max(min(scaled.shape[1] // 2, WIDEST), NARROWEST, dimensions)]
    while widths[-1] // 2 >= max(NARROWEST, dimensions):
        widths.append(widths[-1] // 2)
    widths.append(dimensions)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        encoder, decoder = _layers(widths), _layers(widths[::-1])
        parameters = [*encoder.parameters(), *decoder.parameters()]
        optimiser = torch.optim.Adam(parameters, LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.StepLR(optimiser, DECAY_STEPS, DECAY)
        for _ in range(epochs):
            for rows in torch.randperm(len(songs)).split(BATCH):
                optimiser.zero_grad()
                batch = songs[rows]
                torch.nn.functional.mse_loss(decoder(encoder(batch)), batch).backward()
                optimiser.step()
                schedule.step()
    with torch.no_grad():
        return np.asarray(encoder(songs).numpy())


def _layers(widths: list[int]) -> "torch.nn.Sequential":
    layers = []
    for inputs, outputs in pairwise(widths):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ELU()]
    return torch.nn.Sequential(*layers[:-1])
