"""Plutchik's emotions from listeners' tags (Quaranta 2025, section 4.1 and appendix A)."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np
import pandas as pd

from merflow.labels.associations import association_rules, opposites
from merflow.labels.catalogue import Catalogue, joined
from merflow.labels.evidence import GENRE, evidence
from merflow.labels.funnel import DERIVED, Funnel
from merflow.labels.settings import Build, Emotion
from merflow.labels.triggers import Triggers

EMOTIONS: tuple[str, ...] = get_args(Emotion)
_EXAMPLES = 3  # tags, for each word


def build_emotions(
    catalogue: Catalogue, senses: Mapping[str, Sequence[Sequence[str]]], build: Build
) -> dict[str, pd.DataFrame]:
    """The tables of a build. `senses` has each word's paths in WordNet-Affect's tree."""
    funnel = Funnel(catalogue)
    found = _find_triggers(catalogue, Triggers(senses, build), build)
    believed = found[found["ignored"] == ""]
    tags = pd.RangeIndex(len(catalogue.tags.names))
    known, usable = tags.isin(found["name"]), tags.isin(believed["name"])
    uses = evidence(catalogue, funnel, known, usable, build.weights_above)
    funnel.require(build.require)
    songs = funnel.songs
    uses = uses[uses["song"].isin(songs)]

    votes = uses.merge(believed[["name", "emotion"]].drop_duplicates(), on="name")
    weights = votes.groupby(["song", "emotion"])["weight"]
    heaviest, summed = (
        table.unstack().reindex(index=songs, columns=EMOTIONS).fillna(-np.inf)
        for table in (weights.max(), weights.sum())
    )
    marks = heaviest > -np.inf
    leading = _highest(summed.where(_highest(heaviest), -np.inf))
    leading = leading[leading.sum(axis=1) == 1]
    leading = leading[leading.loc[:, leading.sum() >= build.min_songs].any(axis=1)]

    described = catalogue.describe(songs)
    described["emotion_tags"] = joined(uses, catalogue.tags.names, songs)
    described["label_source"] = DERIVED
    ids, rest = described[["song"]], described.drop(columns="song")
    single = ids.assign(emotion=leading.idxmax(axis=1)).join(rest).loc[leading.index]
    counts = {"multi": marks.sum(), "single": leading.sum()}
    return funnel.tables() | {
        "multi": ids.join(marks.astype(int)).join(rest),
        "single": single,
        "emotions": pd.DataFrame(counts).rename_axis("emotion").reset_index(),
        "words": _words(catalogue, found, uses),
        "rules": association_rules(marks, build.min_support, build.min_confidence),
        "opposites": opposites(marks),
    }


def _find_triggers(catalogue: Catalogue, triggers: Triggers, build: Build) -> pd.DataFrame:
    """A row for each trigger in each of the catalogue's tags."""
    genres = set(catalogue.genres.names) - set(map(str.casefold, build.emotions))
    rows = [
        (name, word, emotion, ignored or (GENRE if tag in genres else ""))
        for name, tag in enumerate(catalogue.tags.names)
        for word, emotion, ignored in dict.fromkeys(triggers.find(tag))
    ]
    return pd.DataFrame(rows, columns=["name", "word", "emotion", "ignored"])


def _highest(weights: pd.DataFrame) -> pd.DataFrame:
    return weights.eq(weights.max(axis=1), axis=0)


def _words(catalogue: Catalogue, found: pd.DataFrame, uses: pd.DataFrame) -> pd.DataFrame:
    """How many songs each word labelled or, if ignored, is on; and its commonest tags."""
    tags, is_ignored = catalogue.tags, found["ignored"] != ""
    ignored = tags.uses(np.isin(tags.name, found.loc[is_ignored, "name"]))
    hits = pd.concat([
        uses.merge(found[~is_ignored], on="name"),
        ignored.merge(found[is_ignored], on="name"),
    ])  # fmt: skip
    keys = ["word", "emotion", "ignored"]
    commonest = hits.groupby([*keys, "name"]).size().sort_values(ascending=False, kind="stable")
    examples = commonest.groupby(keys).head(_EXAMPLES).reset_index().groupby(keys)["name"]
    words = pd.DataFrame({
        "songs": hits.groupby(keys)["song"].nunique(),
        "examples": examples.apply(lambda names: "; ".join(tags.names[name] for name in names)),
    })  # fmt: skip
    return words.reset_index().sort_values("songs", ascending=False, kind="stable")
