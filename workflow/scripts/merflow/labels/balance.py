"""Sets with as many songs in each quadrant, and as much variety of genre as can be found."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from merflow.datasets.songs import QUADRANTS
from merflow.labels.catalogue import Catalogue, Places

DRAWS = 20
"""How many random sets the balanced one is compared with."""
_PASSES = 60  # over the songs that are left out, each of which is offered one swap a pass
_FEWEST_OFFERS = 5_000  # a pass, so that a small quadrant tries nearly every pair


class Genres(NamedTuple):
    """Song n's genres are `names[starts[n]:starts[n + 1]]`."""

    starts: Places
    names: Places

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Genres":
        uses = catalogue.genre_uses
        starts = np.searchsorted(uses["song"].to_numpy(), np.arange(len(catalogue.ids) + 1))
        return cls(starts, uses["name"].to_numpy(np.intp, copy=True))

    def counts(self, songs: Places) -> Places:
        """How many of the songs have each genre."""
        chosen = np.zeros(len(self.starts) - 1, bool)
        chosen[songs] = True
        names = self.names[np.repeat(chosen, np.diff(self.starts))]
        return np.bincount(names, minlength=self.names.max(initial=0) + 1)

    def entropy(self, songs: Places) -> float:
        """In bits, of the genres of the songs, where a song counts once for each of its own."""
        counts = self.counts(songs)
        shares = counts[counts > 0] / counts.sum()
        return float(np.sum(shares * np.log2(1 / shares)))


def balance(quadrants: pd.Series, genres: Genres, most: int | None, seed: int) -> Places:
    """As many songs of each quadrant that has some. `quadrants` is indexed by song."""
    pools = [pool.index.to_numpy(np.intp) for _, pool in quadrants.groupby(quadrants)]
    size = min([*map(len, pools), most or len(quadrants)])
    chosen = [most_varied(pool, size, genres, seed) for pool in pools]
    return np.sort(np.concatenate([np.empty(0, np.intp), *chosen]))


def most_varied(pool: Places, size: int, genres: Genres, seed: int) -> Places:
    """Draw `size` songs, then swap any for one that is left out if that raises the entropy.

    Songs without a genre are taken only when the others do not suffice.
    """
    generator = np.random.default_rng(seed)
    pool = generator.permutation(pool)
    has_genre = np.diff(genres.starts)[pool] > 0
    if has_genre.sum() <= size:
        return np.concatenate([pool[has_genre], pool[~has_genre]])[:size]
    inside, outside = pool[has_genre][:size], pool[has_genre][size:]
    counts = genres.counts(inside)
    steps = np.arange(size + 2, dtype=np.float64)
    terms = steps * np.log(np.maximum(steps, 1))
    offers = max(len(outside), _FEWEST_OFFERS)
    for _ in range(_PASSES):
        places = generator.integers(size, size=offers)
        _swap(inside, outside, places, genres.starts, genres.names, counts, terms)
    return inside


@njit(cache=True)
def _swap(
    inside: Places,
    outside: Places,
    places: NDArray[np.int64],
    starts: Places,
    names: Places,
    counts: Places,
    terms: NDArray[np.float64],
) -> None:
    """With N uses of genres, the entropy is log N − Σ c log c / N. `terms[c]` is c log c."""
    total, spread = 0, 0.0
    for count in counts:
        total += count
        spread += terms[count]
    for offer in range(len(places)):
        leaving, coming = inside[places[offer]], outside[offer % len(outside)]
        new_spread = spread
        for use in range(starts[leaving], starts[leaving + 1]):
            counts[names[use]] -= 1
            new_spread += terms[counts[names[use]]] - terms[counts[names[use]] + 1]
        for use in range(starts[coming], starts[coming + 1]):
            new_spread += terms[counts[names[use]] + 1] - terms[counts[names[use]]]
        new_total = total + starts[coming + 1] - starts[coming]
        new_total -= starts[leaving + 1] - starts[leaving]
        if np.log(new_total / total) > new_spread / new_total - spread / total + 1e-12:
            inside[places[offer]], outside[offer % len(outside)] = coming, leaving
            total, spread = new_total, new_spread
        staying = inside[places[offer]]
        for use in range(starts[staying], starts[staying + 1]):
            counts[names[use]] += 1


def variety(quadrants: pd.Series, balanced: Places, genres: Genres, seed: int) -> pd.DataFrame:
    """Each quadrant's songs and genres in both sets, and the entropy of random sets as large."""
    generator = np.random.default_rng([seed, DRAWS])
    rows = []
    for quadrant in QUADRANTS:
        pool = quadrants.index[quadrants == quadrant].to_numpy(np.intp, copy=True)
        own = np.intersect1d(pool, balanced)
        drawn = [genres.entropy(generator.permutation(pool)[: len(own)]) for _ in range(DRAWS)]
        rows.append({
            "quadrant": quadrant,
            "complete": len(pool),
            "balanced": len(own),
            "complete_genres": np.count_nonzero(genres.counts(pool)),
            "balanced_genres": np.count_nonzero(genres.counts(own)),
            "entropy": genres.entropy(own),
            "random_mean": np.mean(drawn),
            "random_best": max(drawn),
            "draws": DRAWS,
        })  # fmt: skip
    return pd.DataFrame(rows).round(4)
