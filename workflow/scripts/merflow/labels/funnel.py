"""Which songs each step of a build removes, and why."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import pandas as pd

from merflow.errors import InputError
from merflow.labels.catalogue import Catalogue, Mask, Places

DERIVED: Final = "derived from tags"
"""What every label table says of its labels, in the column `label_source`."""
_LACKS = {"genre": "no genre", "lyrics": "no lyrics", "audio": "no audio file"}


class Funnel:
    """`songs` holds the places in the catalogue of those that are left, in rising order."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.songs: Places = np.arange(len(catalogue.ids))
        self._steps = [("in the tables", 0, len(self.songs))]
        self._removed: list[tuple[str, str, str]] = []

    def keep(self, kept: Mask, reason: str, way_out: str, details: Sequence[str] = ()) -> None:
        """Remove the rest. `kept` and `details` follow `songs`. If none is left, say `way_out`."""
        if not kept.any():
            raise InputError(
                f"No song is left: all of the last {len(kept):,} have {reason}. {way_out}"
            )
        ids, gone = self._catalogue.ids, np.flatnonzero(~kept).tolist()
        self._removed += [(ids[self.songs[n]], reason, details[n] if details else "") for n in gone]
        self.songs = self.songs[kept]
        self._steps.append((reason, len(gone), len(self.songs)))

    def keep_among(self, songs: Places, reason: str, way_out: str) -> None:
        self.keep(np.isin(self.songs, songs), reason, way_out)

    def require(self, wanted: Sequence[str]) -> None:
        """Remove the songs without a "genre", "lyrics" or "audio", as far as those are wanted."""
        for what, reason in _LACKS.items():
            if what in wanted:
                has = self._catalogue.having(self.songs, what)
                self.keep(has, reason, f"Check the ids, or take `{what}` out of `require`.")

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "funnel": pd.DataFrame(self._steps, columns=["reason", "removed", "left"]),
            "removed": pd.DataFrame(self._removed, columns=["song", "reason", "remark"]),
        }
