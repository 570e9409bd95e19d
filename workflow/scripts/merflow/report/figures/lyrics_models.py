"""A network's training curves, and topics by emotion."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from merflow.report.figures.canvas import COLOURS, INK, chart, fit, new_figure

LONGEST_TOPIC = 40  # characters
LONGEST_CLASS = 18


@chart
def draw_curves(curves: pd.DataFrame, metric: str) -> Figure:
    """A line for each fold, with a dot at the epoch that was kept."""
    figure = new_figure(2.6)
    losses, scores = figure.subplots(1, 2, sharex=True)
    for _, curve in curves.groupby(["repeat", "fold"]):
        kept = {"marker": "o", "markevery": [int(curve["validation_loss"].argmin())]}
        for axes, column, style in (
            (losses, "training_loss", {"color": COLOURS[1], "linestyle": "--"}),
            (losses, "validation_loss", {"color": COLOURS[0]} | kept),
            (scores, "validation_score", {"color": COLOURS[0]} | kept),
        ):
            axes.plot(curve["epoch"], curve[column], linewidth=1, markersize=3, alpha=0.7, **style)
    losses.legend(losses.lines[:2], ["training songs", "held-out songs"])
    for axes, name in ((losses, "Loss a song"), (scores, f"Held-out {metric}")):
        axes.set(xlabel="Epoch", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
    return figure


@chart
def draw_topics(shares: pd.DataFrame) -> Figure:
    """`shares` has a row for each topic and a column for each class, under their names."""
    figure = new_figure(1.3 + 0.28 * len(shares))
    axes = figure.add_subplot()
    cells = axes.pcolormesh(100 * shares, cmap="Blues", vmin=0, edgecolors="white", linewidth=0.5)
    figure.colorbar(cells, label="% of the words").outline.set_edgecolor(INK)
    axes.set_xticks(
        [place + 0.5 for place in range(shares.shape[1])],
        [fit(name, LONGEST_CLASS) for name in shares.columns],
        rotation=40,
        horizontalalignment="right",
    )
    rows = [fit(name, LONGEST_TOPIC) for name in shares.index]
    axes.set_yticks([place + 0.5 for place in range(len(shares))], rows)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
