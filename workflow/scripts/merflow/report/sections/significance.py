"""Which differences are real."""

from itertools import combinations

from merflow.report.figures.scores import draw_differences
from merflow.report.sections.section import Section
from merflow.report.study import CHANCE, Difference, Study


def significance(study: Study) -> Section | None:
    """Each entry against the baseline, or else against chance, and then every pair."""
    against, pairs, charts = {}, {}, {}
    for protocol in study.protocols:
        entries = [*study.entries(protocol), CHANCE]
        tests = [study.difference(protocol, a, b) for a, b in combinations(entries, 2)]
        if found := [test for test in tests if test]:
            pairs[protocol] = found
            against[protocol] = _against_baseline(study, protocol)
    if not pairs:
        return None
    first = next(iter(pairs))
    if len(against[first]) > 1:
        charts["significance"] = draw_differences(study, against[first])
    return Section("significance", "Significance", {"against": against, "pairs": pairs}, charts)


def _against_baseline(study: Study, protocol: str) -> list[Difference]:
    entries = study.shortlist(protocol)
    opponent = (study.baseline(protocol) if len(entries) > 1 else None) or CHANCE
    return [test for entry in entries if (test := study.difference(protocol, entry, opponent))]
