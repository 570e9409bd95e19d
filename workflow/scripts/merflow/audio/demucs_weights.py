"""Finding, downloading and loading Demucs's weights."""

import re
from pathlib import Path

import yaml
from demucs.apply import BagOfModels
from demucs.hf import hf_repo_name, load_safetensors_model
from demucs.states import load_model

from merflow.errors import InputError
from merflow.hub import download

WAYS_OUT = (
    "Name a model on Hugging Face, such as htdemucs, on a machine that can reach it; or name a "
    "folder that holds the weights; or give ready `stems`; or set `separator: spectral`, which "
    "needs no weights."
)

_LOADERS = {".safetensors": load_safetensors_model, ".th": load_model}
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(model: str) -> Path:
    """The local file that defines a model: a YAML list of checkpoints, or one checkpoint."""
    path = Path(model).expanduser()
    if path.is_file():
        return path.absolute()
    if path.is_dir():
        return _only_model(path).absolute()
    if _REPOSITORY.fullmatch(model):
        return _download(model)
    raise InputError(f"The Demucs weights {model} do not exist. {WAYS_OUT}")


def load(definition: Path) -> BagOfModels:
    """The model that `locate` found, on the CPU. Uses no network."""
    if definition.suffix != ".yaml":
        return BagOfModels([_LOADERS[definition.suffix](definition)])
    bag = yaml.safe_load(definition.read_bytes())
    checkpoints = [_checkpoint(definition.parent, signature) for signature in bag["models"]]
    models = [_LOADERS[file.suffix](file) for file in checkpoints]
    return BagOfModels(models, bag.get("weights"), bag.get("segment"))


def _files(folder: Path, *suffixes: str) -> list[Path]:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in visible if file.suffix in suffixes)


def _only_model(folder: Path) -> Path:
    found = _files(folder, ".yaml") or _files(folder, *_LOADERS)
    if not found:
        raise InputError(f"{folder} holds no .yaml, .safetensors or .th file. {WAYS_OUT}")
    if len(found) > 1:
        names = ", ".join(file.name for file in found)
        raise InputError(f"{folder} holds several Demucs models ({names}). Name one of the files.")
    return found[0]


def _checkpoint(folder: Path, signature: str) -> Path:
    """Published checkpoints may have a checksum after their signature."""
    for file in _files(folder, *_LOADERS):
        if signature in (file.stem, file.stem.rpartition("-")[0]):
            return file
    raise FileNotFoundError(f"no checkpoint named {signature} is in {folder}")


def _download(repository: str) -> Path:
    try:
        folder = download(repository, ["*.yaml", "*.safetensors"])
    except OSError as error:
        raise InputError(
            f"The Demucs weights {repository} cannot be downloaded ({error}). {WAYS_OUT}"
        ) from error
    # Demucs names a repository after its model.
    for file in _files(folder, ".yaml"):
        if repository.endswith(f"/{hf_repo_name(file.stem)}"):
            return file
    return _only_model(folder)
