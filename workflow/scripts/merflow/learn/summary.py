"""From the units' results to the tables of a study."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from merflow.learn.folds import Fold, outer_folds
from merflow.learn.metrics import HEADLINE, all_metrics, guess, headline
from merflow.learn.predictions import to_matrix
from merflow.learn.settings import PROTOCOLS, Evaluation
from merflow.learn.significance import (
    Comparison,
    bootstrap_scores,
    bootstrap_test,
    holm,
    resampled_t_test,
)
from merflow.learn.study import Array, Cohort

# Feature set, model, protocol.
Experiment: TypeAlias = tuple[str, str, str]
Tables: TypeAlias = dict[str, pd.DataFrame]

CHANCE = "chance"
EXPERIMENT = ["feature_set", "model", "protocol"]
PAIR = ["protocol", "set_a", "model_a", "set_b", "model_b"]
COLUMNS = {
    "folds": ["protocol", "repeat", "fold", "song"],
    "scores": [*EXPERIMENT, "metric", "class", "mean", "sd"],
    "fold_scores": [*EXPERIMENT, "repeat", "fold", "score"],
    "confusion": [*EXPERIMENT, "true", "predicted", "mean", "sd"],
    "significance": [*PAIR, *Comparison._fields, "p_holm", "p_paired"],
    "settings": [*EXPERIMENT, "repeat", "fold", "parameter", "value"],
    "ranking": ["feature_set", "rank", "feature", "weight"],
    "top_x": [*EXPERIMENT, "top_x", "mean", "sd"],
    "curves": [
        *EXPERIMENT, "repeat", "fold", "epoch",
        "training_loss", "validation_loss", "validation_score",
    ],
    "topics": ["feature_set", "topic", "words", "class", "share"],
    "misjudged": ["feature_set", "model", "song", "true", "predicted", "share_wrong"],
    "predictions": [*EXPERIMENT, "repeat", "fold", "song", "true", "predicted"],
}  # fmt: skip


@dataclass(frozen=True)
class _Results:
    """One experiment's matrices, an entry a fold."""

    truth: list[Array]
    predicted: list[Array]
    scores: Array


def summarise(
    cohort: Cohort, outcomes: dict[Experiment, list[Tables]], evaluation: Evaluation
) -> Tables:
    """Every table in `COLUMNS`, from the results of all units of each experiment."""
    rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    predictions = []
    for protocol in dict.fromkeys(experiment[2] for experiment in outcomes):
        folds = {
            (repeat, index): fold
            for repeat, folds in enumerate(outer_folds(cohort, protocol, evaluation))
            for index, fold in enumerate(folds)
        }
        rows["folds"] += [
            (protocol, *place, cohort.songs[row]) for place in folds for row in folds[place].test
        ]
        results = {}
        for experiment in (key for key in outcomes if key[2] == protocol):
            counted, results[experiment] = _counted_units(
                cohort, folds, outcomes[experiment], protocol
            )
            labels = dict(zip(EXPERIMENT, experiment, strict=True))
            table = _joined(counted, "predictions")
            predictions.append(table.assign(**labels)[[*EXPERIMENT, *table]])
            for name in ("settings", "curves"):
                found = _joined(counted, name)
                rows[name] += [(*experiment, *row) for row in found.itertuples(index=False)]
            rows["top_x"] += [(*experiment, *row) for row in _top_x(outcomes[experiment])]
        guesses = [guess(cohort.kind, cohort.truth[a], len(b)) for a, b in folds.values()]
        results[CHANCE, CHANCE, protocol] = _score(cohort, folds, guesses)
        for experiment, result in results.items():
            rows["scores"] += [(*experiment, *row) for row in _metrics(cohort, result)]
            rows["fold_scores"] += [
                (*experiment, *place, score)
                for place, score in zip(folds, result.scores, strict=True)
            ]
            if cohort.kind == "single" and experiment[:2] != (CHANCE, CHANCE):
                rows["confusion"] += [(*experiment, *row) for row in _confusion(cohort, result)]
        rows["significance"] += _significance(cohort, results, protocol, evaluation)
    for name in ("ranking", "topics"):
        each = [(key[0], _joined(parts, name)) for key, parts in outcomes.items()]
        for feature_set, found in {key: found for key, found in each if len(found)}.items():
            rows[name] += [(feature_set, *row) for row in found.itertuples(index=False)]

    tables = {name: pd.DataFrame(rows[name], columns=names) for name, names in COLUMNS.items()}
    if predictions:
        tables["predictions"] = pd.concat(predictions, ignore_index=True)
        if cohort.kind == "single":
            tables["misjudged"] = _misjudged(tables["predictions"], tables["scores"])
    return tables


def best_experiment(scores: pd.DataFrame) -> Experiment:
    """The experiment with the highest headline under the most honest protocol that was run."""
    real = scores[(scores["class"] == "all") & (scores["model"] != CHANCE)]
    real = real[real["metric"].isin(HEADLINE.values())]
    protocol = next(name for name in PROTOCOLS if (real["protocol"] == name).any())
    rivals = real[real["protocol"] == protocol]
    best = rivals.iloc[rivals["mean"].argmax()]
    return best["feature_set"], best["model"], protocol


