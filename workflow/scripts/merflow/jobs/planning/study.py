"""One dataset's study as jobs, from its shards to its result tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from merflow.config import Dataset
from merflow.datasets.songs import SongTable
from merflow.errors import InputError
from merflow.jobs.fingerprint import code_of, digest
from merflow.jobs.job import Job, batch, work_path
from merflow.jobs.learning.targets import cohort_of
from merflow.jobs.planning.requirements import requirements
from merflow.jobs.selection import Inputs
from merflow.jobs.songs.extraction import Extraction
from merflow.jobs.songs.feature_sets import MUSIC, FeatureSets, Part
from merflow.jobs.songs.shards import Shards
from merflow.jobs.songs.stages import MIX, SIGNATURE
from merflow.jobs.songs.weights import weights_job
from merflow.learn.settings import Evaluation, units
from merflow.learn.study import check_cohort

# Core-seconds of one search unit at the default settings, for estimates: choosing the trials,
# whatever the songs, and fitting them on 900.
_CHOOSING_SECONDS, _FITTING_SECONDS = 3, 9


@dataclass(eq=False)
class Study:
    name: str
    dataset: Dataset
    table: SongTable
    sets: FeatureSets
    evaluation: Evaluation
    shards: Shards
    ready_tables: list[tuple[Dataset, list[str]]]
    labeller: Callable[[], Job] | None = None
    """Gives the job that labels the songs, if another dataset's model does."""

    def __post_init__(self) -> None:
        self.models = {name: self.sets.models(name) for name in self.sets.names()}
        self.parts = {name: self.sets.parts(name, own[0]) for name, own in self.models.items()}
        """Of each set, for its first model. `sets.parts` has them for any model."""
        if not self.parts:
            raise InputError(
                "It has no `audio`, `midi`, `lyrics` or `features` to take features from."
            )
        if self.labelled and not self.labeller:
            check_cohort(cohort_of(self.table), self.evaluation)
        self.all_parts = [
            part
            for name, models in self.models.items()
            for model in models
            for part in self.sets.parts(name, model)
        ]
        songs = self.table.songs
        self._extraction = Extraction(
            self.name, songs, self.all_parts, self.shards, self.ready_tables
        )
        self.extractors, self.stages = self._extraction.parts, self._extraction.stages
        self.screening = [stage for stage in self.stages if stage.screens]
        if MIX in self.screening and self.labelled:
            self.screening.append(SIGNATURE)
        for song in songs:
            for stage in self.screening:
                self.shards.of(song).screening.add(stage, song)

    @property
    def labelled(self) -> bool:
        return self.table.kind != "none"

    @cached_property
    def labelling(self) -> Job | None:
        return self.labeller() if self.labeller else None

    def _job(self, rule: str, label: str, function: str, identity: object, **fields: Any) -> Job:
        function = f"merflow.jobs.learning.{function}"
        path = work_path(rule, f"{self.name}{label}", function, identity)
        return Job(rule, path.with_name(f"{path.name}.zip"), function, **fields)

    @cached_property
    def cohort(self) -> Job:
        shards = self.shards.holding(self.table.songs) if self.screening else []
        surveys = [shard.survey for shard in shards]
        labels = self.labelling and self.labelling.output
        needs = [*surveys, *filter(None, [self.labelling])]
        transfer = bool(self.dataset.train_on)
        songs = [(s.id, s.keys, s.label, s.group, s.split) for s in self.table.songs]
        stages = sorted(stage.file_name for stage in self.screening)
        identity = (
            songs,
            self.table.kind,
            self.table.classes,
            stages,
            transfer,
            self.evaluation.folds,
            labels,
        )
        arguments = {
            "dataset": self.name,
            "table": self.table,
            "stages": self.screening,
            "surveys": [survey.output for survey in surveys],
            "evaluation": self.evaluation,
            "transfer": transfer,
            "labels": labels,
        }
        return self._job(
            "cohort", "", "cohort:screen", identity, arguments=arguments, needs=needs.copy
        )

    @property
    def features(self) -> Job:
        return self._extraction.job

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.cohort.output, self.features.output, self.table.kind, self.table.classes)

    def learning_job(
        self, rule: str, label: str, function: str, parts: list[Part], **settings: str
    ) -> Job:
        """A job named by its own parts alone, so that an edit to another leaves it be."""
        tuning = self.evaluation.model_dump(exclude={"protocols", "text"})
        own = requirements(settings.get("model"), self.sets.stages.pretrained)
        weights = list(map(weights_job, own.weights.values()))
        merging = code_of(self.features.function).fingerprint
        identity = self.cohort.output.name, [part.identity for part in parts], settings, tuning
        selections = tuple(part.selection for part in parts)
        arguments = {"inputs": self.inputs, "selections": selections, "evaluation": self.evaluation}
        songs, folds = len(self.table.songs), self.evaluation.folds
        fits = {"nested": folds, "published": folds * self.evaluation.repeats}
        usual = _CHOOSING_SECONDS + _FITTING_SECONDS * (songs / 900) ** 1.9
        searching = usual * self.evaluation.trials / 100
        training = own.seconds * songs * fits.get(settings.get("protocol", ""), 1)
        return self._job(
            rule,
            label,
            function,
            (identity, merging, own.identity),
            arguments=arguments | settings | ({"weights": own.weights} if weights else {}),
            needs=lambda: [self.cohort, self.features, *weights],
            code=own.code,
            gpu=own.gpu,
            small=True,
            seconds=1 + searching + training,
        )

    @cached_property
    def experiments(self) -> dict[tuple[str, str, str], list[Job]]:
        """The searches of each feature set, model and protocol."""
        return {
            (name, model, protocol): [
                self.learning_job(
                    "search", f".{name}.{model}.{protocol}.{unit}", "search:search",
                    self.sets.parts(name, model), protocol=protocol, model=model, unit=unit,
                )
                for unit in units(protocol, model, self.evaluation)
            ]
            for name, models in self.models.items()
            for model in models
            for protocol in self.evaluation.protocols
            if self.labelled
        }  # fmt: skip

    @cached_property
    def contributions(self) -> list[Job]:
        """For all of the study's musical features together, if there are artist-free folds."""
        named = (part for part in self.extractors.values() if part.stage and not part.dense)
        music = [Part(part.name, part.prefix, MUSIC, part.stage) for part in named]
        if not (music and self.labelled and "nested" in self.evaluation.protocols):
            return []
        return [self.learning_job("contributions", "", "summary:contribute", music)]

    @cached_property
    def search_batches(self) -> list[Job]:
        """On a cluster, an allocation for the searches of each feature set."""
        searches: dict[str, list[Job]] = {}
        for (name, _, _), jobs in self.experiments.items():
            searches.setdefault(name, [] if searches else list(self.contributions)).extend(jobs)
        return [
            batch(
                "search_batch", f"{self.name}.{name}-{digest([j.output for j in jobs])}", jobs.copy
            )
            for name, jobs in searches.items()
        ]

    @cached_property
    def summary(self) -> list[Job]:
        if not self.labelled:
            return []
        outputs = {name: [job.output for job in jobs] for name, jobs in self.experiments.items()}
        searches = [job for jobs in self.experiments.values() for job in jobs]
        arguments = {"inputs": self.inputs, "experiments": outputs, "evaluation": self.evaluation}
        job = self._job(
            "summary", "", "summary:summarise", list(outputs.items()),
            arguments=arguments, needs=lambda: [self.cohort, *searches],
        )  # fmt: skip
        return [job]

    def jobs(self) -> list[Job]:
        searches = [job for jobs in self.experiments.values() for job in jobs]
        learning = [*searches, *self.contributions, *self.search_batches, *self.summary]
        return [self.cohort, self.features, *learning]

    def back_ends(self) -> dict[str, str]:
        """The methods and weights behind the study's stages."""
        found: dict[str, set[str]] = {}
        roles = {"stems": "separator", "notes": "transcriber"}
        owners = roles | {"heard": "lyrics transcriber", "encoding": "lyrics encoder"}
        for stage in self.stages:
            kind, _, method = stage.name.partition(".")
            if kind in roles:
                found.setdefault(roles[kind], set()).add(method.partition(".")[0])
            if stage.weights:
                weights = f"{stage.weights.model} ({stage.weights.version[:12] or 'not found'})"
                found.setdefault(f"{owners.get(kind, kind)} weights", set()).add(weights)
        return {role: ", ".join(sorted(methods)) for role, methods in found.items()}
