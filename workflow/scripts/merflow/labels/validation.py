"""Dealing songs out to listeners, and reading their answers by the thesis's steps 5 and 7."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from merflow.errors import InputError
from merflow.labels.balance import Genres, balance
from merflow.labels.catalogue import Catalogue
from merflow.labels.funnel import DERIVED
from merflow.labels.settings import Build
from merflow.labels.sheets import Entry, song_key

Sheets = Mapping[str, Sequence[Entry]]
"""By the name of their file."""
MOST_ON_A_SHEET = 500  # four hours of 30 s clips
MOST_DEALT = 20_000  # at one time; the thesis's team validated a tenth of that
CONFIRMED = "confirmed"


def deal(
    catalogue: Catalogue, songs: pd.DataFrame, sheets: Sheets, build: Build
) -> Iterator[list[Entry]]:
    """New sheets for those of `songs` that are on none yet. A sheet does not show the quadrant.

    Listeners get as many songs as each other, of each quadrant too, in a shuffled order.
    """
    generator = np.random.default_rng(build.seed)
    for medium, listeners in build.listeners.by_medium.items():
        dealt = {e.key: e.listener for own in sheets.values() for e in own if e.medium == medium}
        waiting = songs[[song_key(song) not in dealt for song in songs["song"]]]
        if medium == "lyrics" or build.audio:
            waiting = waiting[catalogue.having(waiting.index.to_numpy(), medium)]
        if len(waiting) > MOST_DEALT:
            raise InputError(
                f"{len(waiting):,} songs would be dealt out, and the limit is {MOST_DEALT:,}. Set "
                "`per_quadrant`, with `listeners.songs: balanced`."
            )
        load = Counter(dealt.values())
        hands = defaultdict(list)
        shuffled = waiting.sample(frac=1, random_state=generator)
        for row in shuffled.sort_values("quadrant", kind="stable").itertuples():
            listener = min(listeners, key=load.__getitem__)
            load[listener] += 1
            key = song_key(row.song)
            hands[listener].append(
                Entry(row.song, row.artist, row.title, "", "", listener, medium, key)
            )
        for hand in hands.values():
            mixed = [hand[place] for place in generator.permutation(len(hand))]
            for start in range(0, len(mixed), MOST_ON_A_SHEET):
                yield mixed[start : start + MOST_ON_A_SHEET]


def validate(
    catalogue: Catalogue, complete: pd.DataFrame, sheets: Sheets, build: Build
) -> dict[str, pd.DataFrame]:
    """The sets that listeners confirmed, and `answers`, with a row for each song and medium."""
    answers = _answers(complete, sheets)
    confirmed = answers[answers["outcome"] == CONFIRMED]
    sets = {
        medium: complete["song"].isin(confirmed.loc[confirmed["medium"] == medium, "song"])
        for medium in build.listeners.by_medium
    }
    if len(sets) == 2:
        sets["bimodal"] = sets["audio"] & sets["lyrics"]
    tables, genres = {"answers": answers}, Genres.of(catalogue)
    for name, kept in sets.items():
        songs = complete[kept].assign(label_source=f"{DERIVED}, and confirmed ({name})")
        balanced = balance(songs["quadrant"], genres, build.per_quadrant, build.seed)
        tables |= {f"{name}_complete": songs, f"{name}_balanced": songs.loc[balanced]}
    return tables


def _answers(complete: pd.DataFrame, sheets: Sheets) -> pd.DataFrame:
    """A filled copy of a sheet may lie beside the blank one: an answer outweighs a blank."""
    found = defaultdict(list)
    for name, entries in sheets.items():
        for entry in entries:
            found[entry.medium, entry.key].append((name, entry))
    pairs = zip(complete["song"], complete["quadrant"], strict=True)
    known = {song_key(song): (song, quadrant) for song, quadrant in pairs}
    rows = []
    for (medium, key), copies in found.items():
        names, entries = zip(*([c for c in copies if c[1].answer] or copies), strict=True)
        song, quadrant = known.get(key, (entries[0].song, ""))
        said, listeners, notes = (
            sorted({getattr(entry, field) for entry in entries} - {""})
            for field in ("answer", "listener", "note")
        )
        texts = ("; ".join(parts) for parts in (said, listeners, notes, dict.fromkeys(names)))
        rows.append((song, medium, quadrant, _outcome(quadrant, said), *texts))
    columns = ["song", "medium", "quadrant", "outcome", "answer", "listener", "note", "sheet"]
    return pd.DataFrame(sorted(rows), columns=columns)


def _outcome(quadrant: str, said: list[str]) -> str:
    if not quadrant:
        return "no longer in the set"
    if len(said) != 1:
        return "answers differ" if said else "waiting"
    if said[0] in ("unclear", "invalid"):
        return said[0]
    return CONFIRMED if said[0] == quadrant else "another quadrant"
