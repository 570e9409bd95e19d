"""Write the reference pages, `config.md` and `features.md`, from the code."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from merflow.config import Config
from merflow.features.catalogue import glossaries
from merflow.features.glossary import Term
from merflow.jobs.songs.feature_sets import BUILT_IN

DOCS = Path(__file__).parent

CONFIG = """\
# Config reference

`make docs` generates this page from `merflow/config.py`. [datasets.md](datasets.md) has examples.

A run reads the files given with `--configfile`. If they ask for no dataset, build or library, they
amend `config.yaml` in the working directory, or else the demo's config. Relative paths start at the
working directory. An unknown key is an error that names the nearest valid one.

A config is UTF-8, or UTF-16 with a byte order mark. An empty file amends nothing, and is refused if
it is the only one. Plain `snakemake --configfile` takes only UTF-8 files that hold a key.
"""

FEATURES = """\
# Feature reference

`make docs` generates this page from the glossaries in `merflow/features/`.

A column is named `<source>.<dimension>.<feature>[.<statistic>]`, as in
`vocals.expressivity.vibrato_rate.mean`. The source is a stem (`mix`, `vocals`, `no_vocals`,
`drums`, `no_drums`), `percussion`, `midi`, `lyrics`, `table`, or the name of an extractor. A series
is summarised by its `mean`, `sd`, `skewness`, `kurtosis`, `max` and `min`. Counts of nothing are 0,
and what the music leaves undefined is null. "Item" is the numbered item of Redinho (2023).

## Feature sets

Any extractor is also a set: `<stem>.standard`, `<stem>.melodic`, `<stem>.voice`,
`<stem>.embedding`, `percussion`, `midi.instruments` (the thesis's MIDI features), `midi.score`
(melody, harmony and rhythm of the notes), `blocks`, `emobase`, `essentia`, `lyrics` and `table`.
`all` also holds your own extractors, and `harmony` is its columns of that dimension.
They are a view of their own in `fusion`. `all` and `fusion` take as much of their content as the
dataset's files allow.
"""


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def head(*titles: str) -> list[str]:
    return ["", row(*titles), row(*["---"] * len(titles))]


def config_page() -> str:
    return CONFIG + "\n".join(section(Config, "")) + "\n"


def section(model: type[BaseModel], path: str) -> Iterator[str]:
    yield from ["", f"## `{path}`" if path else "## Top level", *head("key", "default", "meaning")]
    for key, field in model.model_fields.items():
        options = [f"`{c}`" for t in within(field.annotation) for c in literals(t)]
        choices = f" Choices: {', '.join(options)}." if options else ""
        yield row(f"`{key}`", default(field), (field.description or "") + choices)
    for key, field in model.model_fields.items():
        for inner in within(field.annotation):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                name = ".<name>" if get_origin(field.annotation) is dict else ""
                yield from section(inner, f"{path}.{key}{name}".lstrip("."))


def within(annotation: object) -> Iterator[object]:
    yield annotation
    for argument in get_args(annotation):
        yield from within(argument)


def literals(annotation: object) -> tuple[object, ...]:
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel) or value in (None, [], {}, (), ""):
        return ""
    text = yaml.safe_dump([to_jsonable_python(value)], default_flow_style=True, width=1000)
    return f"`{text.strip()[1:-1]}`"


def features_page() -> str:
    lines = head("set", "content")
    lines += [row(f"`{s}`", ", ".join(f"`{n}`" for n in own)) for s, own in BUILT_IN.items()]
    extractors: dict[str, list[Term]] = {}
    for module, terms in glossaries().items():
        extractors.setdefault(re.split(r"[._]", module)[0], []).extend(terms)
    for extractor, terms in extractors.items():
        lines += ["", f"## {extractor}"]
        lines += head("feature", "unit", "meaning", "item", "where ours differs")
        lines += [row(f"`{term.name}`", *term[1:]) for term in sorted(terms, key=dimension)]
    return FEATURES + "\n".join(lines) + "\n"


def dimension(term: Term) -> str:
    return term.name.partition(".")[0]


PAGES = {DOCS / "config.md": config_page, DOCS / "features.md": features_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")
