"""A case, and the Markdown table of several."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from merflow.errors import InputError
from speed.measure import cost

HEADER = (
    "case", "small, s", "large, s", "growth", "MB, small / large", "fastest peer",
    "its s, small / large", "ratio, small / large",
)  # fmt: skip
NOT_RUN = "–"


class Case(NamedTuple):
    name: str
    inputs: Callable
    """Takes whether the large size is wanted, and gives the values to call both sides with."""
    ours: Callable
    peers: Mapping[str, Callable] = {}
    """Each imports its own libraries, so that a missing one stops nothing else."""
    large: bool = True
    large_peer: bool = True
    """False where the peer would take minutes."""


def print_table(title, cases):
    print(f"\n### {title.capitalize()}\n")
    for row in (HEADER, ["---"] * len(HEADER)):
        _print_row(row)
    for case in cases:
        try:
            _print_row(_row(case))
        except InputError as error:
            _print_row([f"`{case.name}`", f"not run: {error}"])


def _print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def _row(case):
    sizes = (False, True)[: 1 + case.large]
    ours = [cost(case.ours, case.inputs, large) for large in sizes]
    name, theirs = _fastest_peer(case)
    seconds = [each.seconds for each in ours]
    return [
        f"`{case.name}`",
        *_both(map(_figure, seconds)),
        f"{seconds[1] / seconds[0]:.1f}" if case.large else NOT_RUN,
        " / ".join(_both(f"{each.megabytes:,.0f}" for each in ours)),
        name,
        " / ".join(_both(map(_figure, theirs))) if theirs else "",
        " / ".join(_both(f"{a / b:.1f}" for a, b in zip(theirs, seconds, strict=False)))
        if theirs
        else "",
    ]


def _fastest_peer(case):
    """The name of the fastest on the small size, with any that are missing, and its seconds."""
    small, missing = {}, []
    for name, peer in case.peers.items():
        try:
            small[name] = cost(peer, case.inputs, False).seconds
        except ModuleNotFoundError as error:
            missing.append(f"`{error.name}` is missing")
    if not small:
        return "; ".join(missing) or "none", []
    name = min(small, key=small.get)
    seconds = [small[name]]
    if case.large and case.large_peer:
        seconds.append(cost(case.peers[name], case.inputs, True).seconds)
    return "; ".join([name, *missing]), seconds


def _both(cells):
    return [*cells, NOT_RUN][:2]


def _figure(seconds):
    """Two digits, or all whole ones."""
    return f"{seconds:.{max(1 - math.floor(math.log10(seconds)), 0)}f}"
