"""Songs on the first two dimensions of their reduction, by cluster."""

import pandas as pd
from matplotlib.figure import Figure

from merflow.report.figures.canvas import COLOURS, INK, MARKERS, chart, fit, new_figure
from merflow.report.figures.plane import dots

# Eight colours and six markers give 24 different pairs.
PALETTE = (*COLOURS, INK, "#8c6d31")
GREY = "#aab2bd"
# Beyond this, the numbers on the map serve alone.
LONGEST_LEGEND = 12
LEGEND_LINE = 0.18  # inches
LEGEND_ROOM = 96  # characters


@chart
def draw_map(songs: pd.DataFrame, words: dict[int, str], axis: str) -> Figure:
    """`songs` has `cluster`, `axis_1` and `axis_2`. `words` describes each cluster."""
    listed = 0 < len(words) <= LONGEST_LEGEND
    figure = new_figure(4.4 + LEGEND_LINE * len(words) * listed)
    axes = figure.add_subplot(xlabel=f"{axis} 1", ylabel=f"{axis} 2", xticks=[], yticks=[])
    for cluster, own in songs.groupby("cluster"):
        places = own[["axis_1", "axis_2"]]
        if not cluster:
            axes.plot(*places.to_numpy().T, ".", color=GREY, label="in none", **dots(len(songs)))
            continue
        colour, marker = (style[(cluster - 1) % len(style)] for style in (PALETTE, MARKERS))
        label = f"{cluster}: {fit(words.get(cluster, ''), LEGEND_ROOM)}"
        axes.plot(*places.to_numpy().T, marker, color=colour, label=label, **dots(len(songs)))
        badge = {"boxstyle": "circle,pad=0.25", "facecolor": "white", "edgecolor": colour}
        x, y = places.median()
        axes.text(x, y, str(cluster), color=INK, ha="center", va="center", bbox=badge)
    if listed:
        figure.legend(loc="outside lower left", markerscale=1.8)
    return figure
