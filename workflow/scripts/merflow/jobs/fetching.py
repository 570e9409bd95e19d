"""The fetcher of models that need no check of their own before they are used."""

from merflow.errors import InputError
from merflow.hub import local_folder


def fetch(model: str) -> str:
    try:
        return local_folder(model)
    except OSError as error:
        raise InputError(
            f"'{model}' cannot be downloaded ({error}). Run once on a machine that reaches "
            "huggingface.co, or name a folder that holds the model."
        ) from None
