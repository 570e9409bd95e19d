"""Greedy decoding that keeps the attention's keys and values from step to step.

mt3-infer's own loop gives the same tokens, but runs the whole sequence again for each new one.
"""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from merflow.audio.mt3_notes import END, START

MOST_TOKENS = 1024
"""For one segment: the length that MT3 was trained on."""


def decode(network: Any, spectrograms: torch.Tensor, limit: int = MOST_TOKENS) -> list[list[int]]:
    """The tokens of each segment, without the end. The shape is (segments, frames, bands)."""
    tokens: list[list[int]] = [[] for _ in spectrograms]
    decoder = network.decoder
    with torch.inference_mode():
        heard = network.encoder(inputs_embeds=network.proj(spectrograms)).last_hidden_state
        layers = [_Layer(block, heard) for block in decoder.block]
        rows = list(range(len(tokens)))
        latest = torch.full((len(rows),), START, device=heard.device)
        for position in decoder.pos_emb(limit)[0]:
            state = (decoder.embed_tokens(latest) + position)[:, None]
            for layer in layers:
                state = layer.step(state)
            latest = network.lm_head(decoder.final_layer_norm(state))[:, 0].argmax(dim=-1)
            chosen = latest.tolist()
            going = [place for place, token in enumerate(chosen) if token != END]
            for place in going:
                tokens[rows[place]].append(chosen[place])
            if not going:
                break
            if len(going) < len(rows):
                rows, latest = [rows[place] for place in going], latest[going]
                for layer in layers:
                    layer.keep(going)
    return tokens


class _Layer:
    """One block of the decoder, with keys and values of shape (segments, heads, length, width)."""

    def __init__(self, block: Any, heard: torch.Tensor) -> None:
        self._own, self._cross, self._feed_forward = block.layer
        self._heard = _memory(self._cross.EncDecAttention, heard)
        self._said = [part[:, :, :0] for part in self._heard]

    def step(self, state: torch.Tensor) -> torch.Tensor:
        attention, normed = self._own.SelfAttention, self._own.layer_norm(state)
        newest = _memory(attention, normed)
        self._said = [torch.cat(pair, dim=2) for pair in zip(self._said, newest, strict=True)]
        state = state + _attend(attention, normed, self._said)
        normed = self._cross.layer_norm(state)
        return self._feed_forward(state + _attend(self._cross.EncDecAttention, normed, self._heard))

    def keep(self, places: list[int]) -> None:
        self._said = [part[places] for part in self._said]
        self._heard = [part[places] for part in self._heard]


def _memory(attention: Any, states: torch.Tensor) -> list[torch.Tensor]:
    return [_by_head(attention, part(states)).contiguous() for part in (attention.k, attention.v)]


def _attend(attention: Any, state: torch.Tensor, memory: list[torch.Tensor]) -> torch.Tensor:
    queries, (keys, values) = _by_head(attention, attention.q(state)), memory
    # T5 does not scale its scores.
    mixed = scaled_dot_product_attention(queries, keys, values, scale=1)
    return attention.o(mixed.transpose(1, 2).flatten(2))


def _by_head(attention: Any, states: torch.Tensor) -> torch.Tensor:
    return states.unflatten(2, (attention.n_heads, -1)).transpose(1, 2)
