"""A study's answer in plain sentences, with the doubts that belong to it."""

from typing import NamedTuple

from merflow.report.study import CHANCE, Difference, Entry, Score, Study
from merflow.report.wording import (
    MODELS,
    PROTOCOLS,
    SMALLEST_P,
    count,
    number,
    p_value,
    signed,
    spread,
)


class Answer(NamedTuple):
    """The best entry under the most trustworthy protocol."""

    protocol: str
    entry: Entry
    score: Score
    chance: Score | None
    sentence: str
    qualifications: list[str]


def find_answer(study: Study) -> Answer | None:
    """The answer, or None where nothing was scored."""
    if not study.protocols:
        return None
    protocol = study.protocols[0]
    best = study.entries(protocol)[0]
    score, chance = study.score(protocol, best), study.score(protocol, CHANCE)
    assert score is not None
    against_chance = study.difference(protocol, best, CHANCE)

    named = f"“{best.feature_set}” with {MODELS.get(best.model, f'the {best.model} model')}"
    several = len(study.leaders(protocol)) > 1
    subject = f"The best feature set is {named}: it" if several else f"The feature set {named}"
    result = f"{study.metric_name} {spread(*score)} {PROTOCOLS[protocol].phrase}"
    ending = _beside_chance(study, score, chance, against_chance)
    qualifications = [
        _trained_elsewhere(study),
        _artists_on_both_sides(study, protocol),
        _beside_baseline(study, protocol, best),
        _beside_runner_up(study, protocol, best),
        _flattery(study, protocol),
        _optimism(study, protocol, best),
    ]
    sentence = f"{subject} reaches {result}{ending}."
    return Answer(protocol, best, score, chance, sentence, list(filter(None, qualifications)))


def _beside_chance(
    study: Study, score: Score, chance: Score | None, test: Difference | None
) -> str:
    if chance is None:
        return ""
    if score.mean <= chance.mean:
        return f", which does not beat {study.chance_name} ({number(chance.mean)})"
    if test and not test.significant:
        return (
            f", which does not beat {study.chance_name} ({number(chance.mean)}) "
            f"by a significant margin ({_p(test)})"
        )
    return f", where {study.chance_name} gets {number(chance.mean)}"


def _trained_elsewhere(study: Study) -> str:
    if not study.about.train_on:
        return ""
    tested = count(len(study.table("folds")), "song")
    return f"It was trained on “{study.about.train_on}”, and tested on this dataset's {tested}."


def _artists_on_both_sides(study: Study, protocol: str) -> str:
    if protocol != "nested" or not study.lacks_artists:
        return ""
    return "No artists are known, so they were not kept apart, and the score may be too high."


def _beside_baseline(study: Study, protocol: str, best: Entry) -> str:
    baseline = study.baseline(protocol)
    if baseline is None or len(study.leaders(protocol)) == 1:
        return ""
    if baseline == best:
        return "No other feature set beats the baseline."
    return _lead(study, study.opponent_name(baseline), protocol, best, baseline)


def _beside_runner_up(study: Study, protocol: str, best: Entry) -> str:
    others = study.leaders(protocol)[1:]
    if not others or others[0] == study.baseline(protocol):
        return ""
    return _lead(study, f"the next set (“{study.name(others[0])}”)", protocol, best, others[0])


def _lead(study: Study, opponent: str, protocol: str, best: Entry, other: Entry) -> str:
    test = study.difference(protocol, best, other)
    if test is None:
        return f"Its lead over {opponent} was not tested."
    return (
        f"Its lead of {number(test.difference)} over {opponent} is "
        f"{'significant' if test.significant else 'not significant'} "
        f"(95% interval {signed(test.low)} to {signed(test.high)}, {_p(test)})."
    )


def _flattery(study: Study, protocol: str) -> str:
    candidates = len(study.entries(protocol))
    if candidates == 1:
        return ""
    return (
        f"As the best of {candidates} candidates, its score is slightly flattered by being picked."
    )


def _optimism(study: Study, protocol: str, best: Entry) -> str:
    if protocol == "published":
        return (
            "This score is optimistic: the songs that were scored also chose the features and "
            "settings. Add the nested protocol for a score that holds on new music."
        )
    published = study.score("published", best)
    if published is None:
        return ""
    return (
        f"Under the optimistic published protocol it gets {spread(*published)}, "
        "which serves only for comparison with papers that score that way."
    )


def _p(test: Difference) -> str:
    relation = "" if test.p_holm < SMALLEST_P else "=\xa0"
    return f"adjusted p\xa0{relation}{p_value(test.p_holm)}"
