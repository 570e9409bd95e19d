"""The figures of a dataset that was built from tags."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from merflow.report.figures.canvas import COLOURS, INK, MARKERS, MUTED, chart, new_figure
from merflow.report.figures.plane import TINTS
from merflow.report.wording import QUADRANTS

MOST_DOTS = 20_000  # more would only paint over these
REMOVED = "#b9c1cc"
DOTS: dict[str, Any] = {"markersize": 3.5, "alpha": 0.7, "markeredgewidth": 0, "rasterized": True}


@chart
def draw_funnel(funnel: pd.DataFrame) -> Figure:
    """The songs that are left after each step, and those that the step removed."""
    figure = new_figure(0.8 + 0.3 * len(funnel))
    axes = figure.add_subplot(xlabel="Songs", xlim=(0, 1.14 * funnel["left"].max()))
    rows = np.arange(len(funnel))
    axes.barh(rows, funnel["left"], color=COLOURS[0], label="left")
    gone = axes.barh(rows, funnel["removed"], left=funnel["left"], color=REMOVED, label="removed")
    axes.bar_label(gone, [f"{left:,}" for left in funnel["left"]], padding=4)
    axes.set_yticks(rows, [funnel["reason"].iloc[0], *("less: " + funnel["reason"].iloc[1:])])
    axes.invert_yaxis()
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside lower right", ncols=2)
    return figure


@chart
def draw_tagged_plane(plane: pd.DataFrame, centre: float, shape: str) -> Figure:
    """Each song at the mean of its tags, with the centre from which songs are removed."""
    figure = new_figure(4.4, 5.8)
    axes = figure.add_subplot(xlim=(-1, 1), ylim=(-1, 1), xlabel="Valence", ylabel="Arousal")
    shown = plane.sample(min(len(plane), MOST_DOTS), random_state=0)
    classes = shown["quadrant"].where(shown["central"] == 0, "")
    looks = {"": ("removed", REMOVED)} | {q: (f"{q} {QUADRANTS[q]}", TINTS[q]) for q in QUADRANTS}
    for marker, (name, (label, colour)) in zip(MARKERS, looks.items(), strict=False):
        songs = shown.loc[classes == name, ["valence", "arousal"]].to_numpy()
        axes.plot(*songs.T, marker, color=colour, label=label, **DOTS)
    for width, height in [(centre, centre)] if shape == "square" else [(centre, 2), (2, centre)]:
        box = Rectangle((-width, -height), 2 * width, 2 * height, fill=False, color=INK, zorder=3)
        axes.add_patch(box)
    axes.axhline(0, color=MUTED, linewidth=0.7)
    axes.axvline(0, color=MUTED, linewidth=0.7)
    axes.locator_params(nbins=4)
    figure.legend(loc="outside right center", markerscale=2)
    return figure


@chart
def draw_variety(variety: pd.DataFrame) -> Figure:
    """The genre entropy of the balanced set, beside that of random sets as large."""
    variety = variety[variety["balanced"] > 0]
    figure = new_figure(2.3)
    axes = figure.add_subplot(xlabel="Entropy of genres (bits)", ylim=(len(variety) - 0.5, -0.5))
    rows = np.arange(len(variety))
    series = {"entropy": "balanced set", "random_best": "best draw", "random_mean": "mean of draws"}
    for place, (column, label) in enumerate(series.items()):
        look: dict[str, Any] = {"color": COLOURS[place], "markersize": 10 - 2.5 * place}
        axes.plot(variety[column], rows, MARKERS[place], label=label, **look)
    axes.set_yticks(rows, [f"{q} {QUADRANTS[q]}" for q in variety["quadrant"]])
    axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=len(series))
    return figure


@chart
def draw_emotions(emotions: pd.DataFrame) -> Figure:
    """How many songs have each emotion among their labels, and as their one label."""
    figure = new_figure(2.8)
    axes = figure.add_subplot(ylabel="Songs")
    places = np.arange(len(emotions))
    for side, kind in enumerate(("multi", "single")):
        centres = places + 0.4 * side - 0.2
        axes.bar(centres, emotions[kind], 0.4, color=COLOURS[side], label=f"{kind}-label")
    axes.set_xticks(places, emotions["emotion"], fontsize=8.5)
    axes.locator_params(axis="y", integer=True)
    axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
