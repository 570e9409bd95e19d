"""A BERT-style encoder, all of whose weights are tuned (Quaranta, 4.2.3)."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

import transformers

from merflow.checkpoints import load_network
from merflow.learn.text.fitting import device
from merflow.learn.text.pretrained import Base, Windowed, Windows, loading, search_pretrained
from merflow.learn.training import Outcome, Training

RATES = (3e-5, 1e-4, 1e-5, 5e-5, 2e-5)


@dataclass(frozen=True)
class FineTuned(Windowed):
    """Complete: the model that it started from is not needed again."""

    config: str
    """The network's `config.json`."""

    def rebuild(self) -> Any:
        # The keys left out can name code for transformers to fetch and run.
        sizes = {
            key: value
            for key, value in json.loads(self.config).items()
            if not (key.startswith("_") or "implementation" in key or key == "auto_map")
        }
        config = transformers.AutoConfig.for_model(**sizes)
        body = transformers.AutoModel.from_config(config, trust_remote_code=False)
        return body.float().to(device())


def search_finetuned(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """X is not used."""
    folder = training.evaluation.text.finetuned_model

    def body() -> Any:
        with loading(folder, "finetuned_model"):
            return load_network(transformers.AutoModel, folder, device()).float().requires_grad_()

    with loading(folder, "finetuned_model"):
        windows = Windows.of(folder)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    predictor = partial(FineTuned, len(training.classes), windows, config=config.to_json_string())
    return search_pretrained(training, Base(windows, body, predictor, RATES))
