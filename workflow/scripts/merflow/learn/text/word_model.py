"""A network over word vectors, with all that it needs to read new lyrics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from pandas import DataFrame

from merflow.learn.settings import TEXT
from merflow.learn.study import Array
from merflow.learn.text.audio_input import AudioInput
from merflow.learn.text.fitting import Pieces, Weights, apply, device
from merflow.learn.text.word_networks import WordNetwork
from merflow.learn.text.words import texts_of, words

# The token of every word outside the vocabulary, whose vector is 0.
UNKNOWN = 0
# That of the most used GloVe file, and about the spread of its numbers.
LEARNED_WIDTH, LEARNED_SPREAD = 100, 0.3
MOST_TOKENS = 32_768


@dataclass(frozen=True)
class WordModel:
    name: str
    shape: dict[str, Any]
    classes: int
    vocabulary: list[str]
    vectors: Array | None
    """Vocabulary × width, fixed. Learned vectors are among the weights."""
    audio: AudioInput
    weights: Weights

    @property
    def columns(self) -> list[str]:
        return [TEXT, *self.audio.scaler.columns]

    def scores(self, frame: DataFrame) -> Array:
        return apply(self._network, self.read(frame), self.classes)

    def read(self, frame: DataFrame) -> Pieces:
        """Each lyric whole, as one piece."""
        token = {word: index for index, word in enumerate(self.vocabulary, UNKNOWN + 1)}
        lyrics = ([token.get(word, UNKNOWN) for word in words(text)] for text in texts_of(frame))
        tokens = [[lyric or [UNKNOWN]] for lyric in lyrics]
        return Pieces(tokens, self.audio.transform(frame), MOST_TOKENS)

    def untrained(self, start: Array | None = None) -> WordNetwork:
        """`start` has the first columns of learned vectors. The others are random."""
        if self.vectors is None:
            vectors = LEARNED_SPREAD * torch.randn(len(self.vocabulary), LEARNED_WIDTH)
            if start is not None:
                vectors[:, : start.shape[1]] = LEARNED_SPREAD * torch.tensor(start)
        else:
            vectors = torch.tensor(self.vectors)
        embedding = torch.nn.Embedding.from_pretrained(
            torch.nn.functional.pad(vectors, (0, 0, 1, 0)),
            freeze=self.vectors is not None,
            padding_idx=UNKNOWN,
        )
        network = WordNetwork(self.name, self.shape, embedding, self.audio.width, self.classes)
        network.to(device())
        return network

    @cached_property
    def _network(self) -> Any:
        return self.weights.put_into(self.untrained())
