"""The `libraries` section of the config."""

from typing import Annotated

from pydantic import Field

from merflow.datasets.settings import Paths
from merflow.settings import Settings


class Library(Settings):
    """Music to label with a saved model."""

    model: str
    """A dataset of this config, for its best model, or else a `.merflow` file."""
    songs: Annotated[Paths, Field(min_length=1)]
    """Files, or folders that are searched recursively, as `merflow predict` takes them."""
    allow_changed: bool = False
    """Go on, with a warning, if an extractor no longer gives what the model was trained on."""
