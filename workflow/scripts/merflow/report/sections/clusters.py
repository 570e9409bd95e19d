"""The clusters that the features form without labels: whether they hold, and what they are."""

import pandas as pd

from merflow.report.figures.cluster_map import draw_map
from merflow.report.sections.section import Section
from merflow.report.sections.songs import describe_song
from merflow.report.study import Row, Study

SHOWN_FEATURES = 6
RANKED_FEATURES = 10
LOW_SILHOUETTE = 0.25
METHODS = {"kmeans": "k-means", "spectral": "spectral", "dbscan": "DBSCAN", "hdbscan": "HDBSCAN"}
REDUCERS = {"pca": "PCA", "umap": "UMAP", "autoencoder": "an autoencoder"}
AXES = {"pca": "Principal component", "umap": "UMAP axis", "autoencoder": "Code axis"}


def clusters(study: Study) -> Section | None:
    """The verdict, the map, each cluster, and the settings that were tried."""
    songs = study.table("clusters")
    if songs.empty:
        return None
    (setup,) = study.rows("cluster_setup")
    words = {row["cluster"]: row["words"] for row in study.rows("cluster_words")}
    known = {song["song"]: song for song in study.rows("songs")}
    tested = study.table("cluster_held_out")
    candidates = study.rows("cluster_candidates")
    context = {
        "setup": setup,
        "chosen": next((row for row in candidates if row["chosen"]), None),
        "judged": [row for row in candidates if row["verdict"]],
        "tried": len(candidates),
        "unclustered": int((songs["cluster"] == 0).sum()),
        "tested": len(tested),
        "placed": _share_placed(tested),
        "commonest": None if tested.empty else tested["cluster"].value_counts(normalize=True).max(),
        "clusters": [
            row | {"words": words[row["cluster"]]} | _details(study, row["cluster"], known)
            for row in study.rows("cluster_sizes")
        ],
        "importance": _leading(study.table("cluster_importance")),
        "agreement": {
            (row["metric"], row["class"]): row["score"] for row in study.rows("cluster_agreement")
        },
        "low_silhouette": LOW_SILHOUETTE,
        "methods": METHODS,
        "reducer": REDUCERS[setup["reducer"]],
    }
    places = songs.merge(study.table("cluster_map"), on="song").dropna()
    charts = {"cluster_map": draw_map(places, words, AXES[setup["reducer"]])}
    return Section("clusters", "Clusters", context, charts)


def _share_placed(tested: pd.DataFrame) -> float | None:
    return None if tested.empty else float((tested["placed"] == tested["cluster"]).mean())


def _details(study: Study, cluster: int, known: dict[str, Row]) -> Row:
    typical = study.rows("cluster_typical", cluster=cluster)
    return {
        "placed": _share_placed(study.table("cluster_held_out", cluster=cluster)),
        "features": _varied(study, study.rows("cluster_features", cluster=cluster)),
        "lime": _varied(study, study.rows("cluster_lime", cluster=cluster)),
        "typical": [row | describe_song(known.get(row["song"], {})) for row in typical],
        "labels": [row["mean"] for row in study.rows("cluster_labels", cluster=cluster)],
    }


def _varied(study: Study, rows: list[Row]) -> list[Row]:
    """The first features, without further statistics, bands or stems of one already shown."""
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(study.about.meanings.get(row["feature"]) or row["feature"], row)
    return list(first.values())[:SHOWN_FEATURES]


def _leading(importance: pd.DataFrame) -> list[Row]:
    """The features that either measure ranks highly."""
    if importance.empty:
        return []
    ranks = importance.drop(columns="feature").rank(ascending=False, method="first")
    rows: list[Row] = importance[ranks.min(axis=1) <= RANKED_FEATURES].to_dict("records")
    return rows
