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


def write_hub_layout(folder, name, shares=None, half=False):
    """Writes the same network as Demucs's repositories on Hugging Face hold theirs.

    With `shares`, a row for each of several networks gives its say in each source. With `half`,
    the numbers are 16-bit and the segment is a fraction, as in the published files.
    """
    folder.mkdir(parents=True, exist_ok=True)
    segment = {"segment": {"_type": "fraction", "numerator": 9, "denominator": 5}} if half else {}
    kwargs = json.dumps(SETTINGS | segment)
    about = {"klass": "demucs.htdemucs.HTDemucs", "args": "[]", "kwargs": kwargs}
    signatures = [f"0a1b2c3{seed}" for seed in range(len(shares or [1]))]
    for seed, signature in enumerate(signatures):
        state = {key: v.half() if half else v for key, v in _state(SETTINGS, seed).items()}
        save_file(state, folder / f"{signature}.safetensors", about)
    (folder / f"{name}.yaml").write_text(json.dumps({"models": signatures, "weights": shares}))


def _state(settings, seed=0):
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        return HTDemucs(**settings).state_dict()
