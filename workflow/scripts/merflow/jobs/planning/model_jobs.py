"""The jobs that save a study's models, and that label libraries with them."""

from pathlib import Path
from typing import TYPE_CHECKING

from merflow.errors import InputError
from merflow.jobs.applying.recipe import plain_settings
from merflow.jobs.job import RESULTS, Job, work_path
from merflow.jobs.planning.library_jobs import library_publication
from merflow.jobs.planning.requirements import requirements
from merflow.jobs.planning.study import Study
from merflow.jobs.publishing.products import Attachment, Publication
from merflow.jobs.songs.weights import weights_job
from merflow.learn.settings import GPU_MODELS, LYRICS

if TYPE_CHECKING:
    from merflow.jobs.planning.plan import Plan

BEST = "model.merflow"


def attachments(study: Study) -> list[Attachment]:
    """The best model, and those that the dataset's `save` asks for."""
    if study.dataset.save and not study.labelled:
        raise InputError(f"Dataset '{study.name}' has no labels, so it has no model to `save`.")
    models = [Attachment(model_job(study, entry), name) for name, entry in _saved(study).items()]
    return models + _fine_tuning(study)


def _saved(study: Study) -> dict[str, str]:
    """By the name of its file, each model that a study saves, as `model_job` takes it."""
    further = {f"model-{entry.replace('/', '-')}.merflow": entry for entry in study.dataset.save}
    return {BEST: "", **further} if study.labelled else {}


def _fine_tuning(study: Study) -> list[Attachment]:
    """The files for tuning a chat model, if they are asked for and the study reads lyrics."""
    texts = [part for part in study.extractors.values() if part.view == LYRICS][:1]
    if not (texts and study.labelled and study.evaluation.text.endpoint_export):
        return []
    function = "fine_tuning:export"
    return [
        Attachment(study.learning_job("fine_tuning", f".{name}", function, texts, name=name), name)
        for name in ("train.jsonl", "validate.jsonl")
    ]


def model_job(study: Study, entry: str = "") -> Job:
    """Saves the best model of all, of one `set`, or just `set/model`."""
    scored = list(dict.fromkeys((name, model) for name, model, _ in study.experiments))
    candidates = [pair for pair in scored if entry in ("", pair[0], "/".join(pair))]
    if not candidates:
        raise InputError(
            f"Dataset '{study.name}' cannot save '{entry}'. A model is saved with its score, and "
            f"the study scores {', '.join(map('/'.join, scored))}. Add it to `feature_sets` or "
            "`models`."
        )
    stages, (summary,) = study.sets.stages, study.summary
    config = stages.pretrained.config
    trained_on = [study.dataset, *filter(None, [config.datasets.get(study.dataset.train_on or "")])]
    teacher = study.dataset.labels_from
    taught = [f"model-labelled, by the best model of {teacher}"]
    facts = {
        "dataset": study.name,
        "synthetic": any(dataset.demo for dataset in trained_on),
        "label_sources": taught if teacher else list(study.table.label_sources),
        "media": sorted({medium for song in study.table.songs for medium in song.keys}),
        "table_columns": study.dataset.columns.features,
        "settings": plain_settings(config),
    }
    required = [requirements(model, stages.pretrained) for _, model in candidates]
    weights = {key: own for model in required for key, own in model.weights.items()}
    arguments = {
        "inputs": study.inputs,
        "summary": summary.output,
        "candidates": {pair: study.sets.parts(*pair) for pair in candidates},
        "back_ends": (stages.separator, stages.transcriber),
        "songs": study.table.songs,
        "evaluation": study.evaluation,
        "limits": config.limits,
        "weights": weights,
        "facts": facts,
    }
    function = "merflow.jobs.applying.saving:save"
    path = work_path("model", study.name, function, summary.output.name, candidates, facts)
    # The probe song goes through the study's stages, with their weights and interpreters.
    fetched = [weights_job(s.weights, s.interpreter) for s in study.stages if s.weights]
    fetched += [stage.interpreter for stage in study.stages if stage.interpreter]
    fetched += map(weights_job, weights.values())
    code = {function for stage in study.stages for function in stage.code}
    code.update(*(model.code for model in required))
    return Job(
        "model",
        path.with_name(f"{path.name}.merflow"),
        function,
        arguments,
        lambda: [study.cohort, study.features, summary, *fetched],
        code=tuple(code),
        gpu=any(model.gpu for model in required),
        seconds=10 + max(model.seconds for model in required) * len(study.table.songs),
    )


def publications(plan: "Plan") -> list[Publication]:
    """One for each of the config's libraries."""
    named = {study.name: (study, "") for study in plan.studies if study.labelled}
    # This run may replace such a file while the library is being labelled.
    published = {
        (RESULTS / study.name / file).resolve(): (study, entry)
        for study in plan.studies
        for file, entry in _saved(study).items()
    }
    found = []
    for name, library in plan.config.libraries.items():
        model = Path(library.model).expanduser()
        if own := named.get(library.model) or published.get(model.resolve()):
            study, needs = own[0], [model_job(*own)]
            model, gpu = needs[0].output, needs[0].gpu or any(s.weights for s in study.stages)
        elif model.is_file():
            from merflow.apply.model_file import read_model

            about, needs = read_model(model).description, []
            gpu = about.model in GPU_MODELS or any(part.weights for part in about.ingredients)
        else:
            raise InputError(
                f"Library '{name}': the model '{library.model}' is neither a labelled dataset of "
                "this config nor a file. Correct `model`."
            )
        found.append(library_publication(name, library, plan.config, model, needs, gpu=gpu))
    return found
