"""Which classes are taken for which."""

from collections import defaultdict
from itertools import permutations

import numpy as np

from merflow.report.figures.confusion import draw_confusion
from merflow.report.figures.plane import draw_quadrants
from merflow.report.sections.section import Section
from merflow.report.study import Entry, Score, Study
from merflow.report.wording import are_quadrants

Matrix = list[list[Score]]

# Cells for each protocol. Past this, matrices are left to the TSV: 36 of 30 × 30 are megabytes.
MOST_CELLS = 3000


def confusion(study: Study) -> Section | None:
    """A figure for the best entry under each protocol, and tables for as many entries as fit."""
    matrices = {
        protocol: found for protocol in study.protocols if (found := _matrices(study, protocol))
    }
    if not matrices:
        return None
    charts = {
        f"confusion_{protocol}": draw_confusion(study.class_names, next(iter(found.values())))
        for protocol, found in matrices.items()
    }
    protocol = next(iter(matrices))
    best, matrix = next(iter(matrices[protocol].items()))
    if are_quadrants(study.about.classes):
        charts["quadrants"] = draw_quadrants(study.about.classes, matrix)
    errors = permutations(range(len(matrix)), 2)
    # A class with no test songs has a row of NaN.
    true, predicted = max(errors, key=lambda cell: np.nan_to_num(matrix[cell[0]][cell[1]].mean))
    context = {
        "matrices": matrices,
        "protocol": protocol,
        "best": best,
        "worst": (study.class_names[true], study.class_names[predicted], matrix[true][predicted]),
    }
    return Section("confusion", "Confusion", context, charts)


def _matrices(study: Study, protocol: str) -> dict[Entry, Matrix]:
    """Matrices in percent, indexed [true][predicted], the best entry's first."""
    table, classes = study.table("confusion", protocol=protocol), study.about.classes
    if table.empty:
        return {}
    cells: dict[Entry, dict[tuple[str, str], Score]] = defaultdict(dict)
    columns = ["feature_set", "model", "true", "predicted", "mean", "sd"]
    for feature_set, model, true, predicted, mean, sd in table[columns].to_numpy():
        cells[Entry(feature_set, model)][true, predicted] = Score(100 * mean, 100 * sd)
    entries = [entry for entry in study.entries(protocol) if entry in cells]
    undefined = Score(float("nan"), float("nan"))
    return {
        entry: [[cells[entry].get((a, b), undefined) for b in classes] for a in classes]
        for entry in entries[: max(1, MOST_CELLS // len(classes) ** 2)]
    }
