"""A dataset to build from tags."""

from merflow.settings import Settings


class Build(Settings):
    """A dataset to build from tags."""
