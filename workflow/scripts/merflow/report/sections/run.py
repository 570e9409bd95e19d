"""How the study was made: what its searches chose, its time, and its software."""

from collections import Counter, defaultdict

import pandas as pd

from merflow.report.sections.section import Section
from merflow.report.study import Entry, Study

COMMONEST_CHOICES = 4


def settings(study: Study) -> Section | None:
    """For each entry and parameter, the values chosen across the folds."""
    chosen = {}
    for protocol in study.protocols:
        table = study.table("settings", protocol=protocol)
        if table.empty:
            continue
        values: dict[Entry, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        columns = ["feature_set", "model", "parameter", "value"]
        for feature_set, model, parameter, value in table[columns].to_numpy():
            values[Entry(feature_set, model)][parameter].append(str(value))
        chosen[protocol] = {
            entry: {name: describe_choices(found) for name, found in values[entry].items()}
            for entry in study.entries(protocol)
            if entry in values
        }
    chosen = {protocol: entries for protocol, entries in chosen.items() if entries}
    return Section("settings", "Chosen settings", {"chosen": chosen}) if chosen else None


def describe_choices(values: list[str]) -> str:
    """Counts where there are few distinct values or they are words, else the median and range."""
    counts = Counter(values)
    numbers = sorted(pd.to_numeric(values, errors="coerce"))
    if len(counts) > COMMONEST_CHOICES and not pd.isna(numbers).any():
        low, median, high = numbers[0], numbers[(len(numbers) - 1) // 2], numbers[-1]
        return f"median {_short(median)}, from {_short(low)} to {_short(high)}"
    parts = [
        _short(value) + (f" ({times}×)" if len(values) > 1 else "")
        for value, times in counts.most_common(COMMONEST_CHOICES)
    ]
    return ", ".join(parts + ["…"] * (len(counts) > COMMONEST_CHOICES))


def _short(value: float | str) -> str:
    """A number to three significant digits, or whole from 100 on. Words stay as they are."""
    try:
        size = float(value)
    except ValueError:
        return str(value)
    return f"{size:,.0f}" if abs(size) >= 100 else f"{size:.3g}"


def timings(study: Study) -> Section | None:
    """CPU time by stage, the costliest first."""
    rows = sorted(study.rows("timings"), key=lambda row: -row["cpu_seconds"])
    total = sum(row["cpu_seconds"] for row in rows)
    return Section("timings", "Time", {"rows": rows, "total": total}) if total > 0 else None


def provenance(study: Study) -> Section | None:
    """Back ends, versions and config."""
    about = study.about
    known = about.back_ends or about.versions or about.config
    return Section("provenance", "How it was made") if known else None
