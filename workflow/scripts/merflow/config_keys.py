"""A config as people type it: what is plainly meant is taken, and a mistake is put in words."""

from collections.abc import Iterator, Mapping
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from merflow.settings import Settings

_WORDING = {
    "dict_type": "should hold names, each with its own keys indented below it",
    "model_type": "should hold keys with values, indented below it",
    "list_type": "should be a list, as in [a, b]",
    "tuple_type": "should be a list, as in [a, b]",
    "path_type": "should be one path, in quotes if it looks like a number",
    "string_type": "should be text, in quotes if it looks like a date or like yes or no",
    "too_short": "should hold at least one value",
}


def tidy(given: Any, kind: Any) -> Any:
    """`given` for a value of type `kind`, less empty keys, and with a lone value as a list."""
    kind = _bare(kind)
    if get_origin(kind) in (list, tuple):
        lone = isinstance(given, str | int | float) and "," not in str(given)
        return [given] if lone else given
    if get_origin(kind) is dict and isinstance(given, Mapping):
        return {name: tidy(value, get_args(kind)[1]) for name, value in given.items()}
    if _is_section(kind) and isinstance(given, Mapping | None):
        fields = kind.model_fields
        return {
            key: tidy(value, fields[key].annotation) if key in fields else value
            for key, value in (given or {}).items()
            if value is not None or key not in fields
        }
    return given


def describe(problem: Mapping[str, Any], top: type[Settings]) -> str:
    """One of pydantic's problems with a config of the type `top`."""
    place = ".".join(str(part) for part in problem["loc"] if part != "[key]") or "top level"
    given = problem["input"]
    if problem["type"] == "value_error":
        text = str(problem["ctx"]["error"])
        for key in given if isinstance(given, Mapping) else ():
            if text.startswith(f"unknown key '{key}'") and (homes := list(_homes(key, top, ""))):
                text = f"the key '{key}' does not belong here, but {' or '.join(homes)}"
        return f"{place}: {text}"
    if problem["type"] == "string_pattern_mismatch" and problem["loc"][-1] != "endpoint_url":
        return f"{place}: a name has up to 60 plain letters, digits, dots, dashes and underscores"
    text = _WORDING.get(problem["type"]) or problem["msg"].replace("Input should", "should")
    # A refused URL may hold a password.
    unsaid = problem["type"] in ("missing", "too_short", "string_pattern_mismatch")
    return f"{place}: {text}{'' if unsaid else f', not {given!r}'}"


def _homes(key: str, section: type[Settings], place: str) -> Iterator[str]:
    """The sections that have such a key."""
    if key in section.model_fields:
        yield f"under `{place}`" if place else "at the top level"
    for name, field in section.model_fields.items():
        inner = _bare(field.annotation)
        if get_origin(inner) is dict:
            name, inner = f"{name}.<name>", get_args(inner)[1]
        if _is_section(inner):
            yield from _homes(key, inner, f"{place}.{name}".lstrip("."))


def _bare(kind: Any) -> Any:
    """A type without its constraints, and without None as its one alternative."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        first, *others = get_args(kind)
        return _bare(first) if others == [type(None)] else kind
    return kind


def _is_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Settings)
