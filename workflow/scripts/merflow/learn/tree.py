"""One regression tree on binned features, grown level by level to take a Newton step."""

import numpy as np
from numba import njit

from merflow.learn.study import Array, Rows

# Small trees suit a few hundred to a few thousand songs.
DEPTH, BINS = 3, 32
NODES = 2 ** (DEPTH + 1) - 1
"""Node n has the children 2n + 1 and 2n + 2."""
# The ridge penalty on a leaf's value.
PENALTY = 1.0
_SLOPE, _CURVATURE, _SONGS = range(3)


@njit(cache=True, error_model="numpy")
def grow(
    bins: Array,
    slopes: Array,
    curvatures: Array,
    offers: Rows,
    leaf_songs: int,
    nodes: Array,
    column: Rows,
    last_left: Rows,
    value: Array,
) -> None:
    """Fills each song's leaf in `nodes`, and each node's column, last bin to the left, and value.

    `bins` is columns × songs, and `offers` has for each level the columns that it may split on.
    """
    totals = np.zeros((NODES, 3))
    histogram = np.zeros((NODES, BINS, 4))
    best = np.zeros(NODES)
    for song in range(len(nodes)):
        nodes[song] = 0
    for level in range(DEPTH + 1):
        first = 2**level - 1
        for song in range(len(nodes)):
            totals[nodes[song], _SLOPE] += slopes[song]
            totals[nodes[song], _CURVATURE] += curvatures[song]
            totals[nodes[song], _SONGS] += 1
        for node in range(first, 2 * first + 1):
            value[node] = -totals[node, _SLOPE] / (totals[node, _CURVATURE] + PENALTY)
            best[node], last_left[node] = -value[node] * totals[node, _SLOPE], BINS - 1
        if level == DEPTH:
            break
        for offer in offers[level]:
            for song in range(len(nodes)):
                node, place = nodes[song], bins[offer, song]
                histogram[node, place, _SLOPE] += slopes[song]
                histogram[node, place, _CURVATURE] += curvatures[song]
                histogram[node, place, _SONGS] += 1
            for node in range(first, 2 * first + 1):
                slope = curvature = songs = 0.0
                for place in range(BINS):
                    slope += histogram[node, place, _SLOPE]
                    curvature += histogram[node, place, _CURVATURE]
                    songs += histogram[node, place, _SONGS]
                    for field in range(4):
                        histogram[node, place, field] = 0
                    rest = totals[node, _SLOPE] - slope
                    gain = slope * slope / (curvature + PENALTY)
                    gain += rest * rest / (totals[node, _CURVATURE] - curvature + PENALTY)
                    fewest = min(songs, totals[node, _SONGS] - songs)
                    if gain > best[node] and fewest >= leaf_songs:
                        best[node], column[node], last_left[node] = gain, offer, place
        for song in range(len(nodes)):
            node = nodes[song]
            nodes[song] = 2 * node + 1 + (bins[column[node], song] > last_left[node])
