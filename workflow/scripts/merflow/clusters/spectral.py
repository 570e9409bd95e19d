"""Spectral clustering on a sparse graph, with one set of eigenvectors for all counts."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.neighbors import kneighbors_graph

from merflow.learn.study import Array

TOLERANCE = 1e-5


def eigenvectors(points: Array, neighbours: int, count: int, seed: int) -> Array:
    """Songs × count: the smoothest functions on the graph of nearest songs, the smoothest first."""
    graph = kneighbors_graph(points, min(neighbours, len(points) - 1))
    graph = graph + graph.T
    root_degree = np.sqrt(np.asarray(graph.sum(axis=1)).ravel())
    # Each separate piece has the eigenvalue 1, and Lanczos's method misses repeated eigenvalues.
    # So these vectors are written down, the largest piece first, and the search avoids them.
    piece = connected_components(graph, directed=False)[1]
    largest = np.argsort(-np.bincount(piece), kind="stable")[:count]
    vectors = (piece[:, None] == largest) * root_degree[:, None]
    vectors /= np.linalg.norm(vectors, axis=0)
    if len(largest) < count:
        weights = sparse.diags_array(1 / root_degree)
        affinity = weights @ graph @ weights
        rest = LinearOperator(
            graph.shape, lambda x: affinity @ x - 2 * vectors @ (vectors.T @ x), dtype=float
        )
        random = np.random.default_rng(seed)
        found = eigsh(rest, count - len(largest), which="LA", tol=TOLERANCE, rng=random)[1]
        vectors = np.hstack([vectors, found[:, ::-1]])
    return np.asarray(vectors / root_degree[:, None])


def cluster_qr(vectors: Array) -> Array:
    """A cluster for each column, by the pivoted QR of Damle, Minden and Ying (2019)."""
    pivots = linalg.qr(vectors.T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    rotation = linalg.polar(vectors[pivots].T)[0]
    return np.asarray(np.abs(vectors @ rotation).argmax(axis=1))
