"""Look-ups in one study's result tables, shared by the sections of its report."""

from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

import pandas as pd

from merflow.report.about import About
from merflow.report.wording import METRICS, PROTOCOLS, QUADRANTS, are_quadrants

Row = dict[str, Any]

ALPHA = 0.05
ALL_CLASSES = "all"
CLASS_NAMED_ALL = "all (class)"
LONGEST_SHORTLIST = 12
NO_ARTISTS = "No artists are known"
"""How the dataset's remark on that begins."""
HEADLINES = {"single": "f1", "multi": "micro_f1", "continuous": "r2", "none": "f1"}
CHANCE_NAMES = {"multi": "guessing the commonest labels", "continuous": "guessing the mean"}


class Entry(NamedTuple):
    """A feature set with a model."""

    feature_set: str
    model: str


CHANCE = Entry("chance", "chance")


class Score(NamedTuple):
    """A metric over the test folds. `sd` is NaN where there is only one."""

    mean: float
    sd: float


class Difference(NamedTuple):
    """The test of `a` against `b`: the headline score of `a` minus that of `b`."""

    a: Entry
    b: Entry
    difference: float
    low: float
    high: float
    effect_size: float
    p: float
    p_holm: float
    p_paired: float

    @property
    def significant(self) -> bool:
        """Whether it survives Holm's adjustment."""
        return self.p_holm < ALPHA

    def reversed(self) -> "Difference":
        """The same test, seen from `b`."""
        return self._replace(
            a=self.b,
            b=self.a,
            difference=-self.difference,
            low=-self.high,
            high=-self.low,
            effect_size=-self.effect_size,
        )


class Study:
    """The result tables and the facts of one dataset. Any table may be absent or empty."""

    def __init__(self, tables: dict[str, pd.DataFrame], about: About) -> None:
        self.tables = tables
        self.about = about
        self.metric = HEADLINES[about.kind]
        self.metric_name = METRICS[self.metric]
        self.chance_name = CHANCE_NAMES.get(about.kind, "chance")

    def table(self, name: str, **equal: object) -> pd.DataFrame:
        """The part of a table whose columns have the given values."""
        frame = self.tables.get(name, pd.DataFrame())
        for column, value in equal.items():
            frame = frame if frame.empty else frame[frame[column] == value]
        return frame

    def rows(self, name: str, **equal: object) -> list[Row]:
        """`table`, row by row."""
        rows: list[Row] = self.table(name, **equal).to_dict("records")
        return rows

    @cached_property
    def protocols(self) -> list[str]:
        """The protocols that have scores, the most trustworthy first."""
        return [protocol for protocol in PROTOCOLS if self.entries(protocol)]

    def entries(self, protocol: str) -> list[Entry]:
        """What was scored under `protocol`, the best first. Chance is not among them."""
        return self._ranked.get(protocol, [])

    def best(self, protocol: str, feature_set: str | None = None) -> Entry | None:
        """The entry with the highest headline score, of all or of one feature set."""
        return next(
            (entry for entry in self.entries(protocol) if feature_set in (None, entry.feature_set)),
            None,
        )

    def baseline(self, protocol: str) -> Entry | None:
        """The baseline with its best model, so that no lead is owed to a weak opponent."""
        return self.best(protocol, self.about.baseline) if self.about.baseline else None

    def leaders(self, protocol: str) -> list[Entry]:
        """Each feature set with its best model, the best first."""
        entries = self.entries(protocol)
        return [entry for entry in entries if entry == self.best(protocol, entry.feature_set)]

    def shortlist(self, protocol: str) -> list[Entry]:
        """Every entry where they can be taken in at a glance, else the leaders."""
        entries = self.entries(protocol)
        return entries if len(entries) <= LONGEST_SHORTLIST else self.leaders(protocol)

    def score(
        self, protocol: str, entry: Entry, metric: str = "", of_class: str | None = None
    ) -> Score | None:
        """One score: by default the headline."""
        row = CLASS_NAMED_ALL if of_class == ALL_CLASSES else of_class or ALL_CLASSES
        return self._scores.get((protocol, entry, metric or self.metric, row))

    def difference(self, protocol: str, a: Entry, b: Entry) -> Difference | None:
        """The test of `a` against `b`, whichever way round the table holds it."""
        return self._differences.get((protocol, a, b))

    def name(self, entry: Entry) -> str:
        """An entry in words. The model is left out where the study has only one."""
        if entry == CHANCE:
            return self.chance_name
        return f"{entry.feature_set} · {entry.model}" if len(self.models) > 1 else entry.feature_set

    def opponent_name(self, entry: Entry) -> str:
        """The baseline or chance, as the object of a sentence."""
        if entry == CHANCE:
            return self.chance_name
        name = self.name(entry)
        return "the baseline" if name == "baseline" else f"the baseline (“{name}”)"

    def class_name(self, name: str) -> str:
        """A class in words: Russell's quadrants get their emotion."""
        emotion = QUADRANTS.get(name.upper()) if are_quadrants(self.about.classes) else None
        return f"{name} {emotion}" if emotion else name

    @property
    def class_names(self) -> list[str]:
        """Every class in words."""
        return [self.class_name(name) for name in self.about.classes]

    @cached_property
    def lacks_artists(self) -> bool:
        """Whether neither artists nor the user's own groups kept songs together."""
        return any(row["remark"].startswith(NO_ARTISTS) for row in self.rows("remarks"))

    @cached_property
    def models(self) -> list[str]:
        """The models that have scores."""
        return sorted({entry.model for entries in self._ranked.values() for entry in entries})

    @cached_property
    def _scores(self) -> dict[tuple[str, Entry, str, str], Score]:
        return {
            (row["protocol"], entry_of(row), row["metric"], str(row["class"])): Score(
                row["mean"], row["sd"]
            )
            for row in self.rows("scores")
        }

    @cached_property
    def _ranked(self) -> dict[str, list[Entry]]:
        ranked: dict[str, list[Entry]] = {}
        defined = [item for item in self._scores.items() if isfinite(item[1].mean)]
        for (protocol, entry, *measure), _ in sorted(defined, key=lambda item: -item[1].mean):
            if measure == [self.metric, ALL_CLASSES] and entry != CHANCE:
                ranked.setdefault(protocol, []).append(entry)
        return ranked

    @cached_property
    def _differences(self) -> dict[tuple[str, Entry, Entry], Difference]:
        differences = {}
        for row in self.rows("significance"):
            a, b = Entry(row["set_a"], row["model_a"]), Entry(row["set_b"], row["model_b"])
            test = Difference(
                a, b, *(row.get(name, float("nan")) for name in Difference._fields[2:])
            )
            differences[row["protocol"], a, b] = test
            differences[row["protocol"], b, a] = test.reversed()
        return differences


def entry_of(row: Row) -> Entry:
    """The feature set and model that a row of a result table is about."""
    return Entry(row["feature_set"], row["model"])
