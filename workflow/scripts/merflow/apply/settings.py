"""A folder of music to label with a saved model."""

from merflow.settings import Settings


class Library(Settings):
    """A folder of music to label with a saved model."""
