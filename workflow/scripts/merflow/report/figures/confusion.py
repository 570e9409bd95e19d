"""A confusion matrix as a heat map."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from merflow.report.figures.canvas import INK, chart, fit, new_figure
from merflow.report.study import Score
from merflow.report.wording import number

# How much fits in a cell, and under a column.
MOST_CLASSES_WITH_SD = 8
LONGEST_HEADING = 56  # characters across all columns
# Beyond a few classes, cells under this percentage stay blank so that the errors stand out.
SMALLEST_SHOWN = 2
DARK_CELL = 58  # the percentage from which white text has the better contrast


@chart
def draw_confusion(names: Sequence[str], matrix: Sequence[Sequence[Score]]) -> Figure:
    """`matrix[true][predicted]` in percent. Columns are numbered where their names do not fit."""
    size = len(names)
    roomy = size <= MOST_CLASSES_WITH_SD
    rows = columns = [fit(name, 26) for name in names]
    if max(map(len, columns)) * size > LONGEST_HEADING:
        columns = [str(place + 1) for place in range(size)]
        rows = [f"{row} ({column})" for row, column in zip(rows, columns, strict=True)]
    side = min(1.2 + 0.6 * size, 5.6)
    figure = new_figure(side, min(side + 0.6 + 0.06 * max(map(len, rows)), 7.2))
    axes = figure.add_subplot()
    means = [[cell.mean for cell in row] for row in matrix]
    axes.pcolormesh(means, cmap="Blues", vmin=0, vmax=100, edgecolors="white", linewidth=0.5)
    small = 9 if roomy else max(5.5, 9 - size / 8)
    for true, row in enumerate(matrix):
        for predicted, (mean, sd) in enumerate(row):
            if roomy or mean >= SMALLEST_SHOWN:
                text = number(mean, 1 if roomy else 0)
                axes.text(
                    predicted + 0.5,
                    true + 0.5,
                    f"{text}\n± {number(sd, 1)}" if roomy and sd >= 0 else text,
                    color="white" if mean >= DARK_CELL else INK,
                    fontsize=small,
                    fontweight="bold" if true == predicted else "normal",
                    horizontalalignment="center",
                    verticalalignment="center",
                    in_layout=False,
                )
    centres = [place + 0.5 for place in range(size)]
    axes.set_xticks(centres, columns, fontsize=small)
    axes.set_yticks(centres, rows, fontsize=small)
    axes.set(xlabel="Predicted (% of the true class)", ylabel="True", ylim=(size, 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
