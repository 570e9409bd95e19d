"""The config: one typed model, which refuses unknown keys and generates its reference page."""

import io
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    Field,
    PositiveFloat,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from merflow.apply.settings import Library
from merflow.clusters.settings import Clusters
from merflow.config_keys import describe, tidy
from merflow.datasets.settings import Paths, Source
from merflow.errors import InputError
from merflow.labels.settings import Build
from merflow.learn.settings import Evaluation, Model
from merflow.lyrics.settings import Lyrics
from merflow.plaintext import TextError, read_text
from merflow.settings import Settings

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package. A checkout has the package inside the workflow.
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parents[2]
OWN_CONFIG = Path("config.yaml")
"""What `merflow init` writes, and what is read when no other config names datasets."""

# These become parts of paths and of rule names.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,59}$")]
Separator = Literal["demucs", "spectral", "supplied"]
Transcriber = Literal["contours", "mt3", "supplied"]
RESERVED = ("songs", "work", "logs", "comparison.html")
# The sections that ask for something to be done.
_WORK = ("datasets", "builds", "libraries")
_YAML_ADVICE = {
    "escape": "Write paths with /, and put a pattern that has a backslash in single quotes.",
    "'\\t'": "Indent with spaces, not tabs.",
    "an alias": "Put a pattern that starts with * in quotes.",
    "'`'": "Remove the lines of ``` that Markdown puts around it.",
}
_LONGEST = 10_000_000  # characters: enough to name each column of the widest table


class Dataset(Source):
    """One study: a dataset's files, and what to compare on them."""

    demo: bool = False
    """Use the synthetic songs that merflow composes, in place of `audio` and `labels`."""
    separator: Separator | None = None
    """How stems are made. Default: `supplied` if the dataset has `stems`, else `demucs`."""
    transcriber: Transcriber | None = None
    """How notes are found. Default: `supplied` if the dataset has `midi`, else `contours`."""
    feature_sets: list[Name] = []
    """The sets to compare. They are tested against `baseline`, or else the first. Default:
    `baseline` and `all` for audio, `midi` for MIDI alone, `lyrics`, `table` for a ready table,
    and each of your own extractors."""
    models: list[Model] = []
    """The models to try on every set. Those of text apply to sets with lyrics. Default: `kernel`
    for embeddings, lyrics and fusion, else `svm`."""
    save: list[str] = []
    """Further models to keep beside the best, as `set` or `set/model`."""
    clusters: Clusters | None = None
    """Also cluster the songs. `clusters: {}` takes the defaults."""
    labels_from: Name | None = None
    """Another dataset, whose best model labels this one's songs. Labels of its own are ignored."""
    train_on: Name | None = None
    """Another dataset to train on, less the artists and recordings that it shares with this one.
    This one is then the test set, under the `split` protocol."""

    @model_validator(mode="after")
    def _needs_songs(self) -> Self:
        return self if self.demo else super()._needs_songs()  # type: ignore[operator]


class FeatureSet(Settings):
    """A feature set of your own."""

    include: Annotated[list[str], Field(min_length=1)]
    """Other sets, extractors such as `vocals.standard`, or your own extractors by file stem."""
    columns: list[str] = []
    """Patterns, such as `*.harmony.*`, for the features to keep. Default: all."""
    separator: Separator | None = None
    """Default: the dataset's."""
    transcriber: Transcriber | None = None
    """Default: the dataset's."""
    models: list[Model] = []
    """Default: the dataset's."""


class Demucs(Settings):
    """The `demucs` separator."""

    model: str = "adefossez/HTDemucs"
    """A name on Hugging Face, Demucs's own such as `htdemucs_ft`, or a folder or file."""

    @field_validator("model")
    @classmethod
    def _name_the_repository(cls, model: str) -> str:
        if Path(model).expanduser().exists() or not model.isidentifier():
            return model
        from demucs.hf import DEFAULT_NAMESPACE, hf_repo_name

        return f"{DEFAULT_NAMESPACE}/{hf_repo_name(model)}"


class Mt3(Settings):
    """The `mt3` transcriber."""

    model: str = "gudgud1014/MR-MT3"
    """A repository on Hugging Face or a folder that holds `mt3.pth`, or that file."""
    python: Path | None = None
    """The Python of an environment made from `envs/mt3.yaml`. Without it, run with `--sdm conda`,
    and Snakemake makes one."""


class Embedding(Settings):
    """The `embedding` extractor."""

    model: str = "openai/whisper-small"
    """A Whisper, wav2vec2-style, CLAP or AST model: a name on Hugging Face, or a folder."""
    layers: list[Annotated[int, Field(ge=0)]] = []
    """The layers to pool over time, where 0 is the first layer's input. Default: inner layers."""
    clap_padding: Literal["repeat", "repeatpad"] = "repeat"
    """How CLAP fills a window under 10 s. `repeatpad`, its publisher's way, repeats whole copies
    and adds silence, which is then pooled with the music."""


class Limits(Settings):
    """What stops a job, and how work is handed to the scheduler."""

    job_minutes: PositiveFloat | None = None
    """A job that takes longer is stopped, and fails. Default: 120, or four times the job's estimate
    if that is more."""
    worker_gb: PositiveFloat = 3
    """A warm process that holds more memory after a job is replaced (on a GPU, twice this)."""
    batches: bool | None = None
    """Whether Snakemake schedules whole shards, and not each song×stage. The files are the same.
    Default: on a cluster, and above 1,000 songs."""


