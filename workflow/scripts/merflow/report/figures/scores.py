"""Scores as dots with whiskers."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from merflow.report.figures.canvas import COLOURS, MARKERS, MUTED, chart, fit, new_figure
from merflow.report.study import CHANCE, Difference, Row, Score, Study
from merflow.report.wording import PROTOCOLS, sentence_case

ROW_INCHES = 0.2
SERIES_INCHES = 0.07
MARGIN_INCHES = 0.95
BESIDE_CHANCE = (COLOURS[0], MUTED)


@chart
def draw_scores(study: Study) -> Figure:
    """The headline score of each feature set, under each protocol."""
    entries = study.shortlist(study.protocols[0])
    series = {
        PROTOCOLS[protocol].title: [study.score(protocol, entry) for entry in entries]
        for protocol in study.protocols
    }
    figure, axes = _dots([study.name(entry) for entry in entries], series)
    if chance := study.score(study.protocols[0], CHANCE):
        _reference(axes, chance.mean, sentence_case(study.chance_name))
    return _finish(figure, axes, f"{sentence_case(study.metric_name)} ± sd")


@chart
def draw_classes(study: Study, protocol: str, metric: str, axis: str) -> Figure:
    """The best entry's score for each class, beside chance."""
    classes = study.about.classes
    series = {
        study.name(entry): [study.score(protocol, entry, metric, name) for name in classes]
        for entry in (study.entries(protocol)[0], CHANCE)
    }
    return _finish(*_dots(study.class_names, series, BESIDE_CHANCE), f"{axis} ± sd")


@chart
def draw_contributions(rows: Sequence[Row], metric_name: str) -> Figure:
    """The score with only one block of features, and with all but that block."""
    series = {
        title: [Score(row[column], row[f"{column}_sd"]) for row in rows]
        for title, column in (("Alone", "alone"), ("Left out", "without"))
    }
    figure, axes = _dots([row["block"] for row in rows], series)
    _reference(axes, rows[0]["full"], "All together")
    return _finish(figure, axes, f"{sentence_case(metric_name)} ± sd")


@chart
def draw_differences(study: Study, tests: Sequence[Difference]) -> Figure:
    """Differences from one opponent with their intervals. A filled dot is significant."""
    figure, axes = _rows([study.name(test.a) for test in tests], series=1)
    lows, highs = [test.low for test in tests], [test.high for test in tests]
    axes.hlines(range(len(tests)), lows, highs, color=COLOURS[0], linewidth=1.2)
    for significant, title in ((True, "Significant"), (False, "Not significant")):
        places = [place for place, test in enumerate(tests) if test.significant == significant]
        differences = [tests[place].difference for place in places]
        face = COLOURS[0] if significant else "white"
        axes.plot(differences, places, "o", color=COLOURS[0], markerfacecolor=face, label=title)
    _reference(axes, 0, fit(study.name(tests[0].b)))
    return _finish(figure, axes, f"Difference in {study.metric_name}, with 95% interval")


@chart
def draw_datasets(studies: dict[str, Study]) -> Figure:
    """The best score of each dataset beside chance. The datasets share their headline metric."""
    first = {name: study.protocols[0] for name, study in studies.items()}
    series = {
        "Best feature set": [
            study.score(first[name], study.entries(first[name])[0])
            for name, study in studies.items()
        ],
        "Chance": [study.score(first[name], CHANCE) for name, study in studies.items()],
    }
    names = [name + " (optimistic)" * (first[name] == "published") for name in studies]
    metric_name = next(iter(studies.values())).metric_name
    return _finish(*_dots(names, series, BESIDE_CHANCE), f"{sentence_case(metric_name)} ± sd")


def _rows(names: Sequence[str], series: int) -> tuple[Figure, Axes]:
    figure = new_figure(MARGIN_INCHES + len(names) * (ROW_INCHES + SERIES_INCHES * series))
    axes = figure.add_subplot()
    axes.set_yticks(range(len(names)), [fit(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    for place in range(0, len(names), 2):
        axes.axhspan(place - 0.5, place + 0.5, color="#f5f7f9", linewidth=0, zorder=0)
    return figure, axes


def _dots(
    names: Sequence[str],
    series: Mapping[str, Sequence[Score | None]],
    colours: Sequence[str] = COLOURS,
) -> tuple[Figure, Axes]:
    figure, axes = _rows(names, len(series))
    for index, (title, scores) in enumerate(series.items()):
        means, sds = np.array([score or (np.nan, np.nan) for score in scores], dtype=float).T
        places = np.arange(len(names)) + (index + 1) / (len(series) + 1) - 0.5
        axes.hlines(places, means - sds, means + sds, color=colours[index], linewidth=1.2)
        axes.plot(
            means, places, MARKERS[index], color=colours[index], markersize=5, label=fit(title)
        )
    return figure, axes


def _reference(axes: Axes, value: float, title: str) -> None:
    axes.axvline(value, color=MUTED, linestyle="--", linewidth=1, label=title)


def _finish(figure: Figure, axes: Axes, axis: str) -> Figure:
    axes.set_xlabel(axis)
    # Given by hand, since a legend drops the labels that start with an underscore.
    labels = [str(line.get_label()) for line in axes.lines]
    figure.legend(
        axes.lines, labels, loc="outside upper right", ncols=4, handletextpad=0.4, columnspacing=1
    )
    return figure
