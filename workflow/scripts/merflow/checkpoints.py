"""Gets a model of transformers, with its tokenizer, from the hub or a folder."""

from collections.abc import Callable
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from merflow.errors import InputError
from merflow.hub import local_folder

# Weights that are never read, and that many checkpoints leave out: BERT's pooler, and the vector
# that stands for masked sound in training.
_UNUSED = ("pooler.", "masked_spec_embed")


def fetch_checked(model: str, load: Callable[[str, str], object], key: str) -> str:
    """The local folder of a model that `load(folder, device)` accepts. `key` is its setting."""
    try:
        folder = local_folder(model)
        load(folder, "cpu")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The model '{model}' cannot be loaded ({cause}). Run once on a machine that reaches "
            f"huggingface.co, or set `{key}` to a folder that holds the model."
        ) from error
    return folder


def fetch_base(model: str) -> str:
    """The local folder of a model that is to be tuned. Its learner checks the weights."""
    return fetch_checked(model, lambda folder, _: load_tokenizer(folder), "evaluation.text")


def load_network(kind: Any, folder: str, device: str, dtype: torch.dtype | None = None) -> Any:
    """A network of a transformers class. Raises ValueError where it would be partly random."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network, report = kind.from_pretrained(
        folder, output_loading_info=True, dtype=dtype or precision(device), trust_remote_code=False
    )
    if missing := [key for key in report["missing_keys"] if not key.startswith(_UNUSED)]:
        raise ValueError(f"its weights lack {min(missing)}")
    return network.to(device).eval()


def precision(device: str) -> torch.dtype:
    """bfloat16 where the processor computes in it, which is up to four times as fast."""
    if torch.device(device).type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def load_tokenizer(folder: str) -> Any:
    """Raises ValueError without a vocabulary, where transformers would make every word unknown."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids):
        raise ValueError("it has no tokenizer")
    return tokenizer
