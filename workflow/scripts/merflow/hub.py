"""Models in the layout of transformers, from a folder or from Hugging Face."""

from pathlib import Path

from huggingface_hub import list_repo_files, snapshot_download

# Configs, preprocessors, tokenisers and chat templates.
_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.jinja"]


def local_folder(model: str) -> str:
    """The folder of a model, downloaded in one format of its weights. Raises OSError.

    A version that is in the cache is kept to, and serves as it is when the hub cannot be reached.
    """
    if Path(model).exists():
        return model
    try:
        cached = snapshot_download(model, allow_patterns="config.json", local_files_only=True)
    except OSError:
        cached = snapshot_download(model, allow_patterns="config.json")
    revision = Path(cached).name
    try:
        files = list_repo_files(model, revision=revision)
    except Exception:  # Each version of the client fails in its own way when it is offline.
        if not any(Path(cached).glob("*.safetensors")) and not any(Path(cached).glob("*.bin")):
            raise OSError(f"{model} is not in the cache, and the hub cannot be reached") from None
        return cached
    safe = any(name.endswith(".safetensors") for name in files)
    weights = ["model.safetensors", "model-*.safetensors"] if safe else ["pytorch_model*.bin"]
    return snapshot_download(model, revision=revision, allow_patterns=_DESCRIPTIONS + weights)
