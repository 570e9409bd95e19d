"""From a study's parts to a model's ingredients, and back to stages.

A model may choose among merflow's own extractors, default weights, numbers and switches. Whatever
else can run code (an extractor's file, other weights, an interpreter) comes from the config of
whoever applies it.
"""

from collections.abc import Set
from dataclasses import replace
from operator import attrgetter
from typing import Any, Literal, get_origin

from pydantic import ValidationError

from merflow.apply import former
from merflow.apply.description import Column, Description, Ingredient
from merflow.config import Config, Dataset
from merflow.datasets.files import examples
from merflow.errors import InputError
from merflow.jobs.applying.cache import Cache
from merflow.jobs.songs.feature_sets import EXTRACTORS, FeatureSets, Part
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.stages import Pretrained
from merflow.learn.fitted import Fitted
from merflow.learn.settings import LYRICS
from merflow.settings import Settings

_SECTIONS = ("demucs", "mt3", "lyrics", "embedding")


def plain_settings(config: Config) -> dict[str, dict[str, Any]]:
    """The settings of the stages, less any that could name a file or a download."""
    sections = {name: getattr(config, name) for name in _SECTIONS}
    return {name: _plain(own, own.model_dump(mode="json")) for name, own in sections.items()}


def ingredient(
    part: Part, separator: str, transcriber: str, columns: dict[str, Column]
) -> Ingredient:
    """`separator` and `transcriber` are the dataset's, which a part's own stages overrule."""
    lineage = _lineage(part)
    methods = dict(stage.name.split(".")[:2] for stage in lineage if "." in stage.name)
    chosen = methods.get("stems", separator), methods.get("notes", transcriber)
    head, dot, kind = part.name.partition(".")
    for own, usual in zip(chosen[::-1], (transcriber, separator), strict=True):
        head = head if own == usual else head.removesuffix(f"_{own}")
    return Ingredient(
        name=part.name,
        extractor=head if part.view == LYRICS else head + dot + kind,
        separator=chosen[0],
        transcriber=chosen[1],
        prefix=part.prefix,
        view=part.view,
        dense=part.dense,
        fingerprint=fingerprint(part),
        weights={s.weights.model: s.weights.version for s in lineage if s.weights},
        columns=columns,
    )


def fingerprint(part: Part) -> str:
    return "+".join(stage.fingerprint for stage in part.stages)


def with_settings(config: Config, description: Description) -> Config:
    """The user's config, with the settings and default weights that the model was trained with."""
    used = {name for part in description.ingredients for name in part.weights}
    sections = {}
    for name in _SECTIONS:
        own = getattr(config, name)
        stored = former.SETTINGS.get(name, {}) | _plain(own, description.settings.get(name, {}))
        keys = {key: f"{name}.{key}" for key, _ in own if f"{name}.{key}" in former.WEIGHTS}
        weights = {key: _weights(whole, used, config) for key, whole in keys.items()}
        try:
            sections[name] = own.model_validate(own.model_dump() | stored | weights)
        except ValidationError:
            raise InputError(f"Its `{name}` settings, {stored}, are not valid.") from None
    return config.model_copy(update=sections | {"feature_sets": {}})


def with_base(fitted: Fitted, base: str) -> Fitted:
    """A `lora` model on the frozen weights `base`, which it checks itself. Others as they are."""
    members: list[Any] = list(fitted.members)
    for place, member in enumerate(members):
        if hasattr(member.predictor, "base"):
            members[place] = replace(member, predictor=replace(member.predictor, base=base))
    return replace(fitted, members=members)


def with_own_base(fitted: Fitted, config: Config) -> Fitted:
    """The frozen weights are the user's to name, as all others are."""
    key = "evaluation.text.lora_model"
    named = {m.predictor.base for m in fitted.members if hasattr(m.predictor, "base")}
    base = _weights(key, named, config)
    if named - {base} and base in former.WEIGHTS[key]:
        raise _untrusted("It adapts", named)
    return with_base(fitted, base)


def rebuild(
    wanted: Ingredient, description: Description, pretrained: Pretrained, cache: Cache
) -> Part:
    """Today's stages for one ingredient."""
    if wanted.extractor not in (*EXTRACTORS, *(file.stem for file in pretrained.config.extractors)):
        raise InputError(
            f"It needs the extractor '{wanted.extractor}', which is not merflow's. A model never "
            f"runs code of its own: if you trust it, give it as `--extractor {wanted.extractor}.py`"
            " or under `extractors` in a config."
        )
    back_ends = {"separator": wanted.separator, "transcriber": wanted.transcriber}
    try:
        dataset = Dataset.model_validate({"demo": True} | back_ends)
    except ValidationError:
        raise InputError(f"This merflow does not have all of {back_ends}. Upgrade it.") from None
    sets = FeatureSets(pretrained, dataset, set(description.media))
    (part,) = sets.parts(wanted.extractor, description.model)
    _check_weights(wanted, part)
    stage = part.stage and _in_cache(part.stage, cache)
    return replace(part, name=wanted.name, prefix=wanted.prefix, view=wanted.view, stage=stage)


def _weights(key: str, used: Set[str], config: Config) -> str:
    """Those that the user names. In place of a default, the default that the model used."""
    given, defaults = str(attrgetter(key)(config)), former.WEIGHTS[key]
    return min(used & set(defaults), default=given) if given in defaults else given


def _lineage(part: Part) -> list[Stage]:
    return [earlier for stage in part.stages for earlier in stage.lineage()]


def _in_cache(stage: Stage, cache: Cache) -> Stage:
    """The record of a stage's own Python would otherwise go under the working directory."""
    inputs = {
        name: given if isinstance(given, str) else _in_cache(given, cache)
        for name, given in stage.inputs.items()
    }
    job = stage.interpreter
    moved = job and replace(job, output=cache.place(job.output))
    return replace(stage, inputs=inputs, interpreter=moved)


def _check_weights(wanted: Ingredient, part: Part) -> None:
    """Default weights in place of others would be fetched only to fail on the probe."""
    now = {stage.weights.model for stage in _lineage(part) if stage.weights}
    defaults = {name for names in former.WEIGHTS.values() for name in names}
    if defaults & (now - wanted.weights.keys()):
        raise _untrusted(f"Its extractor '{wanted.name}' used", wanted.weights.keys() - now)


def _untrusted(subject: str, weights: Set[str]) -> InputError:
    return InputError(
        f"{subject} the weights {examples(sorted(weights))}. Loading weights can run code, so a "
        "model cannot choose them: if you trust these, name them in a config as the study did, "
        "and give it with `--configfile`."
    )


def _plain(section: Settings, values: dict[str, Any]) -> dict[str, Any]:
    plain = (bool, int, float)
    fields = type(section).model_fields
    return {
        name: value
        for name, value in values.items()
        if name in fields
        and (
            fields[name].annotation in plain
            or get_origin(fields[name].annotation) is Literal
            or (isinstance(value, list) and all(isinstance(item, int) for item in value))
        )
    }
