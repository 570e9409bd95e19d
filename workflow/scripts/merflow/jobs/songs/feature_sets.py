"""From the name of a feature set to the stages whose columns it holds."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from merflow.config import Config, Dataset
from merflow.errors import InputError
from merflow.jobs.selection import Selection
from merflow.jobs.songs.own_extractors import check_helpers
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.stages import STEM_EXTRACTORS, STEMS, SUITES, Pretrained, Stages
from merflow.learn.settings import LYRICS, TEXT_MODELS

BUILT_IN = {
    "baseline": ["mix.standard", "mix.melodic", "vocals.melodic", "vocals.voice"],
    "midi": ["midi.instruments", "midi.score"],
    "midi_percussion": ["midi", "percussion"],
    "baseline_midi_percussion": ["baseline", "midi_percussion"],
    "baseline_drums": ["baseline", "drums.standard"],
    "baseline_no_drums": ["baseline", "no_drums.standard"],
    "all": ["baseline_midi_percussion", "baseline_drums", "baseline_no_drums"],
    "embedding": ["mix.embedding"],
    "harmony": ["all"],
    "fusion": ["all", "harmony", "embedding", "lyrics", "table"],
}
EXTRACTORS = (
    *(f"{stem}.{kind}" for stem in STEMS for kind in STEM_EXTRACTORS),
    "percussion", "midi.instruments", "midi.score", *SUITES, "lyrics", "table",
)  # fmt: skip
# These hold whatever of their content the dataset's files allow.
_AS_AVAILABLE = ("all", "fusion")
MUSIC = "music"
"""The view that holds all features with a musical name."""


@dataclass(frozen=True)
class Part:
    """The columns that one extractor gives."""

    name: str
    """The extractor's, with any back end that is not the dataset's own."""
    prefix: str
    """What its columns' names start with."""
    view: str
    stage: Stage | None
    """None for the user's ready table."""
    patterns: tuple[tuple[str, ...], ...] = ()
    fallback: Stage | None = None
    """For songs that lack the files of `stage`: their lyrics are transcribed."""

    @property
    def dense(self) -> bool:
        return self.view.endswith("embedding") or self.view == LYRICS

    @property
    def selection(self) -> Selection:
        return Selection(self.name, self.view, self.dense, self.patterns)

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in (self.stage, self.fallback) if stage]

    def stage_for(self, keys: Mapping[str, str]) -> Stage | None:
        """What gives these columns for a song with such files, if anything does."""
        return next((stage for stage in self.stages if stage.key(keys)), None)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.prefix, self.view, tuple(s.fingerprint for s in self.stages), self.patterns


