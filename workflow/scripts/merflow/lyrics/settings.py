"""How lyrics are read, encoded and transcribed."""

from typing import Literal

from merflow.settings import Settings


class Lyrics(Settings):
    """How lyrics are read, encoded and transcribed."""

    model: str = "FacebookAI/roberta-large"
    """A BERT-style text encoder: a name on Hugging Face, or a folder.
    `FacebookAI/roberta-base` takes a third of the time, and is less accurate."""
    preprocessing: Literal["plain", "onion"] = "plain"
    """`plain` removes markup. `onion` also drops stop words and stems the rest, as Music4All-Onion
    does, so that a model trained on plain lyrics can label its stemmed ones."""
    transcribe: bool = False
    """Transcribe the vocal stem of each song that has no lyrics."""
    whisper: str = "openai/whisper-base"
    """The Whisper model that transcribes: a name on Hugging Face, or a folder."""
