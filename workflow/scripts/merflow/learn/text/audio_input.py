"""What the multimodal network gets of a song's numbers (Quaranta, 6.2.2)."""

import warnings
from dataclasses import dataclass

import numpy as np
from pandas import DataFrame

from merflow.learn.fitted import has_view
from merflow.learn.scaling import Scaler
from merflow.learn.study import Array

# The thesis's spectral clustering, its share of variance for PCA, and its perceptron.
CLUSTERS, NEIGHBOURS, VARIANCE, HIDDEN_UNITS = 8, 10, 0.75, 100


@dataclass(frozen=True)
class AudioInput:
    scaler: Scaler
    perceptron: list[Array]
    """The weights and biases of two layers that name a song's cluster, or nothing."""

    @property
    def width(self) -> int:
        return len(self.perceptron[-1]) if self.perceptron else len(self.scaler.columns)

    def transform(self, frame: DataFrame) -> Array:
        """Songs × `width`: a 1 at the cluster, or the scaled features. All 0 without audio."""
        values = self.scaler.transform(frame)
        if self.perceptron:
            first, first_bias, second, second_bias = self.perceptron
            scores = np.maximum(values @ first + first_bias, 0) @ second + second_bias
            values = np.eye(self.width, dtype=np.float32)[scores.argmax(axis=1)]
        return np.asarray(values * has_view(frame[self.scaler.columns])[:, None], np.float32)


def fit_audio_input(frame: DataFrame, form: str, seed: int) -> AudioInput:
    """From the training songs' numeric columns. `form` is `clusters` or `features`.

    Songs too few to fill the clusters keep their features.
    """
    numbers = frame.select_dtypes(["number", "bool"])
    scaler = Scaler.fit(numbers)
    values = np.unique(scaler.transform(numbers[has_view(numbers)]), axis=0)
    if form == "features" or not scaler.columns or len(values) <= 2 * CLUSTERS:
        return AudioInput(scaler, [])
    # scikit-learn takes a second to import, and predicting does not need it.
    from sklearn.cluster import SpectralClustering
    from sklearn.decomposition import PCA
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    clustering = SpectralClustering(
        CLUSTERS,
        affinity="nearest_neighbors",
        n_neighbors=NEIGHBOURS,
        assign_labels="cluster_qr",
        random_state=seed,
    )
    with warnings.catch_warnings():
        # Clusters that lie far apart, and a perceptron that is still improving, do no harm.
        warnings.filterwarnings(
            "ignore", "Graph is not fully connected|The spectral clustering API"
        )
        warnings.simplefilter("ignore", ConvergenceWarning)
        clusters = clustering.fit_predict(PCA(VARIANCE, svd_solver="full").fit_transform(values))
        perceptron = MLPClassifier((HIDDEN_UNITS,), random_state=seed)
        perceptron.fit(values, np.eye(CLUSTERS)[clusters])
    layers = zip(perceptron.coefs_, perceptron.intercepts_, strict=True)
    return AudioInput(scaler, [part for layer in layers for part in layer])
