"""How well each feature set and model does, overall and by class."""

from merflow.report.figures.scores import draw_classes, draw_scores
from merflow.report.sections.section import Section
from merflow.report.study import Study
from merflow.report.wording import METRICS, count

CLASS_TITLES = {"single": "By class", "multi": "By label", "continuous": "By dimension"}


def scores(study: Study) -> Section | None:
    """Every overall metric, for each protocol."""
    if not study.protocols:
        return None
    protocol = study.protocols[0]
    best = study.entries(protocol)[0]
    metrics = [metric for metric in METRICS if study.score(protocol, best, metric)]
    folds = {protocol: describe_folds(study, protocol) for protocol in study.protocols}
    context = {"metrics": metrics, "songs": describe_songs(study), "folds": folds}
    return Section("scores", "Scores", context, {"scores": draw_scores(study)})


def describe_songs(study: Study) -> str:
    """What a write-up says of its data."""
    songs = study.table("songs")
    if songs.empty:
        return ""
    text = f"The study has {count(len(songs), 'song')}"
    if not study.lacks_artists:
        text += f", of {songs['group'].nunique():,} artists or groups"
    if study.about.kind == "continuous":
        return f"{text}."
    labels = (
        songs["label"].str.split(";").explode() if study.about.kind == "multi" else songs["label"]
    )
    sizes = labels.value_counts()
    named = (f"{study.class_name(name)} ({sizes.get(name, 0):,})" for name in study.about.classes)
    return f"{text}: {', '.join(named)}."


def describe_folds(study: Study, protocol: str) -> str:
    """How many songs each score rests on, which explains its sd."""
    tested = study.table("folds", protocol=protocol)
    if tested.empty:
        return ""
    sizes = tested.groupby(["repeat", "fold"]).size()
    if len(sizes) == 1:
        return f"The test set has {count(len(tested), 'song')}."
    folds, repeats = tested["fold"].nunique(), tested["repeat"].nunique()
    again = f", dealt {repeats} times" if repeats > 1 else ""
    return f"There are {folds} folds of about {count(round(sizes.mean()), 'song')}{again}."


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
