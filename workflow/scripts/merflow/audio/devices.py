"""What the stages that run a neural network share, on a CPU or a GPU."""

from collections.abc import Callable
from typing import TypeVar

import torch

Result = TypeVar("Result")


def shrink_to_fit(attempt: Callable[[int], Result], size: int, *, smallest: int = 1) -> Result:
    """`attempt(size)`, with the size halved each time that the GPU runs out of memory.

    The error is raised if even `smallest` does not fit.
    """
    while True:
        try:
            return attempt(size)
        except torch.OutOfMemoryError:
            if size <= smallest:
                raise
        # Not in the handler, where the traceback still holds the failed attempt's tensors.
        torch.cuda.empty_cache()
        size = max(size // 2, smallest)
