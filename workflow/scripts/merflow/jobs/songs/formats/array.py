"""One array, in NumPy's format."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def write(path: Path, array: NDArray[Any]) -> None:
    with path.open("wb") as file:
        np.save(file, array)


def read(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path))
