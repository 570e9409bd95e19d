"""The steps that both labellers share: from all tags to those that may decide a label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from merflow.datasets.columns import plain
from merflow.labels.catalogue import Catalogue
from merflow.labels.funnel import Funnel

IGNORED, GENRE, AMBIGUOUS = "in `ignore`", "a genre", "ambiguous"


def evidence(
    catalogue: Catalogue,
    funnel: Funnel,
    known: Sequence[bool],
    usable: Sequence[bool],
    weights_above: float,
) -> pd.DataFrame:
    """The uses of tags that count (song, name, weight). Songs without any leave the funnel.

    `known` says for each of the catalogue's tags whether the lexicon has it, and `usable` whether
    it is also to be believed. A tag without a weight gets 1.
    """
    tags = catalogue.tags
    funnel.keep_among(np.unique(tags.song).astype(np.intp), "no tags", "Check `columns.tags`.")
    uses = tags.uses(np.array(known, bool)[tags.name])
    funnel.keep_among(
        uses["song"].to_numpy(),
        "no tag that the lexicon knows",
        f"The tags are such as '{tags.names[len(tags.names) // 2][:60]}': check `columns.tags` "
        "and `separator`.",
    )
    uses = uses[np.array(usable, bool)[uses["name"]]]
    uses = uses[~_name_their_song(catalogue, uses)]
    funnel.keep_among(
        uses["song"].to_numpy(),
        "only tags that are ignored",
        "Genres, names and ambiguous words give no label: name those that should in `moods` "
        "(quadrants) or `emotions`.",
    )
    if uses["weight"].notna().any():
        uses = uses[~(uses["weight"] <= np.float32(weights_above))]
        reason = f"only tags of weight {weights_above:g} or less"
        funnel.keep_among(uses["song"].to_numpy(), reason, "Lower `weights_above`.")
    return uses.fillna({"weight": 1}).astype({"weight": float})


def _name_their_song(catalogue: Catalogue, uses: pd.DataFrame) -> pd.Series:
    """Taggers repeat artists and titles. A title of one word, such as Happy, may be the mood."""
    names = {name: catalogue.tags.names[name] for name in uses["name"].unique()}
    tags = {name: plain(text) for name, text in names.items()}
    own = {
        song: (plain(catalogue.artists[song]), plain(title) if " " in title else "")
        for song in uses["song"].unique().tolist()
        for title in [catalogue.titles[song]]
    }
    pairs = zip(uses["song"].tolist(), uses["name"].tolist(), strict=True)
    return pd.Series([tags[name] in own[song] for song, name in pairs], uses.index, bool)
