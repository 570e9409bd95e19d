"""The files that users read: those in `results/<dataset>/`, and the comparison of datasets."""

import platform
from collections.abc import Sequence
from importlib import metadata

import yaml

from merflow import __version__
from merflow.config import Config
from merflow.jobs.fingerprint import code_of, digest
from merflow.jobs.job import RESULTS, Job
from merflow.jobs.planning import cluster_jobs, model_jobs
from merflow.jobs.planning.study import Study
from merflow.jobs.publishing.products import STAMP, Publication, look
from merflow.learn.settings import LEARNER_OF
from merflow.report.about import About

_ALWAYS = ("report.html", "songs.tsv", "skipped.tsv", "features.parquet")
_WITH_LABELS = (
    "scores.tsv", "confusion.tsv", "significance.tsv", "ranking.tsv", "folds.tsv", "settings.tsv",
    "predictions.parquet",
)  # fmt: skip


def study_publication(study: Study, config: Config) -> Publication:
    folder = RESULTS / study.name
    tables = [study.cohort, *study.summary, *study.contributions, *filter(None, [study.labelling])]
    attachments = [*model_jobs.attachments(study), *cluster_jobs.attachments(study)]
    tables += [job for job, name in attachments if not name]
    copies = {name: job for job, name in attachments if name}
    needs = [study.features, *tables, *copies.values()]
    about = _about(study, config)
    function = "merflow.jobs.publishing.publish:publish"
    shown = [(song.files, song.artist, song.title) for song in study.table.songs]
    identity = [job.output for job in needs], shown, study.table.skipped, study.table.remarks
    stamp = folder / (STAMP + digest(look(function), identity, list(copies), about))
    arguments = {
        "about": about,
        "table": study.table,
        "features": study.features.output,
        "bundles": [job.output for job in tables],
        "copies": {name: job.output for name, job in copies.items()},
        "stages": [*study.stages, *study.screening],
        "work": [job.output for job in (*study.jobs(), *needs)],
    }
    files = [folder / name for name in _ALWAYS + (_WITH_LABELS if study.labelled else ())]
    files += [folder / name for name in copies]
    job = Job("publish", stamp, function, arguments, needs.copy, seconds=5)
    return Publication(f"report_{study.name}", job, files)


def comparison(studies: Sequence[Publication]) -> Publication:
    function = "merflow.jobs.publishing.publish:compare"
    needs = [study.job for study in studies]
    stamp = RESULTS / (STAMP + digest(look(function), [job.output for job in needs]))
    arguments = {"studies": [job.arguments["about"] for job in needs]}
    job = Job("compare", stamp, function, arguments, needs.copy)
    return Publication("comparison", job, [RESULTS / "comparison.html"])


def _about(study: Study, config: Config) -> About:
    functions = [function for stage in study.stages for function in stage.code]
    functions += [jobs[0].function for jobs in study.experiments.values()]
    libraries = {name: v for f in functions for name, v in code_of(f).libraries.items()}
    versions = {"python": platform.python_version(), "snakemake": metadata.version("snakemake")}
    named = [study.name, *filter(None, [study.dataset.train_on])]
    used = config.model_dump(mode="json", exclude_defaults=True, exclude={"limits"})
    used["datasets"] = {name: used["datasets"][name] for name in named}
    reads_text = any(model in LEARNER_OF for _, model, _ in study.experiments)
    unused = set() if reads_text else {"text"}
    used["evaluation"] = study.evaluation.model_dump(mode="json", exclude=unused)
    return About(
        dataset=study.name,
        kind=study.table.kind,
        classes=study.table.classes,
        baseline="baseline" if "baseline" in study.parts else next(iter(study.parts)),
        label_sources=study.table.label_sources,
        labels_from=study.dataset.labels_from,
        train_on=study.dataset.train_on,
        synthetic=study.dataset.demo,
        back_ends=study.back_ends(),
        versions={"merflow": __version__} | versions | dict(sorted(libraries.items())),
        config=yaml.safe_dump(used, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )
