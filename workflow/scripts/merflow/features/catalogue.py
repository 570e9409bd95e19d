"""The glossaries of all extractors, gathered."""

import importlib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from merflow.features.glossary import Term

_FOLDER = Path(__file__).parent
# The first word of a feature's name, where that is not a stem, and the extractors behind it.
_BY_PREFIX = {
    "midi": ("midi", "score", "melodic"),
    **{name: (name,) for name in ("percussion", "blocks", "emobase", "essentia")},
}


@cache
def glossaries() -> dict[str, list[Term]]:
    """The terms of each module that has some, by its name within this package."""
    found = {}
    for file in sorted(_FOLDER.rglob("*.py")):
        if "\nGLOSSARY" in file.read_text(encoding="utf-8"):
            module = ".".join(file.relative_to(_FOLDER).with_suffix("").parts)
            found[module] = list(importlib.import_module(f"merflow.features.{module}").GLOSSARY)
    return found


def meaning(feature: str) -> str | None:
    """What a column of the feature table, such as `mix.timbre.mfcc_1.sd`, measures."""
    prefix, _, name = feature.partition(".")
    if prefix == "table":
        return None
    candidates = _terms(_BY_PREFIX.get(prefix.partition("_")[0], ("standard", "melodic", "voice")))
    fitting = [
        term
        for term in candidates.get(name.partition(".")[0], [])
        if fnmatchcase(name, term.name) or fnmatchcase(name, f"{term.name}.*")
    ]
    return max(fitting, key=lambda term: len(term.name)).meaning if fitting else None


@cache
def _terms(extractors: tuple[str, ...]) -> dict[str, list[Term]]:
    """Terms by dimension, with those of the given extractors first."""
    by_dimension: dict[str, list[Term]] = {}
    for module in sorted(glossaries(), key=lambda module: not module.startswith(extractors)):
        for term in glossaries()[module]:
            by_dimension.setdefault(term.name.partition(".")[0], []).append(term)
    return by_dimension
