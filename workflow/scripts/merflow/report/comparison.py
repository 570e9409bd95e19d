"""One page that sets several studies side by side."""

from pathlib import Path

import pandas as pd

from merflow.report.about import About
from merflow.report.answer import find_answer
from merflow.report.figures.scores import draw_datasets
from merflow.report.rendering import write_page
from merflow.report.study import Study
from merflow.report.wording import PROTOCOLS


def write_comparison(path: Path, studies: dict[str, tuple[dict[str, pd.DataFrame], About]]) -> None:
    """Write the page to `path`. It links to `<name>/report.html` beside it for each study."""
    named = {name: Study(tables, about) for name, (tables, about) in studies.items()}
    # Only scores of one metric belong on one axis or in one table.
    by_metric: dict[str, dict[str, Study]] = {}
    for name, study in named.items():
        if study.protocols:
            by_metric.setdefault(study.metric, {})[name] = study
    write_page(
        path,
        "comparison.html",
        studies=named,
        answers={name: find_answer(study) for name, study in named.items()},
        grids={metric: _grids(group) for metric, group in by_metric.items()},
        charts={metric: draw_datasets(group) for metric, group in by_metric.items()},
    )


def _grids(studies: dict[str, Study]) -> dict[str, tuple[list[str], list[str]]]:
    """For each protocol, the datasets and the feature sets that were scored under it."""
    grids = {}
    for protocol in PROTOCOLS:
        if names := [name for name, study in studies.items() if protocol in study.protocols]:
            sets = (
                entry.feature_set for name in names for entry in studies[name].leaders(protocol)
            )
            grids[protocol] = names, list(dict.fromkeys(sets))
    return grids