class FeatureSets:
    """The feature sets of one dataset, whose songs have some kinds of files: its `media`."""

    def __init__(self, pretrained: Pretrained, dataset: Dataset, media: set[str]) -> None:
        self._config: Config = pretrained.config
        self._dataset = dataset
        self._media = media
        self._own = _own_extractors(self._config)
        self.stages = Stages(
            pretrained,
            dataset.separator or ("supplied" if "stems" in media else "demucs"),
            dataset.transcriber or ("supplied" if "midi" in media else "contours"),
        )

    def names(self) -> list[str]:
        if self._dataset.feature_sets:
            return list(dict.fromkeys(self._dataset.feature_sets))
        if "audio" in self._media:
            usual = ["baseline", "all"]
        else:
            usual = ["midi"] if "midi" in self._media else []
        usual += [name for name in self._own if not self._lacking(name, self.stages)]
        usual += ["lyrics"] if self._lyrics(self.stages) else []
        return usual + (["table"] if "features" in self._media else [])

    def parts(self, name: str, model: str | None = None) -> list[Part]:
        """A model of text gets the lyrics themselves, and any other their encoding."""
        found = self._parts(name, self.stages, ())
        if model not in TEXT_MODELS:
            found = map(self._encoded, found)
        parts = list({part.identity: part for part in found}.values())
        if not parts:
            raise InputError(f"The dataset has no files from which to make the set '{name}'.")
        return parts

    def models(self, name: str) -> list[str]:
        own = self._config.feature_sets.get(name)
        parts = list(self._parts(name, self.stages, ()))
        views = {part.view for part in parts}
        chosen = (own and own.models) or self._dataset.models
        if fitting := [model for model in chosen if LYRICS in views or model not in TEXT_MODELS]:
            return list(dict.fromkeys(fitting))
        return ["kernel" if len(views) > 1 or any(part.dense for part in parts) else "svm"]

    def _lyrics(self, stages: Stages) -> list[Stage]:
        sung = self._config.lyrics.transcribe and "audio" in self._media
        written = [stages.lyrics(sung=False)] if "lyrics" in self._media else []
        return written + ([stages.lyrics(sung=True)] if sung else [])

    def _encoded(self, part: Part) -> Part:
        if part.view != LYRICS:
            return part
        stage, fallback = [*map(self.stages.encoded, part.stages), None][:2]
        return Part("lyrics", part.prefix, "lyrics.embedding", stage, part.patterns, fallback)

    def _parts(self, name: str, stages: Stages, within: tuple[str, ...]) -> Iterator[Part]:
        if name in within:
            raise InputError(f"The feature set '{name}' includes itself.")
        if own := self._config.feature_sets.get(name):
            stages = replace(
                stages,
                separator=own.separator or stages.separator,
                transcriber=own.transcriber or stages.transcriber,
            )
            patterns = (tuple(own.columns),) if own.columns else ()
            for included in own.include:
                for part in self._parts(included, stages, (*within, name)):
                    yield replace(part, patterns=part.patterns + patterns)
        elif name in BUILT_IN:
            for included in BUILT_IN[name] + (list(self._own) if name == "all" else []):
                found = self._parts(included, stages, (*within, name))
                yield from map(_harmony_alone, found) if name == "harmony" else found
        elif name not in (*EXTRACTORS, *self._own):
            known = [*BUILT_IN, *self._config.feature_sets, *EXTRACTORS, *self._own]
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"There is no feature set '{name}'; the nearest is '{nearest}'.")
        elif not (lacking := self._lacking(name, stages)):
            yield self._part(name, stages)
        elif not set(within) & set(_AS_AVAILABLE):
            raise InputError(
                f"The feature set '{(*within, name)[0]}' needs `{lacking}`, which the dataset "
                "does not give. Add it, or choose other `feature_sets`."
            )

    def _lacking(self, name: str, stages: Stages) -> str | None:
        """A kind of file that an extractor reads and the dataset does not have."""
        if name == "table":
            return None if "features" in self._media else "features"
        if name == "lyrics":
            return None if self._lyrics(stages) else "lyrics"
        # No weights are to be looked up for audio that is not there.
        if "audio" not in self._media:
            if name in EXTRACTORS and not name.startswith("midi."):
                return "audio"
            stages = replace(stages, separator="spectral")
        return min(set(self._stage(name, stages).sources) - self._media, default=None)

    def _stage(self, name: str, stages: Stages) -> Stage:
        return (
            stages.own_extractor(self._own[name]) if name in self._own else stages.extractor(name)
        )

    def _part(self, name: str, stages: Stages) -> Part:
        if name == "table":
            return Part(name, "table.", "table", None)
        if name == "lyrics":
            first, fallback = [*self._lyrics(stages), None][:2]
            return Part("lyrics.text", "lyrics.", LYRICS, first, fallback=fallback)
        stage = self._stage(name, stages)
        head, dot, kind = name.partition(".")
        used = {word for earlier in stage.lineage() for word in earlier.name.split(".")[1:]}
        for back_end in ("separator", "transcriber"):
            chosen = getattr(stages, back_end)
            if chosen in used and chosen != getattr(self.stages, back_end):
                head += f"_{chosen}"
        view = f"{head}.embedding" if kind == "embedding" else MUSIC
        return Part(head + dot + kind, f"{head}.", view, stage)


def _harmony_alone(part: Part) -> Part:
    """Mode and chords tell valence. Among all features, the many that tell arousal drown them."""
    return replace(part, view="harmony", patterns=(("*.harmony.*",),))


def _own_extractors(config: Config) -> dict[str, Path]:
    """The user's extractors by name, checked so that every name means one thing."""
    taken = {*BUILT_IN, *EXTRACTORS, *STEMS, "chance"}
    for name in [*config.feature_sets, *(file.stem for file in config.extractors)]:
        if name in taken:
            raise InputError(f"The name '{name}' is taken. Rename your feature set or extractor.")
        taken.add(name)
    for file in config.extractors:
        if file.suffix != ".py" or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", file.stem):
            raise InputError(
                f"{file}: name an extractor with plain letters, as in `brightness.py`."
            )
    check_helpers(config.extractors)
    return {file.stem: file for file in config.extractors}
