"""Finding, downloading and loading MT3's weights."""

import json
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from mt3_infer.adapters.mr_mt3 import MRMT3Adapter
from mt3_infer.models.mr_mt3.t5 import T5ForConditionalGeneration
from transformers import T5Config, logging

from merflow.errors import InputError

CHECKPOINT = "mt3.pth"
_WAYS_OUT = (
    f"Set `mt3.model` to a copy of {CHECKPOINT} from huggingface.co/gudgud1014/MR-MT3 (176 MB), "
    "or give ready `midi`, or set `transcriber: contours`, which needs no weights."
)
# What a folder's config.json may change. The spectrogram and the vocabulary fix the rest.
_CHOICES = (
    "d_ff", "d_kv", "num_heads", "num_layers", "num_decoder_layers", "feed_forward_proj",
    "layer_norm_epsilon",
)  # fmt: skip


def locate(model: str) -> Path:
    """A local file or folder, or else the checkpoint in a repository on Hugging Face.

    The cache comes first, so that a study keeps its weights and needs no network again.
    """
    if (path := Path(model).expanduser()).exists():
        return path.absolute()
    try:
        cached = try_to_load_from_cache(model, CHECKPOINT)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, CHECKPOINT))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The MT3 weights '{model}' are no file or folder, and cannot be downloaded "
            f"({_first_line(error)}). {_WAYS_OUT}"
        ) from error


def load(path: Path) -> Any:
    """The network that `locate` found, on the CPU. Uses no network, and runs no code of a file."""
    checkpoint = path / CHECKPOINT if path.is_dir() else path
    state = _read(checkpoint)
    network = _build(path / "config.json")
    if misfit := _misfit(state, network.state_dict()):
        raise InputError(f"{checkpoint} does not fit the MT3 model: {misfit}. {_WAYS_OUT}")
    network.to_empty(device="cpu").load_state_dict(state, strict=True)
    return network.eval()


def _read(checkpoint: Path) -> dict[str, Any]:
    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    # Reading a wrong file can raise anything. PyTorch's message advises running the file's code.
    except Exception as error:
        cause = getattr(error, "strerror", "") or "it is damaged, or holds more than tensors"
        raise InputError(
            f"{checkpoint} cannot be read as a PyTorch checkpoint: {cause}. {_WAYS_OUT}"
        ) from error
    if not isinstance(state, dict):
        raise InputError(f"{checkpoint} holds no named tensors. {_WAYS_OUT}")
    return state


def _build(description: Path) -> Any:
    """A network without storage, of the published size unless the description exists."""
    # transformers warns that the class lacks a way of generating, which is not used.
    logging.set_verbosity_error()
    try:
        given = json.loads(description.read_bytes()) if description.exists() else {}
        chosen = {name: value for name, value in given.items() if name in _CHOICES}
        with torch.device("meta"):
            return T5ForConditionalGeneration(T5Config(**MRMT3Adapter().model_config | chosen))
    except (ValueError, TypeError, AttributeError, LookupError, RuntimeError) as error:
        raise InputError(
            f"{description} does not describe an MT3 model ({_first_line(error)}). {_WAYS_OUT}"
        ) from error


def _misfit(state: dict[str, Any], wanted: dict[str, torch.Tensor]) -> str:
    if missing := [name for name in wanted if name not in state]:
        return f"it lacks {len(missing)} of the {len(wanted)} tensors, such as {missing[0]}"
    for name, tensor in state.items():
        if name not in wanted:
            return f"the model has no {name}"
        if not (torch.is_tensor(tensor) and tensor.is_floating_point()):
            return f"{name} is no tensor of floats"
        if tensor.shape != wanted[name].shape:
            return f"{name} has the shape {tuple(tensor.shape)}, not {tuple(wanted[name].shape)}"
        if not tensor.isfinite().all():
            return f"{name} holds numbers that are not finite"
    return ""


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
