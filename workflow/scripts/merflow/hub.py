"""Models from Hugging Face. The version that is in the cache is kept to, and needs no network."""

from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import disable_progress_bars, httpx  # type: ignore[attr-defined]

# What a model of transformers and one of Demucs begin with.
_DEFINITIONS = ["config.json", "*.yaml"]
# Configs, preprocessors, tokenisers and chat templates.
_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja"]
# In order of preference. Many repositories hold both.
_FORMATS = (["model.safetensors", "model-*.safetensors"], ["pytorch_model*.bin"])


def commit(repository: str) -> str:
    """The version that a name stands for. Downloads a small file at most. Raises OSError."""
    try:
        return _snapshot(repository, _DEFINITIONS, offline=True).name
    except OSError:
        return _snapshot(repository, _DEFINITIONS).name


def download(repository: str, patterns: list[str]) -> Path:
    """The folder with that version's files that match a pattern. Raises OSError."""
    return _snapshot(repository, patterns, revision=commit(repository))


def local_folder(model: str) -> str:
    """The folder of a model of transformers, with one format of its weights. Raises OSError."""
    if Path(model).exists():
        return model
    for weights in _FORMATS:
        folder = download(model, _DESCRIPTIONS + weights)
        if any(file for pattern in weights for file in folder.glob(pattern)):
            return str(folder)
    raise OSError(f"{model} has no weights for PyTorch, or the hub cannot be reached")


def _snapshot(
    repository: str, patterns: list[str], *, revision: str | None = None, offline: bool = False
) -> Path:
    disable_progress_bars()
    try:
        folder = snapshot_download(
            repository, revision=revision, allow_patterns=patterns, local_files_only=offline
        )
    except (OSError, httpx.HTTPError, HFValidationError) as error:
        # The first line has only a status. That a name is wrong, or needs a login, comes later.
        raise OSError(" ".join(str(error).split())) from error
    return Path(folder)
