"""The jobs that cluster a study's songs."""

from merflow.clusters.settings import check_clusters
from merflow.errors import InputError
from merflow.jobs.fingerprint import code_of
from merflow.jobs.job import Job, work_path
from merflow.jobs.planning.study import Study
from merflow.jobs.publishing.products import Attachment
from merflow.jobs.songs.feature_sets import Part
from merflow.learn.settings import TEXT_MODELS

PLACER = "clusters.npz"
# Core-seconds of each job with the default settings, for estimates.
_SECONDS = 15


def attachments(study: Study) -> list[Attachment]:
    """The clusters, the network that places new songs in them, and their explanation."""
    if (settings := study.dataset.clusters) is None:
        return []
    try:
        check_clusters(settings, len(study.table.songs))
        feature_set, parts = _feature_set(study, settings.feature_set)
    except InputError as error:
        raise InputError(f"Dataset '{study.name}': {error}") from None
    settings = settings.model_copy(update={"feature_set": feature_set})
    selections = tuple(part.selection for part in parts)
    merging = code_of(study.features.function).fingerprint
    identity = study.cohort.output.name, [part.identity for part in parts], merging

    def job(rule: str, function: str, suffix: str, **earlier: Job) -> Job:
        function = f"merflow.jobs.learning.clustering:{function}"
        files = {name: need.output for name, need in earlier.items()}
        path = work_path(rule, study.name, function, identity, settings.model_dump(), files)
        arguments = {"inputs": study.inputs, "selections": selections, "settings": settings}
        needs = [study.cohort, study.features, *earlier.values()]
        output = path.with_name(path.name + suffix)
        return Job(rule, output, function, arguments | files, needs.copy, seconds=_SECONDS)

    clusters = job("clusters", "cluster", ".zip")
    placer = job("placer", "train", ".npz", clusters=clusters)
    explanation = job("cluster_explanation", "describe", ".zip", clusters=clusters, placer=placer)
    return [Attachment(clusters), Attachment(placer, PLACER), Attachment(explanation)]


def _feature_set(study: Study, chosen: str | None) -> tuple[str, list[Part]]:
    """A set that only models of text read has no numbers to cluster."""
    sets = {
        name: study.sets.parts(name, model)
        for name, models in study.models.items()
        for model in models
        if model not in TEXT_MODELS
    }
    widths = {
        name: (len(parts), -sum(len(part.patterns) for part in parts))
        for name, parts in sets.items()
    }
    name = chosen or max(widths, key=widths.__getitem__, default=next(iter(study.parts)))
    if name not in sets:
        raise InputError(
            f"'{name}' cannot be clustered: the dataset's feature sets with numbers are "
            f"{', '.join(sets) or 'none'}. Change `clusters.feature_set`, `feature_sets` or "
            "`models`."
        )
    return name, sets[name]
