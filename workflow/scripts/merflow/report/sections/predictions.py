"""Predictions of continuous targets beside their labels."""

from merflow.report.figures.plane import draw_agreement, draw_plane
from merflow.report.sections.section import Section
from merflow.report.study import Study

# The usual rating scales, the narrowest first. Labels do not say which they are on.
SCALES = ((0, 1), (-1, 1), (1, 5), (1, 7), (1, 9), (0, 10), (0, 100))
# Labels that span less of a scale than this are not taken to be on it.
SMALLEST_SPAN = 0.4


def predictions(study: Study) -> Section | None:
    """The best entry's first repeat: by dimension, and on Russell's plane where that applies."""
    if study.about.kind != "continuous" or not study.protocols:
        return None
    protocol = study.protocols[0]
    best = study.entries(protocol)[0]
    table = study.table("predictions", protocol=protocol, **best._asdict())
    if table.empty:
        return None
    first = table[table["repeat"] == table["repeat"].min()]
    true, predicted = (
        first.pivot(index="song", columns="class", values=column).astype(float)
        for column in ("true", "predicted")
    )
    charts = {"agreement": draw_agreement(true, predicted)}
    context: dict[str, object] = {"protocol": protocol, "best": best}
    plane = [
        next((name for name in true.columns if axis in name.lower()), None)
        for axis in ("valence", "arousal")
    ]
    if None not in plane:
        span = true[plane].min(axis=None), true[plane].max(axis=None)
        scale = _scale(*span)
        context |= {"span": span, "scale": scale}
        charts["plane"] = draw_plane(true[plane], predicted[plane], scale)
    return Section("predictions", "Predictions", context, charts)


def _scale(low: float, high: float) -> tuple[float, float]:
    """The narrowest usual scale that holds the labels, or else their own range."""
    for start, end in SCALES:
        if start <= low and high <= end and high - low >= SMALLEST_SPAN * (end - start):
            return start, end
    return low, high
