"""Which emotions go together. Eight make only 255 sets, so every one is counted exactly."""

import numpy as np
import pandas as pd

_MEASURES = ["songs", "support", "confidence", "lift"]


def association_rules(marks: pd.DataFrame, support: float, confidence: float) -> pd.DataFrame:
    """The rules that Apriori would find, most confident first. `marks` is songs × emotions."""
    names, total = list(marks.columns), len(marks)
    sets = np.arange(2 ** len(names))
    exactly = np.bincount(marks.to_numpy() @ (1 << np.arange(len(names))), minlength=len(sets))
    having = [int(exactly[sets & wanted == wanted].sum()) for wanted in sets]

    def named(members: int) -> str:
        return " + ".join(name for bit, name in enumerate(names) if members >> bit & 1)

    rows = [
        (named(given), named(both ^ given), songs, songs / total, share, share / usual)
        for both, songs in enumerate(having)
        if songs and songs / total >= support
        for given in range(1, both)
        if given & both == given and (share := songs / having[given]) >= confidence
        for usual in [having[both ^ given] / total]
    ]
    rules = pd.DataFrame(rows, columns=["given", "then", *_MEASURES]).round(4)
    return rules.sort_values("confidence", ascending=False, kind="stable")


def opposites(marks: pd.DataFrame) -> pd.DataFrame:
    """Songs with both of two opposite emotions, and how many there would be by chance.

    The columns of `marks` go round Plutchik's wheel.
    """
    half = len(marks.columns) // 2
    rows = []
    for one, other in zip(marks.columns[:half], marks.columns[half:], strict=True):
        expected = marks[one].sum() * marks[other].mean()
        rows.append((one, other, (marks[one] & marks[other]).sum(), round(expected, 1)))
    return pd.DataFrame(rows, columns=["emotion", "opposite", "songs", "by_chance"])
