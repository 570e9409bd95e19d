"""One song's emotion over time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from merflow.report.figures.canvas import COLOURS, FAINT, MARKERS, chart, fit, new_figure
from merflow.report.figures.plane import TINTS
from merflow.report.wording import QUADRANTS, are_quadrants


def class_styles(classes: Sequence[str]) -> list[tuple[str, str]]:
    """Each class's name for a reader, and its colour."""
    if are_quadrants(classes):
        return [(f"{name} {QUADRANTS[name.upper()]}", TINTS[name.upper()]) for name in classes]
    return [(name, COLOURS[place % len(COLOURS)]) for place, name in enumerate(classes)]


@chart
def draw_timeline(
    title: str,
    classes: Sequence[str],
    spans: np.ndarray,
    values: np.ndarray,
    repeats: np.ndarray,
    *,
    probabilities: bool,
) -> Figure:
    """`values` are windows × classes. `spans` and `repeats` hold starts and ends in seconds."""
    figure = new_figure(3.5)
    axes = figure.add_subplot(xlim=(0, spans.max() or 1), xlabel="Middle of the window (min:s)")
    axes.set(title=fit(title, 70), ylabel="Probability" if probabilities else "Value")
    names = []
    for place, (name, colour) in enumerate(class_styles(classes)):
        marker = MARKERS[(place + place // len(COLOURS)) % len(MARKERS)]
        axes.plot(spans.mean(axis=1), values[:, place], color=colour, marker=marker, markersize=4)
        names.append(fit(name, 20))
    bands = [axes.axvspan(*span, facecolor=FAINT, edgecolor="white", zorder=0) for span in repeats]
    if probabilities:
        axes.set_ylim(-0.02, 1.02)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=8, steps=[1, 1.5, 3, 6, 10], integer=True))
    axes.xaxis.set_major_formatter(lambda time, _: "{}:{:02}".format(*divmod(round(time), 60)))
    names += ["most repeated section"] if bands else []
    figure.legend([*axes.lines, *bands[:1]], names, loc="outside lower center", ncols=3)
    return figure
