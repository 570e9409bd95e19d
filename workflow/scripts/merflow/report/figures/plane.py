"""Russell's plane: valence from left to right, arousal from bottom to top."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from merflow.report.figures.canvas import COLOURS, INK, MARKERS, MUTED, chart, fit, new_figure
from merflow.report.study import Score
from merflow.report.wording import QUADRANTS, number

CORNERS = {"Q1": (1, 1), "Q2": (-1, 1), "Q3": (-1, -1), "Q4": (1, -1)}
TINTS = {"Q1": COLOURS[4], "Q2": COLOURS[1], "Q3": COLOURS[0], "Q4": COLOURS[2]}
SMALLEST_ARROW = 5  # percent
CARD_CENTRE, CARD_HALF = 0.64, 0.3  # on a plane that runs from -1 to 1
# Beyond this, the dots (never the text) become an image: as vectors they would take megabytes.
MOST_VECTOR_DOTS = 1000
PANELS_ACROSS = 3


@chart
def draw_quadrants(names: Sequence[str], matrix: Sequence[Sequence[Score]]) -> Figure:
    """Each quadrant's share of right answers, and arrows for where its other songs go."""
    figure = new_figure(4.4, 4.6)
    axes = figure.add_subplot(xlim=(-1, 1), ylim=(-1, 1), xlabel="Valence", ylabel="Arousal")
    quadrants = [name.upper() for name in names]
    right = {quadrant: matrix[place][place].mean for place, quadrant in enumerate(quadrants)}
    for quadrant, emotion in QUADRANTS.items():
        x, y = CARD_CENTRE * np.array(CORNERS[quadrant])
        card = FancyBboxPatch(
            (x - CARD_HALF, y - CARD_HALF),
            2 * CARD_HALF,
            2 * CARD_HALF,
            boxstyle="round,pad=0,rounding_size=0.04",
            facecolor=to_rgba(TINTS[quadrant], 0.16),
            linewidth=0,
        )
        axes.add_patch(card)
        axes.text(x, y + 0.14, f"{quadrant} {emotion}", ha="center", fontweight="bold")
        if tested := right.get(quadrant, -1) >= 0:
            axes.text(x, y - 0.07, f"{number(right[quadrant], 0)}%", ha="center", fontsize=17)
        note = "recognised" if tested else "no test songs"
        axes.text(x, y - 0.19, note, ha="center", color=MUTED)
    for true, predicted in permutations(range(len(names)), 2):
        if (share := matrix[true][predicted].mean) >= SMALLEST_ARROW:
            _arrow(axes, quadrants[true], quadrants[predicted], share)
    axes.set_xticks([-CARD_CENTRE, CARD_CENTRE], ["negative", "positive"])
    axes.set_yticks([-CARD_CENTRE, CARD_CENTRE], ["low", "high"], rotation=90, va="center")
    axes.tick_params(length=0)
    return figure


def _arrow(axes: Axes, true: str, predicted: str, share: float) -> None:
    """An arrow between two cards. It keeps to its left, clear of the one that comes back."""
    start, end = np.array(CORNERS[true]), np.array(CORNERS[predicted])
    step = np.sign(end - start)
    left = np.array([-step[1], step[0]]) / np.hypot(*step)
    tail = CARD_CENTRE * start + CARD_HALF * step + 0.09 * left
    head = CARD_CENTRE * end - CARD_HALF * step + 0.09 * left
    width = 0.5 + min(share, 50) / 10
    style = f"simple,tail_width={width},head_width={width + 5},head_length=7"
    axes.add_patch(FancyArrowPatch(tail, head, arrowstyle=style, color=MUTED, linewidth=0))
    # The diagonals cross in the middle, so their labels sit near the tail.
    x, y = tail + (head - tail) * (0.14 if step.all() else 0.45)
    backing = {"facecolor": "white", "linewidth": 0, "pad": 1.5}
    axes.text(x, y, f"{number(share, 0)}%", ha="center", va="center", bbox=backing)


@chart
def draw_plane(true: pd.DataFrame, predicted: pd.DataFrame, scale: tuple[float, float]) -> Figure:
    """Songs as labelled and as predicted. Both tables are songs × (valence, arousal)."""
    middle = sum(scale) / 2
    sides = np.where(true.to_numpy() >= middle, 1, -1)
    limits = _limits(scale, predicted.to_numpy())
    figure = new_figure(3.7)
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, title, songs in zip(
        panels, ("Labelled", "Predicted"), (true, predicted), strict=True
    ):
        for marker, (quadrant, corner) in zip(MARKERS, CORNERS.items(), strict=False):
            points = songs.to_numpy()[(sides == corner).all(axis=1)]
            label = f"{quadrant} {QUADRANTS[quadrant]}"
            axes.plot(*points.T, marker, color=TINTS[quadrant], label=label, **dots(len(songs)))
        axes.axhline(middle, color=MUTED, linewidth=0.7)
        axes.axvline(middle, color=MUTED, linewidth=0.7)
        axes.set(title=title, xlabel=f"Valence {_range(scale)}", xlim=limits, ylim=limits)
    panels[0].set_ylabel(f"Arousal {_range(scale)}")
    handles = panels[0].lines[: len(CORNERS)]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, markerscale=1.8)
    return figure


@chart
def draw_agreement(true: pd.DataFrame, predicted: pd.DataFrame) -> Figure:
    """Predicted against labelled, a panel a dimension. Both tables are songs × dimensions."""
    across = min(true.shape[1], PANELS_ACROSS)
    down = -(-true.shape[1] // across)
    side = min(3.25, 6.5 / across)
    figure = new_figure(side * down, side * across)
    for place, name in enumerate(true.columns):
        axes = figure.add_subplot(down, across, place + 1)
        limits = _limits((true[name].min(), true[name].max()), predicted[name].to_numpy())
        axes.plot(true[name], predicted[name], "o", color=COLOURS[0], **dots(len(true)))
        axes.plot(limits, limits, color=INK, linewidth=0.8, linestyle="--")
        axes.set(title=fit(name, 20), xlabel="Labelled", ylabel="Predicted")
        axes.margins(0)
    return figure


def dots(songs: int) -> dict[str, Any]:
    """How to draw the marks of so many songs."""
    crowded = songs > MOST_VECTOR_DOTS
    size, alpha = (2.5, 0.55) if crowded else (4, 0.75)
    return {"markersize": size, "alpha": alpha, "markeredgewidth": 0, "rasterized": crowded}


def _limits(scale: tuple[float, float], values: np.ndarray) -> tuple[float, float]:
    """The scale, widened to hold any prediction that falls outside it."""
    low, high = min(scale[0], np.nanmin(values)), max(scale[1], np.nanmax(values))
    margin = 0.03 * (high - low) or 1
    return low - margin, high + margin


def _range(scale: tuple[float, float]) -> str:
    return "({:g} to {:g})".format(*scale).replace("-", "−")
