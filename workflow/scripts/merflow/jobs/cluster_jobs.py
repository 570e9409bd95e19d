"""The jobs that cluster a study's songs."""

from merflow.clusters.settings import Clusters, check_clusters
from merflow.errors import InputError
from merflow.jobs.fingerprint import code_of
from merflow.jobs.job import Job, work_path
from merflow.jobs.products import Attachment
from merflow.jobs.selection import Selection
from merflow.jobs.study import Study

PLACER = "clusters.npz"
# Core-seconds of each job with the default settings, for estimates.
_SECONDS = 15


def attachments(study: Study) -> list[Attachment]:
    """The clusters, the network that places new songs in them, and their explanation."""
    if (settings := study.dataset.clusters) is None:
        return []
    try:
        check_clusters(settings, len(study.table.songs))
        feature_set = _feature_set(study, settings)
    except InputError as error:
        raise InputError(f"Dataset '{study.name}': {error}") from None
    parts = study.parts[feature_set]
    settings = settings.model_copy(update={"feature_set": feature_set})
    selections = tuple(Selection(p.name, p.view, p.dense, p.patterns) for p in parts)
    merging = code_of(study.features.function).fingerprint
    identity = study.cohort.output.name, [part.identity for part in parts], merging

    def job(rule: str, function: str, suffix: str, **earlier: Job) -> Job:
        function = f"merflow.jobs.clustering:{function}"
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


def _feature_set(study: Study, settings: Clusters) -> str:
    if settings.feature_set is None:
        widths = {
            name: (len(parts), -sum(len(part.patterns) for part in parts))
            for name, parts in study.parts.items()
        }
        return max(widths, key=widths.__getitem__)
    if settings.feature_set not in study.parts:
        raise InputError(
            f"`clusters.feature_set` is '{settings.feature_set}', but the dataset's sets are "
            f"{', '.join(study.parts)}. Choose one of them, or add it to `feature_sets`."
        )
    return settings.feature_set
