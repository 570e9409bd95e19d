"""`merflow init`: a config for the songs in a folder."""

import re
from pathlib import Path

import yaml

from merflow.config import OWN_CONFIG, RESERVED
from merflow.datasets.artists import unaccented
from merflow.datasets.discover import SHEETS, describe_folder
from merflow.datasets.files import examples, walk
from merflow.errors import InputError

_SEPARATOR = """\
    # Stems come from Demucs, which downloads its weights and wants a GPU. This needs neither:
    # separator: spectral
"""
_SETS = """\
    # The first two sets are the default. The others download a pretrained encoder.
    # feature_sets: [baseline, all, embedding, fusion]
"""
_REST = """\
    # limit: 100  # for a trial run

evaluation:
  protocols: [nested, published]
  folds: 10
  repeats: 3
  trials: 100
"""


def main(folder: Path, output: Path, separator: str | None) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds the songs.")
    found = describe_folder(folder)
    if separator and "audio" in found:
        found["separator"] = separator
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", unaccented(folder.resolve().name)).strip("-_")[:60]
    if not name or name.lower() in RESERVED:
        name = "study"
    text = yaml.safe_dump({"datasets": {name: found}}, sort_keys=False, allow_unicode=True)
    if "audio" in found:
        text += _SETS if found.keys() & {"stems", "separator"} else _SEPARATOR + _SETS
    text += _REST
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(
            f"{output} was not written: {error.strerror}. Name another file with --output."
        ) from None
    print(text)
    tables = [path for path in walk(folder) if path.suffix.lower() in SHEETS]
    if tables and not found.keys() & {"labels", "features", "split"}:
        print(
            f"Not used: {examples(tables)}. If one holds the labels, add it as `labels`, with "
            "`columns: {id: ..., label: ...}`."
        )
    option = "" if output == OWN_CONFIG else f" --configfile {output}"
    print(f"Wrote {output}. Next: `merflow check{option}`, then `merflow run{option}`.")
