"""The template environment. Every value is escaped, so users' text stays text."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from merflow.report import wording
from merflow.report.study import ALPHA, CHANCE


def write_page(path: Path, template: str, **context: object) -> None:
    """Fill a template of `templates/` and write it to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_environment().get_template(template).render(context), encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("merflow.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = (
        wording.count,
        wording.duration,
        wording.number,
        wording.p_value,
        wording.sentence_case,
        wording.signed,
        wording.spread,
    )
    environment.filters.update({function.__name__: function for function in formats})
    environment.globals.update(
        ALPHA=ALPHA,
        CHANCE=CHANCE,
        METRICS=wording.METRICS,
        MISSING=wording.MISSING,
        PROTOCOLS=wording.PROTOCOLS,
    )
    return environment
