"""A Demucs checkpoint with random weights, small enough to run in tests."""

import json
from pathlib import Path

import torch
from demucs.htdemucs import HTDemucs
from safetensors.torch import save_file

SETTINGS = {
    "sources": ["drums", "bass", "other", "vocals"],
    "channels": 8,
    "t_layers": 1,
    "segment": 2,
}


def write_tiny_demucs(folder, **changes) -> str:
    """Writes `tiny.th` into the folder, and returns what `fetch` takes."""
    settings = SETTINGS | changes
    Path(folder).mkdir(parents=True, exist_ok=True)
    package = {"klass": HTDemucs, "args": (), "kwargs": settings, "state": _state(settings)}
    torch.save(package, Path(folder) / "tiny.th")
    return str(folder)


def write_hub_layout(folder, name):
    """Writes the same network as Demucs's repositories on Hugging Face hold theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    about = {"klass": "demucs.htdemucs.HTDemucs", "args": "[]", "kwargs": json.dumps(SETTINGS)}
    save_file(_state(SETTINGS), folder / "0a1b2c3d.safetensors", about)
    (folder / f"{name}.yaml").write_text("models: ['0a1b2c3d']\n")


def _state(settings):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return HTDemucs(**settings).state_dict()