class Config(Settings):
    """A config file."""

    datasets: dict[Name, Dataset] = {}
    """The studies, by name. Each writes `results/<name>/`."""
    builds: dict[Name, Build] = {}
    """Datasets to build from tags, by name. Each writes `results/<name>/`."""
    libraries: dict[Name, Library] = {}
    """Music to label with a saved model, by name. Each writes `results/<name>/`."""
    evaluation: Evaluation = Evaluation()
    """How models are tuned and scored."""
    feature_sets: dict[Name, FeatureSet] = {}
    """Feature sets of your own, by name."""
    extractors: Paths = []
    """Python files of your own, each with a function `extract`."""
    demucs: Demucs = Demucs()
    """The `demucs` separator."""
    mt3: Mt3 = Mt3()
    """The `mt3` transcriber."""
    lyrics: Lyrics = Lyrics()
    """How lyrics are read, encoded and transcribed."""
    embedding: Embedding = Embedding()
    """The `embedding` extractor."""
    limits: Limits = Limits()
    """What stops a job, and how work is handed to the scheduler."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        taken = set(RESERVED)
        for name in (*self.datasets, *self.builds, *self.libraries):
            if name.lower() in taken:
                raise ValueError(f"results/{name} has another use: choose another name")
            taken.add(name.lower())
        for name, dataset in self.datasets.items():
            for other in filter(None, (dataset.train_on, dataset.labels_from)):
                if other not in self.datasets.keys() - {name}:
                    raise ValueError(f"'{name}' learns from '{other}', which is no other dataset")
                if self.datasets[other].labels_from or (dataset.train_on and dataset.labels_from):
                    raise ValueError(
                        f"'{name}' builds on labels that this run makes. Make them first, and then "
                        "give results/<dataset>/labels.tsv as `labels`"
                    )
            # Songs are read before any job runs, so the study would get the last run's labels.
            folders = {path.absolute().parent for path in dataset.labels}
            if built := [b for b in self.builds if Path("results", b).absolute() in folders]:
                raise ValueError(
                    f"'{name}' reads labels that the build '{built[0]}' writes: put the study in "
                    "a config of its own, and run it after the build"
                )
        return self


def asks_for_work(given: Mapping[str, Any]) -> bool:
    """Whether a config stands alone. One that does not amends another."""
    return any(map(given.get, _WORK))


def load_config(given: Mapping[str, Any], origin: str = "the config") -> Config:
    """Check a config. If it names no datasets, it amends `config.yaml` or else the demo's."""
    if not asks_for_work(given):
        base = OWN_CONFIG if OWN_CONFIG.exists() else WORKFLOW / "config" / "config.yaml"
        origin = f"{origin} with {base}" if given else str(base)
        given = merge(read_yaml(base), {key: value for key, value in given.items() if value})
    try:
        config = Config.model_validate(tidy(given, Config))
    except ValidationError as error:
        problems = "".join(f"\n  {describe(problem, Config)}" for problem in error.errors())
        raise InputError(f"Problems in {origin}:{problems}") from None
    if not any(getattr(config, key) for key in _WORK):
        raise InputError(
            f"{origin} names no `datasets`. `merflow init FOLDER` writes one that does."
        )
    return config


class _Loader(yaml.SafeLoader):  # type: ignore[misc]
    """Refuses a repeated key, of which PyYAML would silently keep the last."""

    def compose_mapping_node(self, anchor: str | None) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise yaml.YAMLError(
                    f"the key '{name}' is on line {lines[name]} and again on line {line}. Keep one."
                )
            lines[name] = line
        return node


def config_text(path: Path) -> str:
    try:
        return read_text(path, _LONGEST)
    except OSError as error:
        raise InputError(f"{path} cannot be read as a config: {error.strerror}.") from None
    except TextError as error:
        raise InputError(f"{path} cannot be read as a config: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    text = config_text(path)
    stream = io.StringIO(text)
    stream.name = str(path)
    try:
        content = yaml.load(stream, _Loader) or {}
    except yaml.YAMLError as error:
        ways = [way for sign, way in _YAML_ADVICE.items() if sign in str(error)]
        if "\u00a0" in text:
            line = text.partition("\u00a0")[0].count("\n") + 1
            ways.append(f"Line {line} has a no-break space, as web pages do. Type a plain one.")
        advice = "".join(f"\n{way}" for way in ways)
        raise InputError(f"{path} cannot be read as a config: {error}{advice}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a config: it must hold keys, such as `datasets:`.")
    return content


def read_configs(files: Iterable[Path]) -> dict[str, Any]:
    """Each file amends those before it. If all are empty, the demo would hide the mistake."""
    paths = list(files)
    given: dict[str, Any] = reduce(merge, map(read_yaml, paths), {})
    if paths and not given and not any(config_text(path).strip() for path in paths):
        raise InputError(f"{paths[0]} is empty. `merflow init FOLDER` writes a config.")
    return given


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` amended. An empty section changes nothing."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict | None) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value or {}) if nested else value
    return merged
