"""The lexicons that the user supplies: Warriner's ratings, and WordNet-Affect."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from merflow.datasets.columns import folded, with_names
from merflow.datasets.files import examples, walk
from merflow.datasets.layout import Row
from merflow.datasets.numbers import NumberReader
from merflow.datasets.tables import read_table
from merflow.errors import InputError
from merflow.labels.settings import Build

LOWEST, NEUTRAL, HIGHEST = 1, 5, 9  # Warriner's scale
_RATINGS = (("word",), ("vmeansum", "valence"), ("ameansum", "arousal"))
_SENSES = (("word",), ("category",))
_AFFECT_FILES = ("a-hierarchy.xml", "a-synsets.xml")
_WORDNET_FILES = {"n": "data.noun", "a": "data.adj", "v": "data.verb", "r": "data.adv"}
_POSITION_MARK = re.compile(r"\(\w+\)$")  # as in WordNet's "afraid(p)"
_MISSPELT = {"simpathy": "sympathy"}  # in the published a-hierarchy.xml
_SEE = "docs/labels.md says where to get it."


def lexicon_files(build: Build) -> list[Path]:
    """The files that a build's lexicon is read from. Raises InputError if one is missing."""
    path = build.warriner or build.wordnet_affect
    assert path
    if not path.exists():
        raise InputError(f"{path}: there is no such lexicon. {_SEE}")
    if build.warriner or path.is_file():
        return [path]
    if not build.wordnet:
        raise InputError(f"{path}: holds no words, so name WordNet 1.6 as `wordnet`. {_SEE}")
    return _find(path, _AFFECT_FILES) + _find(build.wordnet, list(_WORDNET_FILES.values()))


def read_ratings(path: Path) -> dict[str, tuple[float, float]]:
    """Each word's valence and arousal, scaled to ±1 about the neutral rating."""
    reader = NumberReader(path, ["valence", "arousal"], "Correct it.")
    ratings: dict[str, tuple[float, float]] = {}
    for line, (word, *cells) in _select(path, _RATINGS, "Word, V.Mean.Sum and A.Mean.Sum"):
        values = reader.read(line, cells)
        if not all(LOWEST <= value <= HIGHEST for value in values):
            raise InputError(
                f"{path}, line {line}: '{word}' is rated {examples(cells)}, but needs two ratings "
                f"from {LOWEST} to {HIGHEST}. Correct or remove the row, or rescale the table."
            )
        valence, arousal = ((value - NEUTRAL) / (HIGHEST - NEUTRAL) for value in values)
        if ratings.setdefault(word, (valence, arousal)) != (valence, arousal):
            raise InputError(f"{path}, line {line}: '{word}' is rated otherwise above. Keep one.")
    reader.finish()
    return ratings


def read_affect(files: Sequence[Path]) -> dict[str, list[list[str]]]:
    """Each word's senses, as paths down the tree of emotions. `files` are `lexicon_files`."""
    if len(files) == 1:
        rows = _select(files[0], _SENSES, "word and category")
        pairs = [(word, list(map(folded, path.split("/")))) for _, (word, path) in rows]
    else:
        pairs = list(_published_senses(*files))
    senses = defaultdict(list)
    for word, path in pairs:
        senses[word].append(path)
    return dict(senses)


def _select(path: Path, columns: Sequence[Sequence[str]], wanted: str) -> list[Row]:
    table = read_table(path, {name for names in columns for name in names})
    found = [with_names(table.header, names) for names in columns]
    if not all(found):
        raise InputError(
            f"{path}: has the columns {examples(table.header)}, but this lexicon needs {wanted}. "
            + _SEE
        )
    rows = [row for row in table.select([names[0] for names in found]) if row[1][0]]
    if not rows:
        raise InputError(f"{path}: has no words in the column '{found[0][0]}'. {_SEE}")
    return rows


def _find(folder: Path, names: Sequence[str]) -> list[Path]:
    """The files of those names, from the first folder within `folder` that has them all."""
    for file in walk(folder):
        wanted = [file.with_name(name) for name in names]
        if file.name == names[0] and all(map(Path.is_file, wanted)):
            return wanted
    raise InputError(f"{folder}: holds no folder with {examples(names)}. {_SEE}")


def _published_senses(
    hierarchy: Path, synsets: Path, *wordnet: Path
) -> Iterator[tuple[str, list[str]]]:
    """A synset's id is its kind and its byte offset in WordNet. Only nouns name a category."""
    parents = {_name(e.get("name", "")): _name(e.get("isa", "")) for e in _elements(hierarchy)}
    entries = {e.attrib["id"]: e.attrib for e in _elements(synsets) if "id" in e.attrib}
    data = {kind: file.read_bytes() for kind, file in zip(_WORDNET_FILES, wordnet, strict=True)}
    for synset, entry in entries.items():
        kind, _, offset = synset.partition("#")
        category = entry.get("categ") or entries.get(entry.get("noun-id", ""), {}).get("categ")
        if not (category and kind in data and offset.isdigit() and int(offset)):
            continue
        path = [_name(category)]
        while (parent := parents.get(path[0])) and parent not in path:
            path.insert(0, parent)
        start = int(offset)
        fields = data[kind][start : data[kind].find(b"\n", start)].decode("latin-1").split()
        if fields[:1] != [offset]:
            raise InputError(
                f"{wordnet[0].parent}: has no synset {synset}. WordNet-Affect needs version 1.6 "
                "of WordNet, with its Unix line ends."
            )
        for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
            yield _POSITION_MARK.sub("", word), path


def _name(category: str) -> str:
    return _MISSPELT.get(category, category)


def _elements(path: Path) -> list[ElementTree.Element]:
    try:
        return list(ElementTree.parse(path).iter())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: cannot be read ({error}). Download it again.") from error
