"""Learned features of lyrics: a pretrained text encoder's reading of the whole text."""

import torch

from merflow.checkpoints import fetch_checked
from merflow.features.lyrics_encoder import load
from merflow.features.statistics import Features


def fetch(model: str) -> str:
    """The local folder of a text encoder, downloaded if need be, and seen to load."""
    return fetch_checked(model, load, "lyrics.model")


def extract(text: str, *, weights: str, device: str) -> Features:
    """`embedding.unit_<n>` and, from a masked language model, `feeling.<word>`.

    Each is the mean over the text's chunks. All are None without lyrics.
    """
    encoder = load(weights, device)
    chunks = encoder.chunks(_distinct_lines(text))
    if not chunks:
        return dict.fromkeys(encoder.names)
    with torch.inference_mode():
        mean = torch.stack([encoder.read(chunk) for chunk in chunks]).mean(dim=0)
    return dict(zip(encoder.names, mean.tolist(), strict=True))


def _distinct_lines(text: str) -> str:
    """A chorus is read once: it would drown the verses, and costs two fifths of the time."""
    return "\n".join({line.lower(): line for line in text.splitlines()}.values())
