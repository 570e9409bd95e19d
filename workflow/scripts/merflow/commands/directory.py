"""`--directory`, taken as Snakemake takes it."""

import os
from pathlib import Path

from merflow.errors import InputError


def enter(directory: Path) -> None:
    try:
        os.chdir(directory)
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from None
