"""Has a masked language model fill the gaps of sentences about a lyric, as it reads the lyric.

One pass serves the lyric and all sentences. The lyric's tokens do not see the sentences, so their
states are those of the lyric alone, and no sentence sees another.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import torch

from merflow.features.lyrics_feelings import SENTENCES, WORDS


class _Layout(NamedTuple):
    head: str
    first_position: int


# The families with absolute positions and one attention mask for all layers.
_LAYOUTS = {
    "bert": _Layout("cls.predictions", 0),
    "roberta": _Layout("lm_head", 2),
    "xlm-roberta": _Layout("lm_head", 2),
}


def fills_gaps(config: dict[str, Any]) -> bool:
    """Whether the checkpoint with this `config.json` can be asked."""
    masked = any(name.endswith("ForMaskedLM") for name in config.get("architectures") or ())
    return masked and config.get("model_type") in _LAYOUTS


@dataclass(frozen=True)
class Cloze:
    words: list[str]
    """Those of `WORDS` that are one token."""
    sentences: list[list[int]]
    """The tokens of each, with the closing special token."""
    gap: int
    head: torch.nn.Module
    """From a gap's last state to a score for each of `words`."""
    first_position: int

    @classmethod
    def of(cls, network: Any, tokenizer: Any) -> Self:
        """Cuts the network's head down to the feeling words."""
        spelled = tokenizer([f" {word}" for word in WORDS], add_special_tokens=False)["input_ids"]
        known = {
            word: tokens[0]
            for word, tokens in zip(WORDS, spelled, strict=True)
            if len(tokens) == 1 and tokens[0] != tokenizer.unk_token_id
        }
        layout = _LAYOUTS[network.config.model_type]
        head, rows = network.get_submodule(layout.head), list(known.values())
        head.decoder.weight = torch.nn.Parameter(head.decoder.weight[rows])
        head.decoder.bias = torch.nn.Parameter(head.decoder.bias[rows])
        texts = [f"\n{sentence.format(tokenizer.mask_token)}" for sentence in SENTENCES]
        sentences = [tokens[1:] for tokens in tokenizer(texts)["input_ids"]]
        # bfloat16 would round scores of this size to a quarter.
        head = head.float()
        return cls(list(known), sentences, tokenizer.mask_token_id, head, layout.first_position)

    def inputs(self, chunk: list[int], window: int) -> dict[str, torch.Tensor]:
        """The network's inputs: a chunk between its special tokens, then all sentences.

        Each sentence stands where the chunk's closing token does, or, in a full window, over its
        last words. It sees what comes before that place, and itself.
        """
        tokens, positions = list(chunk), list(range(len(chunk)))
        size = len(chunk) + sum(map(len, self.sentences))
        sees = torch.zeros(size, size, dtype=torch.bool)
        sees[: len(chunk), : len(chunk)] = True
        for sentence in self.sentences:
            place = min(len(chunk) - 1, window - len(sentence))
            own = slice(len(tokens), len(tokens) + len(sentence))
            sees[own, :place] = sees[own, own] = True
            tokens += sentence
            positions += range(place, place + len(sentence))
        return {
            "input_ids": torch.tensor([tokens]),
            "token_type_ids": torch.zeros(1, size, dtype=torch.long),
            "position_ids": torch.tensor([positions]) + self.first_position,
            "attention_mask": sees[None, None],
        }

    def scores(self, states: torch.Tensor) -> torch.Tensor:
        """Each word's log probability above the mean word's, from the sentences' last states."""
        gaps = [token == self.gap for sentence in self.sentences for token in sentence]
        scores = self.head(states[gaps].float()).mean(dim=0)
        return scores - scores.mean()
