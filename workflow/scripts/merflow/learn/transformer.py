"""ReliefF as a scikit-learn feature selector."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from merflow.learn.relieff import manhattan, relieff
from merflow.learn.scaling import quantiles
from merflow.learn.study import Array


class ReliefF(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the features that best tell each sample from its nearest neighbours of other classes.

    Columns are scaled by their range, and NaN counts as the median. The target may be classes,
    numbers, or several columns of numbers or 0/1 labels.

    `n_neighbors` is the number of neighbours from each class. After `fit`, `feature_importances_`
    holds a weight from -1 to 1 for each column, and `top_features_` the columns, best first.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        name: [Interval(Integral, 1, None, closed="left")]
        for name in ("n_features_to_select", "n_neighbors")
    }

    def __init__(self, n_features_to_select: int = 10, n_neighbors: int = 10) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(
            self,
            X,
            y,
            dtype=(np.float64, np.float32),
            ensure_all_finite="allow-nan",
            multi_output=True,
        )
        if type_of_target(y, raise_unknown=True) in ("binary", "multiclass"):
            targets: Array = np.unique(y.ravel(), return_inverse=True)[1]
        else:
            targets = np.asarray(y, np.float64).reshape(len(X), -1)
        values = _by_range(X)
        self.feature_importances_ = relieff(values, manhattan(values), targets, self.n_neighbors)
        self.top_features_ = np.argsort(-self.feature_importances_, kind="stable")
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        kept = self.top_features_[: self.n_features_to_select]
        return np.isin(np.arange(self.n_features_in_), kept)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _by_range(values: Array) -> Array:
    least, median, most = quantiles(values, (0, 0.5, 1)).astype(values.dtype)
    scaled = (values - median) / np.where(most > least, most - least, 1)
    scaled[np.isnan(scaled)] = 0
    return np.asarray(scaled, np.float32)
