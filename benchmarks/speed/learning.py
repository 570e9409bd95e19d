"""Ranking, each model's search and final fit, and clusters, on tables of 900 and 9,000 rows."""

from functools import cache, partial

import numpy as np

from merflow import ReliefF
from merflow.clusters.methods import Space, candidates
from merflow.clusters.reduction import reduce
from merflow.clusters.scores import Silhouette
from merflow.clusters.search import find_clusters
from merflow.clusters.settings import Clusters
from merflow.learn.final import fit_final
from merflow.learn.scaling import Scaler
from merflow.learn.settings import Evaluation
from speed import learning_peers as peers
from speed.inputs import COLUMNS, clustered_table, rows, tables
from speed.table import Case

# A fifth of the default trials, so that the large table takes no minutes.
EVALUATION = Evaluation(trials=20)


@cache
def scaled(large):
    [(cohort, frame)] = tables(large)
    return [(Scaler.fit(frame).transform(frame), cohort.targets)]


def fit(model, table):
    """What the nested protocol does in each outer fold."""
    cohort, frame = table
    return fit_final(cohort, {"table": frame}, model=model, evaluation=EVALUATION)


def model_case(model, peer, name):
    others = {name: partial(peer, evaluation=EVALUATION)}
    return Case(model, tables, partial(fit, model), others, large_peer=False)


@cache
def unlabelled(large):
    return [clustered_table(rows(large), COLUMNS)[0]]


@cache
def samples(large):
    """The reduced songs on which settings are compared."""
    [frame], settings = unlabelled(large), Clusters()
    return [reduce(Scaler.fit(frame).transform(frame), settings, 0)[: settings.sample]]


def grid(points):
    """Every setting of every method, and its silhouette."""
    space, silhouette = Space(points, Clusters(), 0), Silhouette(points)
    return [silhouette(space.partition(each)) for each in candidates(Clusters(), len(points))]


def grid_by_scikit_learn(points):
    from sklearn import cluster
    from sklearn.metrics import silhouette_score

    methods = {
        "kmeans": cluster.KMeans,
        "spectral": partial(cluster.SpectralClustering, affinity="nearest_neighbors"),
        "hdbscan": partial(cluster.HDBSCAN, copy=True),
        "dbscan": cluster.DBSCAN,
    }
    for method, settings in candidates(Clusters(), len(points)):
        found = methods[method](**dict(settings)).fit_predict(points)
        if len(np.unique(found)) > 1:
            silhouette_score(points, found)


CASES = [
    Case(
        "relieff",
        scaled,
        lambda table: ReliefF().fit(*table),
        {"fast-select": lambda table: peers.relieff(*table)},
    ),
    model_case("svm", peers.svm, "Optuna and SVC"),
    model_case("logistic", peers.linear, "scikit-learn"),
    model_case("boosting", peers.trees, "XGBoost"),
    model_case("kernel", peers.kernel, "scikit-learn"),
    Case("cluster-grid", samples, grid, {"scikit-learn": grid_by_scikit_learn}, large_peer=False),
    Case("clusters", unlabelled, partial(find_clusters, settings=Clusters())),
]
