"""The report of one study: a self-contained page, and its figures as files."""

from pathlib import Path

import pandas as pd

from merflow.report.about import About
from merflow.report.answer import find_answer
from merflow.report.figures.canvas import write_charts
from merflow.report.rendering import write_page
from merflow.report.sections import (
    clusters,
    confusion,
    features,
    lyrics_models,
    predictions,
    run,
    scores,
    significance,
    songs,
)
from merflow.report.study import Study

# In the order of the page. Each returns None where the study has nothing for it.
SECTIONS = (
    features.feature_table,
    scores.scores,
    significance.significance,
    scores.classes,
    confusion.confusion,
    predictions.predictions,
    features.contributions,
    features.ranking,
    features.top_x,
    lyrics_models.topics,
    lyrics_models.curves,
    songs.misjudged,
    clusters.clusters,
    run.settings,
    songs.remarks,
    run.timings,
    run.provenance,
)


def write_report(folder: Path, tables: dict[str, pd.DataFrame], about: About) -> None:
    """Write `report.html` and `figures/*.svg` into `folder`. Any table may be absent or empty."""
    study = Study(tables, about)
    sections = [section for build in SECTIONS if (section := build(study))]
    charts = {name: chart for section in sections for name, chart in section.charts.items()}
    write_charts(folder / "figures", charts)
    write_page(
        folder / "report.html",
        "report.html",
        study=study,
        answer=find_answer(study),
        sections=sections,
    )
