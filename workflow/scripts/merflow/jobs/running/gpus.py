"""The GPUs that a process may use, found without loading CUDA."""

import os
import runpy
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

_QUERY = ("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader")


def visible_gpus() -> tuple[str, ...]:
    """The devices that `CUDA_VISIBLE_DEVICES` names, or else all that PyTorch could use."""
    if (allowed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = [name.strip() for name in allowed.split(",")] + [""]
        # As in CUDA, the list ends at the first entry that is no device, such as -1.
        valid = [name.isdigit() or name.startswith(("GPU-", "MIG-")) for name in names]
        return tuple(dict.fromkeys(names[: valid.index(False)]))
    # SLURM sets the variable when it grants a GPU, so the node's devices are other jobs'.
    if "SLURM_JOB_ID" in os.environ or not (shutil.which(_QUERY[0]) and torch_has_cuda()):
        return ()
    answer = subprocess.run(_QUERY, capture_output=True, text=True, check=False)
    return tuple(answer.stdout.split()) if answer.returncode == 0 else ()


def torch_has_cuda() -> bool:
    """Whether the installed PyTorch was built for a GPU. Importing it would take a second."""
    spec = find_spec("torch")
    assert spec and spec.origin
    build = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return bool(build["cuda"] or build["hip"])
