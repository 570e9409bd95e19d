"""Finding, downloading and loading Demucs's weights."""

import re
from pathlib import Path

import yaml
from demucs.apply import BagOfModels
from demucs.hf import DEFAULT_NAMESPACE, hf_repo_name, load_safetensors_model
from demucs.states import load_model
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from merflow.errors import InputError

WAYS_OUT = (
    "Name a model on Hugging Face, such as htdemucs, on a machine that can reach it; or name a "
    "folder that holds the weights; or give ready `stems`; or set `separator: spectral`, which "
    "needs no weights."
)

_LOADERS = {".safetensors": load_safetensors_model, ".th": load_model}
_HUB_NAME = re.compile(r"(?:hf://)?(?:(?P<owner>\w[\w.-]*)/)?(?P<name>\w[\w-]*)")


def locate(model: str) -> Path:
    """The local file that defines a model: a YAML list of checkpoints, or one checkpoint."""
    path = Path(model).expanduser()
    if path.is_file():
        return path.absolute()
    if path.is_dir():
        return _only_model(path).absolute()
    if name := _HUB_NAME.fullmatch(model):
        return _download(name["owner"] or DEFAULT_NAMESPACE, name["name"])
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


def _download(owner: str, name: str) -> Path:
    """Takes Demucs's name for a model (htdemucs_ft) or its repository's (HTDemucs-ft)."""
    name = name.removeprefix("Demucs-").lower().replace("-", "_")
    repository = f"{owner}/{hf_repo_name(name)}"
    try:
        definition = _hub_file(repository, f"{name}.yaml")
        for signature in yaml.safe_load(definition.read_bytes())["models"]:
            _hub_file(repository, f"{signature}.safetensors")
    except (EntryNotFoundError, HfHubHTTPError, HFValidationError, httpx.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The Demucs weights {repository} cannot be downloaded ({cause}). {WAYS_OUT}"
        ) from error
    return definition


def _hub_file(repository: str, name: str) -> Path:
    """The cache comes first, so that a study keeps its weights and needs no network again."""
    cached = try_to_load_from_cache(repository, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(repository, name))
