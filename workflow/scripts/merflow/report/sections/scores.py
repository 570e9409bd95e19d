"""How well each feature set and model does, overall and by class."""

from merflow.report.figures.scores import draw_classes, draw_scores
from merflow.report.sections.section import Section
from merflow.report.study import Study
from merflow.report.wording import METRICS

CLASS_TITLES = {"single": "By class", "multi": "By label", "continuous": "By dimension"}


def scores(study: Study) -> Section | None:
    """Every overall metric, for each protocol."""
    if not study.protocols:
        return None
    protocol = study.protocols[0]
    best = study.entries(protocol)[0]
    metrics = [metric for metric in METRICS if study.score(protocol, best, metric)]
    return Section("scores", "Scores", {"metrics": metrics}, {"scores": draw_scores(study)})


def classes(study: Study) -> Section | None:
    """The scores of each class, label or dimension."""
    if not study.protocols or not study.about.classes:
        return None
    protocol = study.protocols[0]
    best = study.entries(protocol)[0]
    # One class's F1 is not weighted.
    names = METRICS | {"f1": "F1"}
    metrics = {
        metric: name
        for metric, name in names.items()
        if any(study.score(protocol, best, metric, of_class) for of_class in study.about.classes)
    }
    if not metrics:
        return None
    main = next(iter(metrics))
    return Section(
        "classes",
        CLASS_TITLES[study.about.kind],
        {"protocol": protocol, "best": best, "metrics": metrics, "main": main},
        {"classes": draw_classes(study, protocol, main, metrics[main])},
    )
