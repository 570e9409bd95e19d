"""Data flows one way, and imports point against it."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from merflow.jobs.fingerprint import PACKAGE

BASICS = ["errors", "collector", "plaintext", "settings", "drafts", "hub", "checkpoints"]
SUBJECTS = {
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
# Each of these may import every subject, and those before it in this list.
LAYERS = [
    "config_keys", "config", "jobs.fingerprint", "jobs.job", "jobs.selection", "jobs.running",
    "jobs.songs", "jobs.learning", "jobs.publishing", "jobs.applying", "jobs.planning",
    "jobs.scheduling", "commands", "cli", "__main__",
]  # fmt: skip
MAY_IMPORT = {
    **{name: set(BASICS[:place]) for place, name in enumerate(BASICS)},
    **{name: {*BASICS, *others} for name, others in SUBJECTS.items()},
    **{name: {*BASICS, *SUBJECTS, *LAYERS[:place]} for place, name in enumerate(LAYERS)},
}


def part_of(module):
    """`merflow.audio.decode` is part of `audio`. In `jobs`, each child is a part."""
    names = module.split(".")[1:]
    return ".".join(names[: 2 if names[:1] == ["jobs"] else 1])


def named_parts(source):
    """What some code imports of the package, or names as a job's `module:function`."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would pass unseen"
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            modules += re.findall(r"^(merflow\.[\w.]+):\w+$", node.value)
    return {part_of(name) for name in modules if name.startswith("merflow.")} - {"__version__"}


def files_by_part():
    found = {}
    for file in PACKAGE.rglob("*.py"):
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        found.setdefault(part_of(module), []).append(file)
    # The first gives the public names, and the second is empty.
    return {part: own for part, own in found.items() if part not in ("__init__", "jobs.__init__")}


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("from merflow.audio.decode import decode", "audio"),
        ("from merflow import report", "report"),
        ("import merflow.learn.svm as svm", "learn"),
        ("def late():\n    from merflow.jobs import songs", "jobs.songs"),
        ("FUNCTION = 'merflow.jobs.learning.search:search'", "jobs.learning"),
    ],
)
def test_every_way_to_name_a_module_is_seen(source, part):
    assert named_parts(source) == {part}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_comes_before_it(part):
    wrong = {
        (file.name, other)
        for file in files_by_part()[part]
        for other in named_parts(file.read_bytes()) - MAY_IMPORT[part] - {part}
    }
    assert not wrong


def test_every_part_has_its_place_in_one_order():
    assert set(TopologicalSorter(MAY_IMPORT).static_order()) == files_by_part().keys()


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("merflow.cli", {"numpy", "pydantic"}),
        (
            "merflow.jobs.planning.plan",
            {"pandas", "torch", "numba", "sklearn", "scipy", "matplotlib", "snakemake"},
        ),
    ],
)
def test_starting_up_loads_no_heavy_library(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not heavy & set(loaded.stdout.split())
