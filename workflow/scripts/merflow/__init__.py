"""Music emotion recognition.

The public names are imported on first use, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from merflow.jobs.applying.model import load_model
    from merflow.jobs.songs.direct import extract
    from merflow.learn.transformer import ReliefF

__version__ = "0.1.0"
__all__ = ["ReliefF", "extract", "load_model"]

_HOMES = {
    "ReliefF": "merflow.learn.transformer",
    "extract": "merflow.jobs.songs.direct",
    "load_model": "merflow.jobs.applying.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'merflow' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)
