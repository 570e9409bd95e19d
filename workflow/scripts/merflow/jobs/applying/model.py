"""A saved model, ready to be applied: `merflow.load_model`."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from pandas import DataFrame, concat

from merflow.apply import answers, records
from merflow.apply.answers import Analysis, Answer
from merflow.apply.collection import Found, collect, with_keys
from merflow.apply.excerpts import Windows
from merflow.apply.model_file import model_key, read_model
from merflow.apply.probe import fault
from merflow.config import Config, load_config
from merflow.datasets.files import examples
from merflow.datasets.keys import Hashes
from merflow.datasets.songs import MEDIA, Song
from merflow.errors import InputError
from merflow.jobs.applying import recipe, tables
from merflow.jobs.applying.cache import Cache, read_entry, write_entry
from merflow.jobs.applying.extraction import REPEATS, Extraction
from merflow.jobs.applying.probing import probe_features
from merflow.jobs.fingerprint import digest, remembering_sources
from merflow.jobs.job import WORK
from merflow.jobs.running.crew import Crew
from merflow.jobs.running.gpus import visible_gpus
from merflow.jobs.running.whereabouts import usable_cores
from merflow.jobs.songs.feature_sets import Part
from merflow.jobs.songs.stages import SIGNATURE, Pretrained

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
# The closer the windows, the more there are to analyse.
LEAST_STEP_SECONDS = 1.0


def load_model(
    path: str | os.PathLike[str],
    *,
    config: Mapping[str, Any] | None = None,
    cache: str | os.PathLike[str] | None = None,
    allow_changed: bool = False,
) -> "Model":
    """Open a `.merflow` file. This runs none of its content.

    `config` holds the keys of a config that a model may not choose for itself: `extractors`,
    weights other than the defaults, and an endpoint's address. `cache` is the folder where features
    are kept. `allow_changed` goes on, with a warning, if an extractor no longer gives what it did.
    """
    warn = partial(warnings.warn, stacklevel=2)
    return Model(Path(path), own_config(config or {}), Cache.at(cache), warn, allow_changed)


def own_config(given: Mapping[str, Any]) -> Config:
    """What a config says of extractors, weights and limits, whatever work it asks for."""
    work = {"datasets": {"none": {"demo": True}}, "builds": {}, "libraries": {}}
    return load_config({**given, **work})


class Model:
    """Its methods take a file, a folder, or several. A bad file is warned of and left out."""

    def __init__(
        self,
        path: Path,
        config: Config,
        cache: Cache,
        tell: Callable[[str], None],
        allow_changed: bool = False,
    ) -> None:
        self.path, self.cache = path, cache
        saved = read_model(path)
        with self._naming():
            answers.check_fit(saved)
            fitted = recipe.with_own_base(saved.fitted, config)
        self.saved = replace(saved, fitted=fitted.connected(config.evaluation.text))
        self.key = model_key(path)
        self.description = self.saved.description
        """How it was trained, and its score."""
        self.classes = self.saved.fitted.classes
        self._config, self._tell, self._allow_changed = config, tell, allow_changed

    def predict(self, paths: Paths, *, explain: bool = False, cores: int = 0) -> DataFrame:
        """A row a song: `path`, `label`, and each class's probability or dimension's value."""
        found = self._answers(paths, cores)
        sheet = records.Sheet(self.saved, explain=explain)
        return DataFrame([row for one in found for row in sheet.rows(one)], columns=sheet.header)

    def timeline(self, paths: Paths, *, step: float | None = None, cores: int = 0) -> DataFrame:
        """A row for each window of each song, about `step` seconds apart."""
        found = self._answers(paths, cores, self.timeline_windows(step))
        sheet = records.Sheet(self.saved, timeline=True)
        return DataFrame([row for one in found for row in sheet.rows(one)], columns=sheet.header)

    def features(self, paths: Paths, *, cores: int = 0) -> DataFrame:
        """The features that the model uses: a row a window, indexed by path and start."""
        frames = {
            one.analysis.song.id: one.features.set_axis(one.analysis.spans[:, 0])
            for one in self._answers(paths, cores)
        }
        return concat(frames, names=["path", "start"])

    def predict_features(self, features: DataFrame) -> DataFrame:
        """The answers for rows of features that are named as in a study's `features.parquet`."""
        if missing := [name for name in self.description.columns if name not in features]:
            raise InputError(f"The model needs the features {examples(missing)}.")
        values = answers.predict(self.saved, features)
        sheet = records.Sheet(self.saved)
        return DataFrame(sheet.verdicts(values), index=features.index, columns=sheet.header[1:])

    def timeline_windows(self, step: float | None) -> Windows:
        """By default, each window shares half with the next."""
        if not (seconds := self.description.seconds):
            raise InputError(f"{self.path}: a timeline needs a model of audio or MIDI.")
        if step is not None and not LEAST_STEP_SECONDS <= step < np.inf:
            raise InputError(f"The step must be at least {LEAST_STEP_SECONDS:g} s, not {step:g}.")
        return Windows(seconds, step or seconds / 2)

    def find(self, paths: Sequence[Path]) -> Found:
        return collect(paths, self._media)

    def answers(
        self,
        found: Found,
        crew: Crew,
        *,
        timeline: Windows | None = None,
        id_column: str | None = None,
    ) -> Iterator[Answer | Analysis]:
        """In order, each song's answer, or else its analysis with the problem."""
        self.verify(crew)
        yield from (Analysis(Song(path, {}, {}), reason) for path, reason in found.skipped)
        try:
            if self._media == ["features"]:
                if found.tables:
                    yield from tables.judge_rows(self.saved, *self._rows(found, id_column))
                return
            for analysis in self._analyses(found, crew, timeline, id_column):
                if (features := analysis.features) is None:
                    yield analysis
                else:
                    yield Answer(analysis, features, answers.predict(self.saved, features))
        finally:
            self.hashes.save()

    def crew(self, cores: int) -> Crew:
        """0 means all cores."""
        return Crew(self._config.limits, cores or usable_cores())

    @cached_property
    def hashes(self) -> Hashes:
        return Hashes(self.cache.place(WORK / "hashes.json"))

    @cached_property
    def parts(self) -> list[Part]:
        """Today's stages for the model's ingredients."""
        with self._naming(), remembering_sources(self.cache.place(WORK)):
            config = recipe.with_settings(self._config, self.description)
            pretrained = Pretrained(config, self.hashes, self.cache.place(WORK / "weights"))
            parts = [
                recipe.rebuild(wanted, self.description, pretrained, self.cache)
                for wanted in self.description.ingredients
            ]
        if problems := [w.problem for w in pretrained.used.values() if w.problem]:
            raise InputError(problems[0])
        return parts

    def verify(self, crew: Crew) -> None:
        """Say which extractors have changed, and refuse those whose features have."""
        pairs = zip(self.description.ingredients, self.parts, strict=True)
        changed = [(was, now) for was, now in pairs if was.fingerprint != recipe.fingerprint(now)]
        if not changed:
            return
        name = digest(self.key, [recipe.fingerprint(now) for _, now in changed])

        def faults_on(gpu: bool) -> list[str]:
            entry = self.cache.place(WORK / "applied" / f"probe.{name}{'.gpu' * gpu}.json.gz")
            if not entry.exists():
                parts = [now for _, now in changed]
                write_entry(entry, probe_features(parts, self.saved.probe, crew, gpu=gpu))
            probed = read_entry(entry)
            return [f"'{was.name}' {found}" for was, _ in changed if (found := fault(was, probed))]

        # A model of 0.1.0 holds the probe's features from a GPU, if it was trained with one.
        if (faults := faults_on(gpu=False)) and visible_gpus():
            faults = faults_on(gpu=True)
        names = ", ".join(was.name for was, _ in changed)
        fact = (
            f"{self.path}: changed since training by merflow {self.description.merflow}: {names}."
        )
        if not faults:
            self._tell(f"{fact} The model's probe song still gives the same features.")
        elif self._allow_changed:
            self._tell(f"{fact} The answers are doubtful, since {'; '.join(faults)}.")
        else:
            raise InputError(
                f"{fact} On the model's probe song, {'; '.join(faults)}. Train it again, apply it "
                "with the code, weights and libraries that trained it, or accept doubtful answers "
                "with `--allow-changed`."
            )

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    @cached_property
    def _media(self) -> list[str]:
        """The kinds of files that the model reads, the one that makes a song first."""
        read = {medium for part in self.parts for s in part.stages for medium in s.sources}
        read |= {"features" for part in self.parts if not part.stage}
        return [medium for medium in MEDIA if medium in read]

    def _analyses(
        self, found: Found, crew: Crew, timeline: Windows | None, id_column: str | None
    ) -> Iterator[Analysis]:
        columns = {part.name: list(part.columns) for part in self.description.ingredients}
        seconds = self.description.seconds
        windows = timeline or (Windows(seconds, seconds) if seconds else None)
        extras = (REPEATS,) if timeline else (SIGNATURE,)
        computed = [part for part in self.parts if part.stage]
        extraction = Extraction(computed, columns, windows, self.cache, crew, extras)
        analyses = extraction.all(found.songs, self._ready)
        if "features" not in self._media:
            return analyses
        if found.tables:
            return tables.with_rows(analyses, self._rows(found, id_column)[1])
        names = [name for part in self.parts if not part.stage for name in columns[part.name]]
        return tables.with_rows(analyses, DataFrame(columns=names, dtype=float))

    def _rows(self, found: Found, id_column: str | None) -> tuple[list[Song], DataFrame]:
        return tables.read_rows(found.tables, self.description, self.hashes, id_column)

    def _ready(self, song: Song) -> Analysis:
        """The song with its keys and what it lacks, or with the reason why it cannot be judged."""
        keyed = with_keys(song, self.hashes)
        if isinstance(keyed, str):
            return Analysis(song, keyed)
        unmade = [part for part in self.parts if part.stage and not part.stage_for(keyed.keys)]
        wanted = {medium for part in unmade for stage in part.stages for medium in stage.sources}
        absent = wanted - keyed.keys.keys()
        lacking = " or ".join(sorted(absent))
        # In training, too, a song could lack any file but its main one and its stems.
        whole_views = {part.view for part in self.parts if part.stage} - {p.view for p in unmade}
        if not whole_views and absent & {self._media[0], "stems"}:
            return Analysis(song, f"the model also needs its {lacking}, under the same name")
        return Analysis(keyed, remark=lacking and f"it is judged without {lacking}")

    def _answers(self, paths: Paths, cores: int, timeline: Windows | None = None) -> list[Answer]:
        given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        with self.crew(cores) as crew:
            found = self.find([Path(path) for path in given])
            results = list(self.answers(found, crew, timeline=timeline))
        answered = [result for result in results if isinstance(result, Answer)]
        notes = [note for result in results if (note := answers.note(result))]
        if not answered:
            raise InputError(f"No song can be judged. {' '.join(notes[:5])}")
        for note in notes:
            self._tell(note)
        return answered
