"""A user's extractor: what it asks for, how it is loaded, and what it may return."""

import ast
import sys
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from merflow.errors import InputError
from merflow.jobs.fingerprint import PACKAGE, code_of, digest


def parameters(file: Path, offered: Collection[str]) -> list[str]:
    """What a file's `extract` is to be given, read without running it."""
    _helpers(file)
    for node in reversed(ast.parse(file.read_bytes()).body):
        if not (isinstance(node, ast.FunctionDef) and node.name == "extract"):
            continue
        given = node.args
        if given.posonlyargs:
            raise InputError(f"{file}: `extract` is called by keyword. Remove the `/`.")
        names = [argument.arg for argument in (*given.args, *given.kwonlyargs)]
        defaults = [None] * (len(given.args) - len(given.defaults))
        for name, default in zip(
            names, [*defaults, *given.defaults, *given.kw_defaults], strict=True
        ):
            if default is None and name not in offered:
                raise InputError(
                    f"{file}: `extract` asks for '{name}', but can have {', '.join(offered)}. "
                    "Samples are mono, at 22,050 Hz."
                )
        if wanted := [name for name in names if name in offered]:
            return wanted
    raise InputError(f"The extractor {file} needs a function such as `def extract(mix):`.")


def check_helpers(files: Sequence[Path]) -> None:
    """Extractors share a process, in which a module's name can mean only one file."""
    known: dict[Path, Path] = {}
    for file in files:
        for helper in _helpers(file):
            other = known.setdefault(helper.relative_to(file.resolve().parent), helper)
            if other != helper:
                raise InputError(f"Extractors import both {other} and {helper}. Rename one.")


def _helpers(file: Path) -> list[Path]:
    """The files beside an extractor that it imports."""
    try:
        files = code_of(f"{file.resolve()}:extract").files
    except OSError as error:
        raise InputError(f"The extractor {file} cannot be read: {error.strerror}.") from None
    except SyntaxError as error:
        raise InputError(f"The extractor {file} cannot be read: {error}") from None
    return [path for path in files if path != file.resolve() and PACKAGE not in path.parents]


@cache
def load(file: Path, _fingerprint: str) -> Callable[..., dict[str, Any]]:
    """Its `extract`, checked. Under a new fingerprint, it and its helpers are read again."""
    helpers = set(map(str, _helpers(file)))
    for name, loaded in list(sys.modules.items()):
        if getattr(loaded, "__dict__", {}).get("__file__") in helpers:
            del sys.modules[name]
    sys.path.append(str(file.parent))
    # numba's cache and pickle find a function by its module's name, which must hide no library.
    module = ModuleType(f"extractor_{digest(file)}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return lambda **inputs: _as_features(file, module.extract(**inputs))


def _as_features(file: Path, result: Any) -> dict[str, Any]:
    if not hasattr(result, "items"):
        raise InputError(
            f"{file}: `extract` returned {_kind(result)}. Return names with numbers, such as "
            "{'dynamics.peak': 0.8}."
        )
    features = {}
    for name, value in result.items():
        # librosa gives a tempo, for one, as an array of one number.
        number = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
        real = hasattr(number, "__float__") and not np.ndim(number) and np.isrealobj(number)
        if number is not None and (isinstance(number, str) or not real):
            raise InputError(
                f"{file}: `extract` gave {_kind(value)} for '{name}'. A feature is one real "
                "number, or None: give each number a name of its own."
            )
        features[str(name)] = number
    return features


def _kind(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    return "None" if value is None else f"a value of type {type(value).__name__}"
