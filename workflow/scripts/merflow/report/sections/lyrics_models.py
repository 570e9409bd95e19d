"""What the models that read lyrics have to show beyond their scores."""

from merflow.report.figures.canvas import Chart
from merflow.report.figures.lyrics_models import draw_curves, draw_topics
from merflow.report.sections.section import Section
from merflow.report.study import Study

WORDS_IN_FIGURE = 4


def curves(study: Study) -> Section | None:
    """How each network trained, under the most trustworthy protocol that it ran in."""
    charts: dict[str, Chart] = {}
    networks = {}
    for protocol in study.protocols:
        for entry in study.entries(protocol):
            table = study.table("curves", protocol=protocol, **entry._asdict())
            if not table.empty and entry not in networks:
                name = f"curves_{len(charts) + 1}"
                charts[name] = draw_curves(table, study.metric_name)
                networks[entry] = name, protocol
    return Section("curves", "Training curves", {"networks": networks}, charts) if charts else None


def topics(study: Study) -> Section | None:
    """Each topic's words, and its share in the songs of each class."""
    table = study.table("topics")
    if table.empty:
        return None
    # All feature sets have the same lyrics.
    table = study.table("topics", feature_set=table["feature_set"].iloc[0])
    shares = table.pivot(index=["topic", "words"], columns="class", values="share")
    shares = shares[table["class"].unique()].rename(columns=study.class_name)
    names = [f"{n:.0f}: {' '.join(words.split()[:WORDS_IN_FIGURE])}" for n, words in shares.index]
    context = {"classes": list(shares.columns), "rows": list(shares.itertuples(name=None))}
    return Section("topics", "Topics", context, {"topics": draw_topics(shares.set_axis(names))})
