"""Gets a text encoder or a Whisper model, with its tokenizer, from the hub or a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import list_repo_files, snapshot_download
from safetensors import SafetensorError

from merflow.errors import InputError

_DESCRIPTIONS = ["*.json", "*.txt", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def fetch_checked(model: str, load: Callable[[str, str], object], key: str) -> str:
    """The local folder of a model that `load(folder, device)` accepts. `key` is its setting."""
    try:
        if Path(model).exists():
            load(model, "cpu")
            return model
        return _download(model, load)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The model '{model}' cannot be loaded ({cause}). Run once on a machine that reaches "
            f"huggingface.co, or set `{key}` to a folder that holds the model."
        ) from error


def _download(repository: str, load: Callable[[str, str], object]) -> str:
    """Keeps to the cached version, which the audio embedding may have got without its tokenizer."""
    try:
        cached = snapshot_download(repository, allow_patterns="config.json", local_files_only=True)
    except OSError:
        cached = snapshot_download(repository, allow_patterns="config.json")
    revision = Path(cached).name
    try:
        files = list_repo_files(repository, revision=revision)
    except OSError:
        files = []  # Offline, the cache is all that there is.
    if files:
        safe = any(name.startswith("model") and name.endswith(".safetensors") for name in files)
        weights = ["model.safetensors", "model-*.safetensors"] if safe else ["pytorch_model*.bin"]
        snapshot_download(
            repository,
            revision=revision,
            allow_patterns=[*_DESCRIPTIONS, *weights],
            ignore_patterns=_OTHER_RUNTIMES,
        )
    load(cached, "cpu")
    return str(cached)


def load_network(kind: Any, folder: str, device: str) -> Any:
    """A network of a transformers class. Raises ValueError where it would be partly random."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network, report = kind.from_pretrained(
        folder, output_loading_info=True, dtype=torch.float32, trust_remote_code=False
    )
    # BERT's pooler is never read, and many checkpoints leave it out.
    if missing := [key for key in report["missing_keys"] if not key.startswith("pooler.")]:
        raise ValueError(f"its weights lack {min(missing)}")
    return network.to(device).eval()


def load_tokenizer(folder: str) -> Any:
    """Raises ValueError without a vocabulary, where transformers would make every word unknown."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids):
        raise ValueError("it has no tokenizer")
    return tokenizer
