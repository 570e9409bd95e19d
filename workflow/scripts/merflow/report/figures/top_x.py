"""The score against the number of features kept."""

import pandas as pd
from matplotlib.figure import Figure

from merflow.report.figures.canvas import COLOURS, WIDTH, chart, fit

PANELS_ACROSS = 3
PANEL_INCHES = 1.35


@chart
def draw_top_x(curves: dict[str, pd.DataFrame], axis: str) -> Figure:
    """A panel a curve, on common scales. Each curve has top_x (rising), mean and sd."""
    across = min(len(curves), PANELS_ACROSS)
    down = -(-len(curves) // across)
    height = 0.5 + down * PANEL_INCHES if down > 1 else 2.5
    width = WIDTH if across > 1 else 4
    # Fixed margins: measuring a dozen panels would take longer than drawing them.
    figure = Figure(figsize=(width, height))
    figure.subplots_adjust(0.72 / width, 0.5 / height, 0.98, 1 - 0.27 / height, 0.12, 0.62)
    points = pd.concat(curves.values())
    sd = points["sd"].fillna(0)
    low, high = (points["mean"] - sd).min(), (points["mean"] + sd).max()
    margin = 0.06 * (high - low) or 0.05
    sizes = sorted(set(points["top_x"]))
    ticks = sorted({sizes[0], sizes[len(sizes) // 2], sizes[-1]})
    for place, (name, curve) in enumerate(curves.items()):
        axes = figure.add_subplot(down, across, place + 1, xscale="log")
        x, mean, sd = curve[["top_x", "mean", "sd"]].to_numpy(float).T
        axes.fill_between(x, mean - sd, mean + sd, color=COLOURS[0], alpha=0.16, linewidth=0)
        axes.plot(x, mean, "o-", color=COLOURS[0], markersize=3, linewidth=1.3)
        axes.set_title(fit(name, 84 // max(across, 2)), fontsize=8, y=1)
        axes.set(xlim=(sizes[0] / 1.2, sizes[-1] * 1.2), ylim=(low - margin, high + margin))
        axes.minorticks_off()
        axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
        axes.locator_params(axis="y", nbins=4)
        axes.tick_params(labelleft=place % across == 0, labelsize=8)
        axes.grid(axis="y")
    figure.supxlabel("Number of features kept, X (logarithmic)", fontsize=9, y=0.05 / height)
    figure.supylabel(axis, fontsize=9, x=0.01)
    return figure
