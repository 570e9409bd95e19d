"""How lyrics are read, encoded and transcribed."""

from merflow.settings import Settings


class Lyrics(Settings):
    """How lyrics are read, encoded and transcribed."""
