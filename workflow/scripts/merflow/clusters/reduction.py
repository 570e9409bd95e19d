"""From scaled features to a few dimensions."""

import warnings

import numpy as np
from sklearn.utils.extmath import randomized_svd

from merflow.clusters.settings import MOST_DIMENSIONS, Clusters
from merflow.learn.study import Array

# Enough to hold ten clusters apart. Further components mostly add noise to every distance.
COMPONENTS = 10
MAP_DIMENSIONS = 2


def reduce(scaled: Array, settings: Clusters, seed: int) -> Array:
    """Songs × features to songs × dimensions, of which the first two make the map."""
    if settings.reducer == "pca":
        most = settings.dimensions or (MOST_DIMENSIONS if settings.variance else COMPONENTS)
        return _pca(scaled, most, seed, settings.variance)
    dimensions = settings.dimensions or MAP_DIMENSIONS
    if settings.reducer == "umap":
        points = _umap(scaled, dimensions, settings, seed)
    else:
        from merflow.clusters.autoencoder import encode

        points = encode(scaled, dimensions, epochs=settings.epochs, seed=seed)
    # A rotation changes no distance, and turns the widest view to the map.
    return _pca(points, dimensions, seed)


def principal_axes(centred: Array, most: int, seed: int) -> Array:
    """Features × components, the one with the most variance first."""
    count = min(most, *centred.shape)
    return np.asarray(randomized_svd(centred, count, n_iter=4, random_state=seed)[2].T)


def _pca(values: Array, most: int, seed: int, variance: float | None = None) -> Array:
    centred = values - values.mean(axis=0)
    points = centred @ principal_axes(centred, most, seed)
    if variance:
        held = np.cumsum(np.square(points).sum(axis=0))
        needed = np.searchsorted(held, variance * np.vdot(centred, centred)) + 1
        points = points[:, : max(needed, MAP_DIMENSIONS)]
    return np.asarray(points, np.float64)


def _umap(scaled: Array, dimensions: int, settings: Clusters, seed: int) -> Array:
    with warnings.catch_warnings():
        # About optional parts of the library, and about graphs in pieces, which clusters cause.
        warnings.simplefilter("ignore", ImportWarning)
        warnings.simplefilter("ignore", UserWarning)
        from umap import UMAP

        mapper = UMAP(
            n_neighbors=min(settings.umap.neighbours, len(scaled) - 1),
            min_dist=settings.umap.min_distance,
            metric=settings.umap.metric,
            # Its spectral start needs more songs than dimensions.
            n_components=min(dimensions, len(scaled) - 2),
            random_state=seed,
            n_jobs=1,
            # The algorithm as published, which the thesis used.
            compatibility_layout=True,
        )
        return np.asarray(mapper.fit_transform(scaled))