def _joined(parts: list[Tables], name: str) -> pd.DataFrame:
    filled = [part[name] for part in parts if len(part[name])]
    return pd.concat(filled, ignore_index=True) if filled else parts[0][name]


def _counted_units(
    cohort: Cohort, folds: dict[tuple[int, int], Fold], parts: list[Tables], protocol: str
) -> tuple[list[Tables], _Results]:
    """All units, or under `published` the one that holds the best X."""
    choices = [parts]
    if protocol == "published":
        choices = [[part] for part in parts if len(part["predictions"])]
    scored = []
    for choice in choices:
        by_fold = _joined(choice, "predictions").groupby(["repeat", "fold"])
        scored.append((choice, _score(cohort, folds, [to_matrix(cohort, t) for _, t in by_fold])))
    return max(scored, key=lambda entry: entry[1].scores.mean())


def _score(cohort: Cohort, folds: dict[tuple[int, int], Fold], predicted: list[Array]) -> _Results:
    truth = [cohort.truth[fold.test] for fold in folds.values()]
    scores = [headline(cohort.kind, *pair) for pair in zip(truth, predicted, strict=True)]
    return _Results(truth, predicted, np.array(scores))


def _mean_and_sd(values: list[float]) -> tuple[float, float]:
    """One value has no standard deviation."""
    return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else np.nan


def _over_folds(folds: list[dict[tuple[str, str], float]]) -> list[tuple[Any, ...]]:
    """Each key with its mean and standard deviation over the folds that have it."""
    gathered = defaultdict(list)
    for fold in sorted(folds, key=len, reverse=True):
        for key, value in fold.items():
            gathered[key].append(value)
    return [(*key, *_mean_and_sd(values)) for key, values in gathered.items()]


def _metrics(cohort: Cohort, result: _Results) -> list[tuple[Any, ...]]:
    pairs = zip(result.truth, result.predicted, strict=True)
    return _over_folds([all_metrics(cohort.kind, cohort.classes, *pair) for pair in pairs])


def _confusion(cohort: Cohort, result: _Results) -> list[tuple[Any, ...]]:
    return _over_folds(
        [
            {
                (true, given): count / counts.sum()
                for true, counts in zip(cohort.classes, truth.T @ predicted, strict=True)
                for given, count in zip(cohort.classes, counts, strict=True)
                if counts.any()
            }
            for truth, predicted in zip(result.truth, result.predicted, strict=True)
        ]
    )


def _top_x(parts: list[Tables]) -> list[tuple[Any, ...]]:
    by_size = _joined(parts, "top_x").groupby("top_x")["score"]
    return [(size, *_mean_and_sd(scores.tolist())) for size, scores in by_size]


def _significance(
    cohort: Cohort, results: dict[Experiment, _Results], protocol: str, evaluation: Evaluation
) -> list[tuple[Any, ...]]:
    """Every pair once. The comparisons with chance are a family of their own for Holm."""
    samples = {experiment: result.scores for experiment, result in results.items()}
    if protocol == "split":
        groups = cohort.groups[cohort.part("test")]
        samples = {
            experiment: bootstrap_scores(
                cohort.kind, result.truth[0], result.predicted[0], groups, evaluation.seed
            )
            for experiment, result in results.items()
        }
    families = defaultdict(list)
    for a, b in combinations(results, 2):
        differences = samples[a] - samples[b]
        if protocol == "split":
            test = bootstrap_test(results[a].scores[0] - results[b].scores[0], differences, groups)
        else:
            test = resampled_t_test(differences, 1 / (evaluation.folds - 1))
        paired = resampled_t_test(differences, 0).p if protocol == "published" else np.nan
        families[b[1] == CHANCE].append(((protocol, *a[:2], *b[:2]), test, paired))
    return [
        (*pair, *test, adjusted, paired)
        for family in families.values()
        for (pair, test, paired), adjusted in zip(
            family, holm(np.array([entry[1].p for entry in family])), strict=True
        )
    ]


def _misjudged(predictions: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The songs that the best nested experiment gets wrong in every repeat.

    `share_wrong` is over all nested experiments: at 1, nothing that was tried gets the song right.
    """
    best = best_experiment(scores)
    nested = predictions[predictions["protocol"] == "nested"]
    nested = nested.assign(wrong=nested["true"] != nested["predicted"])
    share = nested.groupby("song")["wrong"].mean()
    own = nested[(nested["feature_set"] == best[0]) & (nested["model"] == best[1])]
    always = own[own.groupby("song")["wrong"].transform("all")]
    rows = [
        (*best[:2], song, table["true"].iloc[0], table["predicted"].mode().iloc[0], share[song])
        for song, table in always.groupby("song")
    ]
    rows.sort(key=lambda row: -row[-1])
    return pd.DataFrame(rows, columns=COLUMNS["misjudged"])
