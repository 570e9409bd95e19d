"""The song×stage job. It writes either the stage's result or a skip record."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from merflow.errors import InputError, UnusableError
from merflow.jobs.songs import own_extractors
from merflow.jobs.songs.stage import Stage

_SKIP = b"merflow skipped this song: "


@dataclass(frozen=True)
class Place:
    """Where one song's files and results lie."""

    folder: Path
    files: dict[str, Path]
    keys: dict[str, str]
    lyrics: str = ""
    """The text, where it comes from a table and so has no file."""
    gpu: bool = True
    """Whether its stages may use one."""

    def result(self, stage: Stage) -> Path:
        return Path(f"{self.folder}/{stage.key(self.keys)}/{stage.file_name}")


def run_stage(target: Path, stage: Stage, place: Place) -> None:
    """Compute a stage from the stored results before it, or pass on their skip record."""
    reason = next(filter(None, (skip_reason(place.result(s)) for s in stage.stored_inputs)), None)
    try:
        value = None if reason else _compute(stage, place, {})
    except UnusableError as error:
        if not stage.screens:
            raise
        reason = str(error)
    _check_unchanged(stage, place)
    if reason:
        target.write_bytes(_SKIP + reason.encode(errors="backslashreplace"))
    else:
        importlib.import_module(stage.format_module).write(target, value)


def skip_reason(result: Path) -> str | None:
    """Why a result holds no value, if it does not."""
    with result.open("rb") as file:
        return file.read().decode() if file.read(len(_SKIP)) == _SKIP else None


def read_result(stage: Stage, path: Path) -> Any:
    return importlib.import_module(stage.format_module).read(path)


def _compute(stage: Stage, place: Place, known: dict[str, Any]) -> Any:
    arguments = dict(stage.settings)
    for name, given in stage.inputs.items():
        if isinstance(given, str):
            arguments[name] = place.files.get(given, place.lyrics)
            continue
        if given.fingerprint not in known:
            known[given.fingerprint] = (
                read_result(given, place.result(given))
                if given.format
                else _compute(given, place, known)
            )
        arguments[name] = known[given.fingerprint]
    if stage.weights:
        import torch

        device = "cuda" if place.gpu and torch.cuda.is_available() else "cpu"
        arguments |= {"weights": stage.weights.path, "device": device}
    return _load(stage)(**arguments)


def _load(stage: Stage) -> Callable[..., Any]:
    module = stage.function.rpartition(":")[0]
    if module.endswith(".py"):
        return own_extractors.load(Path(module), stage.fingerprint)
    loaded: Callable[..., Any] = pkgutil.resolve_name(stage.function)
    return loaded


def _check_unchanged(stage: Stage, place: Place) -> None:
    """A file replaced since the run began must not be stored under the key of the old one."""
    for kind in stage.inputs.values():
        if isinstance(kind, str) and kind in place.files:
            from merflow.datasets.keys import content_key

            if content_key(place.files[kind], kind) != place.keys[kind]:
                raise InputError(f"{place.files[kind]} changed during the run. Run it again.")
