"""Fitted models of one view, as plain arrays. Applying them takes NumPy alone.

Each gives raw scores, songs × classes. Continuous targets are in standard deviations.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from merflow.learn.scaling import Scaler
from merflow.learn.study import Array

if TYPE_CHECKING:
    from pandas import DataFrame

# exp() of less is as good as 0, and denormal numbers are slow.
LEAST_EXPONENT = -30


class Predictor(Protocol):
    """A dataclass of arrays, plain values and other such dataclasses, listed in `fitted.STORED`."""

    @property
    def columns(self) -> list[str]: ...

    def scores(self, frame: "DataFrame") -> Array: ...


@dataclass(frozen=True)
class Products:
    """All that any kernel needs to know of two sets of rows."""

    inner: Array
    left_norms: Array
    right_norms: Array

    @classmethod
    def between(cls, left: Array, right: Array) -> "Products":
        return cls(left @ right.T, (left * left).sum(axis=1), (right * right).sum(axis=1))


@dataclass(frozen=True)
class Kernel:
    """One of libsvm's four kernels, with its constant term at 0."""

    name: str
    gamma: float = 1.0
    degree: int = 1

    def matrix(self, products: Products) -> Array:
        if self.name == "linear":
            return products.inner
        if self.name == "rbf":
            exponent = products.inner * np.float32(2 * self.gamma)
            exponent -= self.gamma * products.left_norms[:, None]
            exponent -= self.gamma * products.right_norms
            return np.asarray(np.exp(exponent.clip(LEAST_EXPONENT, 0, out=exponent), out=exponent))
        scaled = products.inner * np.float32(self.gamma)
        if self.name == "sigmoid":
            return np.asarray(np.tanh(scaled, out=scaled))
        power = scaled.copy()
        with np.errstate(over="ignore"):
            for _ in range(self.degree - 1):
                power *= scaled
        return power


@dataclass(frozen=True)
class Expansion:
    """Decision values as weighted sums of a kernel over the training songs."""

    kernel: Kernel
    top_x: int
    coefficients: Array
    """Training songs × decisions."""
    bias: Array
    contests: int
    """If the decisions are between all pairs of classes, the number of classes. Otherwise 0."""

    def scores(self, matrix: Array) -> Array:
        """From the kernel between some songs and the training songs."""
        decisions = matrix @ self.coefficients + self.bias
        if not self.contests:
            return np.asarray(decisions, np.float64)
        # A class scores its worst contest: one that wins them all also wins libsvm's vote.
        margins = np.full((len(matrix), self.contests, self.contests), np.inf)
        first, second = np.nonzero(~np.tri(self.contests, dtype=bool))
        margins[:, first, second], margins[:, second, first] = decisions, -decisions
        return np.asarray(margins.min(axis=2))


@dataclass(frozen=True)
class _Scaled:
    scaler: Scaler

    @property
    def columns(self) -> list[str]:
        return self.scaler.columns


@dataclass(frozen=True)
class KernelMachine(_Scaled):
    """A weighted sum of expansions over the same training songs."""

    emphasis: Array
    """A factor for each scaled column."""
    support: Array
    """The training songs, scaled and emphasised."""
    members: list[Expansion]
    weights: list[float]

    def scores(self, frame: "DataFrame") -> Array:
        values = self.scaler.transform(frame) * self.emphasis
        parts = []
        for member, weight in zip(self.members, self.weights, strict=True):
            products = Products.between(values[:, : member.top_x], self.support[:, : member.top_x])
            parts.append(weight * member.scores(member.kernel.matrix(products)))
        return np.asarray(np.sum(parts, axis=0))


@dataclass(frozen=True)
class Linear(_Scaled):
    coefficients: Array
    """Columns × classes."""
    bias: Array

    def scores(self, frame: "DataFrame") -> Array:
        return np.asarray(self.scaler.transform(frame) @ self.coefficients + self.bias, np.float64)


@dataclass(frozen=True)
class Trees(_Scaled):
    """Decision trees in one table of nodes. A leaf is its own left and right child."""

    roots: Array
    """Trees × classes."""
    column: Array
    threshold: Array
    left: Array
    right: Array
    value: Array
    bias: Array
    depth: int

    def scores(self, frame: "DataFrame") -> Array:
        values = self.scaler.transform(frame)
        songs = np.arange(len(values))[:, None, None]
        nodes = np.tile(self.roots, (len(values), 1, 1))
        for _ in range(self.depth):
            goes_left = values[songs, self.column[nodes]] <= self.threshold[nodes]
            nodes = np.where(goes_left, self.left[nodes], self.right[nodes])
        return np.asarray(self.value[nodes].sum(axis=1) + self.bias)
