"""How a dataset's songs are clustered."""

from merflow.settings import Settings


class Clusters(Settings):
    """How a dataset's songs are clustered."""
