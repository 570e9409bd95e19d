"""Which features matter: how many, which ones, and from which dimension and stem."""

import pandas as pd

from merflow.report.figures.scores import draw_contributions
from merflow.report.figures.top_x import draw_top_x
from merflow.report.sections.section import Section
from merflow.report.study import Entry, Study
from merflow.report.wording import sentence_case

TOP_FEATURES = 20
ASPECTS = {"dimension": "Musical dimension", "stem": "Stem"}


def top_x(study: Study) -> Section | None:
    """The score against X, a curve for each feature set."""
    charts, curves = {}, {}
    for protocol in study.protocols:
        found = _curves(study, protocol)
        if any(len(table) > 1 for table in found.values()):
            curves[protocol] = {name: table.to_dict("records") for name, table in found.items()}
            charts[f"top_x_{protocol}"] = draw_top_x(found, sentence_case(study.metric_name))
    return Section("top_x", "Number of features", {"curves": curves}, charts) if charts else None


def _curves(study: Study, protocol: str) -> dict[str, pd.DataFrame]:
    """Each feature set's curve, from the best of its models that searches X."""
    table = study.table("top_x", protocol=protocol)
    if table.empty:
        return {}
    groups = dict(list(table.dropna(subset="mean").groupby(list(Entry._fields))))
    chosen: dict[str, Entry] = {}
    for entry in study.entries(protocol):
        if entry in groups:
            chosen.setdefault(entry.feature_set, entry)
    return {study.name(entry): groups[entry].sort_values("top_x") for entry in chosen.values()}


def ranking(study: Study) -> Section | None:
    """The highest-ranked features of each set, the best set's first."""
    table = study.table("ranking")
    if table.empty:
        return None
    scored = [
        entry.feature_set for protocol in study.protocols for entry in study.leaders(protocol)
    ]
    top = {
        name: rows.nsmallest(TOP_FEATURES, "rank").to_dict("records")
        for name in dict.fromkeys([*scored, *table["feature_set"].unique()])
        if not (rows := study.table("ranking", feature_set=name)).empty
    }
    return Section("ranking", "Top features", {"top": top})


def contributions(study: Study) -> Section | None:
    """What each musical dimension and each stem scores alone, and what is lost without it."""
    aspects = {
        aspect: sorted(rows, key=lambda row: -row["alone"])
        for aspect in ASPECTS
        if (rows := study.rows("contributions", aspect=aspect))
    }
    if not aspects:
        return None
    charts = {
        f"contributions_{aspect}": draw_contributions(rows, study.metric_name)
        for aspect, rows in aspects.items()
    }
    context = {"aspects": aspects, "titles": ASPECTS}
    return Section("contributions", "Contributions", context, charts)


def feature_table(study: Study) -> Section | None:
    """For a dataset with no labels: what its table of features holds."""
    if study.about.kind != "none":
        return None
    table = study.table("features").drop(columns="song", errors="ignore")
    families: dict[str, list[float]] = {}
    for name, share in table.isna().mean().items():
        # `stem.dimension.feature...`; a user's own names may have fewer parts.
        families.setdefault(".".join(name.split(".")[:-1][:2]) or "other", []).append(share)
    return Section("feature_table", "Feature table", {"shape": table.shape, "families": families})
