"""Fingerprints: short names for everything that decides a result."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from merflow.datasets.keys import Hashes

PACKAGE = Path(__file__).resolve().parents[1]
_memories: list[Hashes] = []


def digest(*parts: object) -> str:
    """Twelve hex digits that stand for some JSON values."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Code:
    """A module, with all that it imports from the package or from the files beside it."""

    files: dict[Path, str]
    """The digest of each file's syntax tree."""
    libraries: dict[str, str]
    """The version of each library that those files import."""

    @property
    def fingerprint(self) -> str:
        return digest(sorted(self.files.values()), self.libraries)

    def edited(self) -> list[Path]:
        """The files that no longer mean what they did when this was read."""
        return [path for path, was in self.files.items() if _digest_now(path) != was]


@contextmanager
def remembering_sources(folder: Path) -> Iterator[None]:
    """Keep in `folder` what is learnt of source files: parsing them is most of a small plan."""
    _memories.append(memory := Hashes(folder / "sources.json"))
    try:
        yield
        memory.save()
    finally:
        _memories.pop()


@cache
def code_of(function: str) -> Code:
    """The code behind `module:function` or `file.py:function`, read without importing it."""
    module = function.rpartition(":")[0]
    first = Path(module) if module.endswith(".py") else _find(module, PACKAGE.parent)
    if first is None:
        raise ModuleNotFoundError(module)
    files: dict[Path, str] = {}
    libraries: set[str] = set()
    waiting = [first]
    while waiting:
        path = waiting.pop()
        if path in files:
            continue
        files[path], *imports = _read(path)
        is_own = path.is_relative_to(PACKAGE)
        for name in imports:
            top = name.partition(".")[0]
            if top == PACKAGE.name:
                found = _find_own(name) if name != top else None
            elif is_own or not _find(top, first.parent):
                libraries.add(top)
                continue
            else:
                found = _find(name, first.parent)
            if found:
                waiting.append(found)
    versions = {name: _version(name) for name in sorted(libraries - sys.stdlib_module_names)}
    return Code(files, {name: version for name, version in versions.items() if version})


def _find(module: str, folder: Path) -> Path | None:
    base = folder.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


@cache
def _find_own(module: str) -> Path | None:
    return _find(module, PACKAGE.parent)


@cache
def _version(module: str) -> str:
    """A library's version without its build tag, so that CPU and CUDA builds share results."""
    try:
        version = metadata.version(_DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        version = " ".join(map(metadata.version, _installed().get(module, ())))
    return version.partition("+")[0]


# Asking every installed library for its modules takes most of a second.
_DISTRIBUTIONS = {
    "sklearn": "scikit-learn", "umap": "umap-learn", "xgboost": "xgboost-cpu", "yaml": "PyYAML",
}  # fmt: skip
_installed = cache(metadata.packages_distributions)


def _digest_now(path: Path) -> str | None:
    try:
        return _read(path)[0]
    except (FileNotFoundError, SyntaxError):
        return None


def _read(path: Path) -> list[str]:
    """The digest of what a file does, followed by the names that it imports."""
    status = path.stat()
    return _recall(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@cache
def _recall(path: Path, *_version_on_disk: int) -> list[str]:
    if _memories:
        return _memories[-1].remember(path, _parser(), lambda: _parse(path)).split()
    return _parse(path).split()


@cache
def _parser() -> str:
    """Another Python, or another version of this file, may digest the same source otherwise."""
    return digest(sys.version, Path(__file__).read_text())


def _parse(path: Path) -> str:
    tree = _WithoutProse().visit(ast.parse(path.read_bytes(), filename=path))
    return " ".join([digest(ast.unparse(tree)), *_imports(tree, path)])


def _imports(tree: ast.AST, path: Path) -> Iterator[str]:
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = [path.parents[node.level - 1].name] if node.level else []
            module = ".".join(filter(None, [*above, node.module]))
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif not isinstance(node, ast.expr):
            yield from _imports(node, path)


class _WithoutProse(ast.NodeTransformer):
    """Drops docstrings and glossaries, which describe results and do not change them."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Expressions are most of a tree, and hold no statement."""
        return node if isinstance(node, ast.expr) else super().generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return None if getattr(node.target, "id", "") == "GLOSSARY" else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        return None if getattr(node.targets[0], "id", "") == "GLOSSARY" else node
