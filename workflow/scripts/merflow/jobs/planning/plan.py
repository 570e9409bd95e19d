"""A config as a graph of jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from merflow.config import Config
from merflow.datasets.keys import Hashes
from merflow.datasets.sample import most_folds
from merflow.datasets.songs import Song, SongTable
from merflow.errors import InputError
from merflow.jobs.job import SONGS, WORK, Job, walk
from merflow.jobs.planning import label_jobs, model_jobs
from merflow.jobs.planning.publications import comparison, study_publication
from merflow.jobs.planning.sources import for_transfer, load_dataset
from merflow.jobs.planning.study import Study
from merflow.jobs.planning.transfer_jobs import labelled_by
from merflow.jobs.songs import environment
from merflow.jobs.songs.feature_sets import FeatureSets
from merflow.jobs.songs.shards import Shards
from merflow.jobs.songs.song_jobs import place_of, song_job
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.stages import Pretrained
from merflow.jobs.songs.weights import weights_job

HASHES = WORK / "hashes.json"


class Plan:
    """Reads the config's data, and raises `InputError` for what would stop the run later."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.hashes = hashes = Hashes(HASHES)
        self.pretrained = Pretrained(config, hashes, WORK / "weights")
        tables = {}
        try:
            for name, dataset in config.datasets.items():
                with _naming(name):
                    tables[name] = load_dataset(dataset, hashes)
            self.shards = Shards(song for table in tables.values() for song in table.songs)
            self.studies: list[Study] = []
            for name in sorted(tables, key=lambda name: bool(config.datasets[name].labels_from)):
                with _naming(name):
                    self.studies.append(self._study(name, tables))
            self.publications = [study_publication(study, config) for study in self.studies]
            scored = [p for p, s in zip(self.publications, self.studies, strict=True) if s.labelled]
            self.publications += [comparison(scored)] if len(scored) > 1 else []
            self.publications += [*label_jobs.publications(self), *model_jobs.publications(self)]
        finally:
            hashes.save()
        self.stages = {
            earlier.file_name: earlier
            for stage in self.shards.stages()
            for earlier in stage.lineage()
        }
        self._songs: dict[tuple[str, ...], dict[str | None, Song]] = {}

    def _study(self, name: str, tables: dict[str, SongTable]) -> Study:
        dataset, table = self.config.datasets[name], tables[name]
        protocols = list(self.config.evaluation.protocols)
        if dataset.split:
            protocols.append("split")
        elif len(protocols) > 1 and "split" in protocols:
            protocols.remove("split")
        members = [name]
        if dataset.train_on:
            table = for_transfer(dataset.train_on, tables[dataset.train_on], table)
            members, protocols = [dataset.train_on, name], ["split"]
        folds = self.config.evaluation.folds
        trial = dataset.limit and len(table.songs) >= dataset.limit and not dataset.labels_from
        if trial and set(protocols) != {"split"} and 1 < most_folds(table) < folds:
            remark = f"This trial has too few songs for {folds} folds, and uses "
            folds = most_folds(table)
            table = replace(table, remarks=[*table.remarks, f"{remark}{folds}."])
        evaluation = self.config.evaluation.model_copy(
            update={"protocols": tuple(sorted(set(protocols))), "folds": folds}
        )
        media = set.intersection(
            *({medium for song in tables[m].songs for medium in song.keys} for m in members)
        )
        ready = [(self.config.datasets[m], [song.id for song in tables[m].songs]) for m in members]
        sets = FeatureSets(self.pretrained, dataset, media)
        labeller = None
        if teacher := next((s for s in self.studies if s.name == dataset.labels_from), None):
            table, labeller = labelled_by(teacher, name, dataset, table)
        return Study(name, dataset, table, sets, evaluation, self.shards, ready, labeller)

    @property
    def targets(self) -> list[Job]:
        return [publication.job for publication in self.publications]

    def pending(self) -> list[Job]:
        """Every job that a run would do now."""
        return list(walk([job for job in self.targets if not job.done], pending=True))

    def problems(self, pending: list[Job], *, conda: bool = True) -> list[str]:
        """Why weights or an environment that some of these jobs need cannot be had."""
        wanted = {job.output for job in pending if job.rule == "weights"}
        return [
            w.problem for w in self.pretrained.used.values() if w.problem and w.record in wanted
        ] + environment.problems(self.config.mt3, pending, conda=conda)

    def job(self, output: Path) -> Job:
        """The job that writes a file."""
        try:
            if output.parent.parent != SONGS:
                return self._work[output]
            stage = self.stages[output.name]
            return song_job(stage, place_of(self._by_key(stage)[output.parent.name]))
        except KeyError:
            raise InputError(
                f"{output} is no result of this config, data and code. If one of them changed "
                "during the run, run the command again."
            ) from None

    def _by_key(self, stage: Stage) -> dict[str | None, Song]:
        if stage.sources not in self._songs:
            songs = self.shards.songs()
            self._songs[stage.sources] = {stage.key(song.keys): song for song in songs}
        return self._songs[stage.sources]

    @cached_property
    def _work(self) -> dict[Path, Job]:
        """All jobs but the songs' own."""
        found = {job.output: job for s in self.shards for job in (s.survey, s.table, s.gpu_batch)}
        waiting = [*self.targets, *(job for study in self.studies for job in study.search_batches)]
        waiting += [
            weights_job(s.weights, s.interpreter) for s in self.stages.values() if s.weights
        ]
        while waiting:
            if (job := waiting.pop()).output not in found:
                found[job.output] = job
                waiting.extend(job.needs())
        return found


@contextmanager
def _naming(dataset: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Dataset '{dataset}': {error}") from None
