"""A causal language model with low-rank adapters on frozen weights (Quaranta, 4.2.4)."""

import hashlib
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import torch
import transformers

from merflow.checkpoints import load_network, precision
from merflow.errors import InputError
from merflow.hub import local_folder
from merflow.learn.text.fitting import Weights, device
from merflow.learn.text.pretrained import Base, Windowed, Windows, loading, search_pretrained
from merflow.learn.training import Outcome, Training

RATES = (3e-4, 1e-3, 1e-4)
# LoRA's alpha over its rank.
STRENGTH = 2
MARKED_TOKENS = 1000


@dataclass(frozen=True)
class Adapted(Windowed):
    """The adapters and the last layer. The frozen weights stay where they came from."""

    base: str
    """Their name on Hugging Face, or their folder."""
    mark: str
    rank: int
    four_bit: bool
    """Whether the adapters were trained on quantised weights."""

    def rebuild(self) -> Any:
        with loading(self.base, "lora_model"):
            folder = local_folder(self.base)
        body = adapted(folder, self.rank, four_bit=self.four_bit and device() == "cuda")
        if _mark(body) != self.mark:
            raise InputError(
                f"'{self.base}' no longer holds the weights that this model was trained on. "
                "Put those back, or train it again."
            )
        return body


def adapted(folder: str, rank: int, *, four_bit: bool) -> Any:
    """The model without its layer for the next token, and an adapter on every linear layer."""
    needed = ("peft", "bitsandbytes") if four_bit else ("peft",)
    if missing := [library for library in needed if not find_spec(library)]:
        raise InputError(f"`lora` needs {' and '.join(missing)}: pip install 'merflow[lora]'.")
    import peft

    with loading(folder, "lora_model"):
        if four_bit:
            body = _quantised(folder)
        else:
            body = load_network(transformers.AutoModel, folder, device())
    config = peft.LoraConfig(r=rank, lora_alpha=STRENGTH * rank, target_modules="all-linear")
    return peft.get_peft_model(body, config).get_base_model()


def _quantised(folder: str) -> Any:
    """As in QLoRA (Dettmers et al., 2023)."""
    quantisation = transformers.BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=precision(device()),
    )
    body = transformers.AutoModel.from_pretrained(
        folder,
        quantization_config=quantisation,
        dtype=precision(device()),
        device_map=device(),
        trust_remote_code=False,
    )
    body.gradient_checkpointing_enable({"use_reentrant": False})
    return body


def _mark(body: Any) -> str:
    """Tells versions of a model apart, in whichever precision they were loaded."""
    vectors = body.get_input_embeddings().weight[:MARKED_TOKENS].detach().to(torch.bfloat16)
    return hashlib.sha256(vectors.float().cpu().numpy().tobytes()).hexdigest()[:16]


def search_lora(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """X is not used."""
    text = training.evaluation.text
    folder, four_bit, mark = text.lora_model, device() == "cuda", ""
    with loading(folder, "lora_model"):
        windows = Windows.of(folder)

    def body() -> Any:
        nonlocal mark
        loaded = adapted(folder, text.lora_rank, four_bit=four_bit)
        mark = _mark(loaded)
        return loaded

    def predictor(weights: Weights) -> Adapted:
        classes = len(training.classes)
        return Adapted(classes, windows, weights, folder, mark, text.lora_rank, four_bit)

    return search_pretrained(training, Base(windows, body, predictor, RATES))
