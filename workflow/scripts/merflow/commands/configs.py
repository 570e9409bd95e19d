"""`--configfile` and `--directory`, taken as Snakemake takes them."""

import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from merflow.config import merge, read_yaml
from merflow.errors import InputError


def read_configs(files: Sequence[Path]) -> dict[str, Any]:
    """Each file amends those before it."""
    return reduce(merge, map(read_yaml, files), {})


def enter(directory: Path) -> None:
    try:
        os.chdir(directory)
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from None
