"""Whether clusters come back on other songs, and whether noise would give them too.

Any method cuts noise into parts, and cuts a long cloud at the same place every time. So reduction
and clustering are repeated on three kinds of table: the songs; the songs with every feature
shuffled; and one smooth cloud with the songs' covariance.
"""

from collections.abc import Iterable, Mapping
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import fft

from merflow.clusters.methods import Candidate, Space, kmeans
from merflow.clusters.reduction import reduce
from merflow.clusters.scores import Silhouette, agreement, best_overlaps
from merflow.clusters.settings import Clusters
from merflow.learn.study import Array, Rows

# The best first.
VERDICTS = DISTINCT, STABLE, UNSTABLE = "distinct", "stable", "unstable"
RESAMPLED_SHARE = 0.8
# Two equal clusters agree this well when one song in twelve changes sides.
LEAST_STABILITY = 0.7
# To beat noise is to exceed its mean by this many standard deviations, and by a least margin,
# since a deviation from a few draws can be small by chance.
DEVIATIONS = 3
LEAST_MARGIN = 0.02


class Refit(NamedTuple):
    """Reduction and clustering, done anew on some rows of a table."""

    rows: Rows
    partitions: dict[Candidate, Rows]
    silhouettes: dict[Candidate, float]


class Evidence(NamedTuple):
    """What speaks for one candidate's clusters. All numbers are means over refits."""

    stability: float
    noise_stability: float
    resampled_silhouette: float
    noise_silhouette: float
    cloud_silhouette: float
    verdict: str

    @property
    def merit(self) -> tuple[int, float]:
        """The verdict, then the lead over the cloud, rounded so that equal partitions tie."""
        lead = self.resampled_silhouette - self.cloud_silhouette
        return -VERDICTS.index(self.verdict), round(lead, 3)


def shuffled(scaled: Array, random: Generator) -> Array:
    """Every feature keeps its values, and has nothing to do with any other."""
    return random.permuted(scaled, axis=0)


def cloud(scaled: Array, random: Generator) -> Array:
    """A nearly Gaussian table with exactly the same means and covariance.

    Each frequency along the songs gets one random phase for all features (Prichard and Theiler,
    1994), which mixes the songs by a rotation.
    """
    spectrum = fft.rfft(random.permutation(scaled), axis=0)
    free = (len(scaled) - 1) // 2
    spectrum[1 : free + 1] *= np.exp(2j * np.pi * random.random((free, 1)))
    return np.asarray(fft.irfft(spectrum, len(scaled), axis=0))


class Trial:
    """The refits of some candidates, each given with the number of clusters that it found."""

    def __init__(self, scaled: Array, counts: Mapping[Candidate, int], settings: Clusters) -> None:
        self._counts, self._settings = counts, settings
        self._random = random = np.random.default_rng(settings.seed)
        self._songs = [self._refit(scaled, counts) for _ in range(settings.resamples)]
        # Every candidate meets the same rival on the cloud: k-means with as many clusters. A
        # method that finds nothing there would otherwise lead by its whole silhouette.
        rivals = {kmeans(count) for count in counts.values()}
        self._noise, self._clouds = [], []
        for _ in range(settings.resamples // 2):
            noise = shuffled(scaled, random)
            self._noise.append((self._refit(noise, counts), self._refit(noise, counts)))
            self._clouds.append(self._refit(cloud(scaled, random), rivals))
        self._noise_stability = {
            candidate: [_agreement(*pair, candidate) for pair in self._noise]
            for candidate in counts
        }
        # Among many candidates, one's few draws will lie close together by chance.
        variances = np.var(list(self._noise_stability.values()), axis=1, ddof=1)
        self._least_margin = max(DEVIATIONS * float(variances.mean()) ** 0.5, LEAST_MARGIN)

    def evidence(self, candidate: Candidate) -> Evidence:
        pairs = zip(self._songs, self._songs[1:] + self._songs[:1], strict=True)
        stability = fmean(_agreement(*pair, candidate) for pair in pairs)
        silhouette = fmean(refit.silhouettes[candidate] for refit in self._songs)
        noise_stability = self._noise_stability[candidate]
        noise = [refit.silhouettes[candidate] for pair in self._noise for refit in pair]
        clouds = [refit.silhouettes[kmeans(self._counts[candidate])] for refit in self._clouds]
        if stability < LEAST_STABILITY:
            verdict = UNSTABLE
        elif _beats(silhouette, noise) and _beats(silhouette, clouds):
            verdict = DISTINCT
        else:
            verdict = STABLE if _beats(stability, noise_stability, self._least_margin) else UNSTABLE
        return Evidence(
            stability, fmean(noise_stability), silhouette, fmean(noise), fmean(clouds), verdict
        )

    def recurrence(self, candidate: Candidate, partition: Rows, count: int) -> Array:
        """For each cluster, its mean Jaccard index with its match in the refits (Hennig, 2007)."""
        overlaps = [
            best_overlaps(partition[refit.rows], refit.partitions[candidate], count)
            for refit in self._songs
        ]
        return np.asarray(np.mean(overlaps, axis=0))

    def _refit(self, table: Array, candidates: Iterable[Candidate]) -> Refit:
        rows = self._random.permutation(len(table))[: round(RESAMPLED_SHARE * len(table))]
        seed = int(self._random.integers(2**31))
        space = Space(reduce(table[rows], self._settings, seed), self._settings, seed)
        partitions = {candidate: space.partition(candidate) for candidate in candidates}
        silhouette = Silhouette(space.points)
        return Refit(rows, partitions, {key: silhouette(own) for key, own in partitions.items()})


def _agreement(one: Refit, other: Refit, candidate: Candidate) -> float:
    _, here, there = np.intersect1d(one.rows, other.rows, return_indices=True)
    return agreement(one.partitions[candidate][here], other.partitions[candidate][there])


def _beats(value: float, draws: list[float], least_margin: float = LEAST_MARGIN) -> bool:
    return value > fmean(draws) + max(DEVIATIONS * stdev(draws), least_margin)
