"""Data flows one way, and imports point against it."""

import ast
import subprocess
import sys

import pytest

from merflow.jobs.fingerprint import PACKAGE

BASICS = {"errors", "settings", "hub", "checkpoints"}
MAY_IMPORT = {
    "datasets": set(),
    "audio": {"datasets"},
    "demo": {"audio"},
    "lyrics": {"audio"},
    "features": {"audio", "lyrics"},
    "learn": set(),
    "clusters": {"learn"},
    "labels": {"datasets"},
    "apply": {"datasets", "audio", "lyrics", "features", "learn", "demo"},
    "report": set(),
}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("merflow."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_a_package_imports_only_what_comes_before_it(package):
    allowed = MAY_IMPORT[package] | BASICS | {package}
    wrong = {
        (file.name, other)
        for file in (PACKAGE / package).rglob("*.py")
        for other in imported_packages(file)
        if other not in allowed
    }
    assert not wrong


def test_every_package_has_its_place():
    packages = {file.parent.name for file in PACKAGE.glob("*/__init__.py")}
    assert packages == {*MAY_IMPORT, "jobs", "commands"}


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("merflow.cli", {"numpy", "pydantic"}),
        ("merflow.jobs.plan", {"pandas", "torch", "numba", "sklearn", "scipy", "matplotlib"}),
    ],
)
def test_starting_up_loads_no_heavy_library(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not heavy & set(loaded.stdout.split())
