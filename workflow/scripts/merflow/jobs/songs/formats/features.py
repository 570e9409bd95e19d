"""Named numbers, as JSON. What is not finite is stored as null."""

import json
import math
from pathlib import Path

from merflow.features.statistics import Features


def write(path: Path, features: Features) -> None:
    numbers = {
        name: None if value is None or not math.isfinite(value) else float(value)
        for name, value in features.items()
    }
    path.write_text(json.dumps(numbers))


def read(path: Path) -> Features:
    return dict(json.loads(path.read_bytes()))
