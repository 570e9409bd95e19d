"""The dataset builder: Russell's quadrants from mood tags (Redinho 2023, section 4.1.2)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from merflow.datasets.songs import QUADRANTS
from merflow.labels.balance import Genres, balance, variety
from merflow.labels.catalogue import Catalogue, Places, joined, tidy
from merflow.labels.duplicates import find_versions
from merflow.labels.evidence import AMBIGUOUS, GENRE, IGNORED, evidence
from merflow.labels.funnel import DERIVED, Funnel
from merflow.labels.settings import Build
from merflow.labels.words import DESCRIPTIONS, OPINIONS

Ratings = Mapping[str, tuple[float, float]]
_PLANE = ["valence", "arousal"]
_DIGITS = 9  # so that a mean of exactly 0.2, or a tie, does not depend on rounding


def build_quadrants(
    catalogue: Catalogue, ratings: Ratings, build: Build
) -> dict[str, pd.DataFrame]:
    """The tables of a build. `complete` and `balanced` are indexed by place in the catalogue."""
    funnel = Funnel(catalogue)
    words = _rated_tags(catalogue, ratings, build)
    every = words["ignored"].reindex(range(len(catalogue.tags.names)))
    uses = evidence(catalogue, funnel, every.notna(), every == "", build.weights_above)
    plane = _place_songs(uses.join(words, on="name"))
    funnel.keep(
        plane["quadrant"].to_numpy() != "",
        "a tie between quadrants",
        "Songs need more mood tags.",
    )
    near = plane[_PLANE].abs() <= build.centre
    central = near.all(axis=1) if build.centre_shape == "square" else near.any(axis=1)
    reason = f"a place in the central {build.centre_shape} of ±{build.centre:g}"
    funnel.keep(~central[funnel.songs].to_numpy(), reason, "Lower `centre`.")
    _remove_versions(catalogue, funnel, plane, build)
    funnel.require(build.require)

    complete = catalogue.describe(funnel.songs).join(plane.drop(columns="tags").round(4))
    complete.insert(1, "quadrant", complete.pop("quadrant"))
    complete["mood_tags"] = joined(uses, catalogue.tags.names, funnel.songs)
    complete["label_source"] = DERIVED
    genres = Genres.of(catalogue)
    balanced = balance(complete["quadrant"], genres, build.per_quadrant, build.seed)
    plane.insert(0, "song", [catalogue.ids[song] for song in plane.index])
    return funnel.tables() | {
        "complete": complete,
        "balanced": complete.loc[balanced],
        "variety": variety(complete["quadrant"], balanced, genres, build.seed),
        "genres": _genre_counts(catalogue, genres, complete["quadrant"], balanced),
        "plane": plane[["song", "quadrant", *_PLANE]].round(4).assign(central=central.astype(int)),
        "words": _with_counts(catalogue, words, uses),
    }


def _rated_tags(catalogue: Catalogue, ratings: Ratings, build: Build) -> pd.DataFrame:
    """The tags that the lexicon has, by their place, and why each is ignored, if it is."""
    # Warriner has both "aids" and "AIDS". The plain word sorts later, and wins.
    rated = {tidy(word): ratings[word] for word in sorted(ratings)}
    moods = set(map(tidy, build.moods))
    reasons = dict.fromkeys(OPINIONS | DESCRIPTIONS, AMBIGUOUS)
    reasons |= dict.fromkeys(catalogue.genres.names, GENRE)
    reasons |= dict.fromkeys(moods, "") | dict.fromkeys(map(tidy, build.ignore), IGNORED)
    otherwise = "not in `moods`" if moods else ""
    rows = {
        place: (tag, *rated[tag], _quadrant(*rated[tag]), reasons.get(tag, otherwise))
        for place, tag in enumerate(catalogue.tags.names)
        if tag in rated
    }
    return pd.DataFrame(list(rows.values()), list(rows), ["word", *_PLANE, "quadrant", "ignored"])


def _quadrant(valence: float, arousal: float) -> str:
    """A rating of exactly neutral counts as low."""
    if arousal > 0:
        return "Q1" if valence > 0 else "Q2"
    return "Q4" if valence > 0 else "Q3"


def _place_songs(uses: pd.DataFrame) -> pd.DataFrame:
    """By song: the quadrant of most weight ("" on a tie), its share, and the tags' mean place."""
    weight = uses["weight"]
    parts = {quadrant: weight * (uses["quadrant"] == quadrant) for quadrant in QUADRANTS}
    parts |= {axis: weight * uses[axis] for axis in _PLANE}
    sums = pd.DataFrame(parts).groupby(uses["song"]).sum()
    means = sums.div(sums[list(QUADRANTS)].sum(axis=1), axis=0).round(_DIGITS)
    votes = means[list(QUADRANTS)].to_numpy()
    is_clear = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return means[_PLANE].assign(
        quadrant=np.where(is_clear, np.array(QUADRANTS)[votes.argmax(axis=1)], ""),
        agreement=votes.max(axis=1),
        tags=uses.groupby("song").size(),
    )


def _remove_versions(
    catalogue: Catalogue, funnel: Funnel, plane: pd.DataFrame, build: Build
) -> None:
    """Of a song's versions, keep the one that has most of what is needed, then the most tags."""
    songs = funnel.songs
    has = [catalogue.having(songs, what) for what in ("genre", "lyrics", "audio")]
    needed = [catalogue.having(songs, what) for what in build.require]
    merits = [plane.loc[songs, "tags"].to_numpy(), np.sum(has, axis=0), *needed]
    best_first = songs[np.lexsort(-np.array(merits, int))]
    firsts = find_versions(
        [catalogue.artists[song] for song in best_first],
        [catalogue.titles[song] for song in best_first],
        build.similarity,
    )
    kept = best_first[firsts][np.argsort(best_first)]
    details = [f"kept: {catalogue.ids[song]}" for song in kept]
    funnel.keep(kept == songs, "the artist and title of another", "", details)


def _genre_counts(
    catalogue: Catalogue, genres: Genres, quadrants: pd.Series, balanced: Places
) -> pd.DataFrame:
    rows = []
    for quadrant, own in quadrants.groupby(quadrants):
        pool = own.index.to_numpy(np.intp)
        before, after = genres.counts(pool), genres.counts(np.intersect1d(pool, balanced))
        rows += [
            (quadrant, catalogue.genres.names[genre], before[genre], after[genre])
            for genre in np.argsort(-before, kind="stable")[: np.count_nonzero(before)]
        ]
    return pd.DataFrame(rows, columns=["quadrant", "genre", "complete", "balanced"])


def _with_counts(catalogue: Catalogue, words: pd.DataFrame, uses: pd.DataFrame) -> pd.DataFrame:
    """How many songs a tag counted for or, if it is ignored, how often it was given."""
    given, counted = (
        np.bincount(names, minlength=len(catalogue.tags.names))[words.index]
        for names in (catalogue.tags.name, uses["name"])
    )
    words = words.round(4).assign(songs=np.where(words["ignored"] == "", counted, given))
    return words[words["songs"] > 0].sort_values("songs", ascending=False, kind="stable")
