"""The thesis's Bayesian search over SVMs (Redinho, 5.3), with X as one more parameter."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState

from merflow.errors import InputError
from merflow.learn.predictors import Expansion, Kernel, KernelMachine, Products
from merflow.learn.study import Array, Rows
from merflow.learn.svm import fit_svm
from merflow.learn.training import Chosen, Outcome, Training

KERNELS = ("rbf", "linear", "poly", "sigmoid")
# The thesis's range for both cost and gamma, and its highest degree.
LEAST, MOST = 1e-6, 100.0
MOST_DEGREE = 5
# Kernel, cost, gamma × X, and where X lies in its list. Most of the thesis's ranges predict one
# class for every song, so the search starts where standardised features usually do well.
FIRST_TRIALS = (
    ("rbf", 2.0, 0.7, 0.55),
    ("rbf", 2.0, 0.7, 0.75),
    ("rbf", 2.0, 0.7, 0.3),
    ("rbf", 2.0, 0.7, 1.0),
    ("rbf", 8.0, 0.2, 0.65),
    ("rbf", 1.0, 1.5, 0.45),
    ("linear", 0.01, 1.0, 0.55),
    ("sigmoid", 3.0, 0.1, 0.65),
    ("poly", 1.0, 1.0, 0.55),
)
# The best trials differ by less than the noise of their scores, so this many are averaged.
COMMITTEE = 10
# Two similar models' scores on n songs differ with a standard deviation of about this / √n.
SCORE_NOISE = 0.3
# A trial is pruned once it trails the leader by this many standard errors.
PRUNING_ERRORS = 1.5
# The final fit has more songs than a trial had, and must not fail for a few more steps.
FINAL_PATIENCE = 20
CACHE_BYTES = 2**30


@dataclass(frozen=True)
class Candidate:
    kernel: Kernel
    cost: float
    top_x: int

    def describe(self) -> Chosen:
        chosen: Chosen = {"kernel": self.kernel.name, "cost": self.cost, "top_x": self.top_x}
        if self.kernel.name != "linear":
            chosen["gamma"] = self.kernel.gamma
        if self.kernel.name == "poly":
            chosen["degree"] = self.kernel.degree
        return chosen


@dataclass(frozen=True)
class Trial:
    """A candidate and its results on the folds that it reached."""

    candidate: Candidate
    held_out: list[Array]
    scores: list[float]
    estimate: float
    """The mean over all folds, extrapolated from the leader's if the trial was pruned."""


class Race:
    """Scores candidates fold by fold against the best so far, sharing their inner products."""

    def __init__(self, training: Training) -> None:
        self.training = training
        self.finished: list[Trial] = []
        """Best first."""
        entries = max(CACHE_BYTES // (4 * len(training.truth) ** 2), 1)
        self._products = lru_cache(entries)(_ProductsOf(training))

    def run(self, candidate: Candidate) -> Trial | None:
        """None if a fit does not converge."""
        training = self.training
        held_out: list[Array] = []
        scores: list[float] = []
        for index, fold in enumerate(training.folds):
            if not index or training.fold_orders[index] is not training.fold_orders[0]:
                matrix = candidate.kernel.matrix(self._products(index, candidate.top_x))
            expansion = self.fit(candidate, matrix, fold.train)
            if expansion is None:
                return None
            held_out.append(expansion.scores(matrix[fold.test]))
            scores.append(training.fold_score(index, held_out[-1]))
            if (estimate := self._hopeless(scores)) is not None:
                return Trial(candidate, held_out, scores, estimate)
        trial = Trial(candidate, held_out, scores, float(np.mean(scores)))
        self.finished.append(trial)
        self.finished.sort(key=lambda other: -other.estimate)
        del self.finished[COMMITTEE:]
        return trial

    def fit(
        self, candidate: Candidate, matrix: Array, rows: Rows, patience: int = 1
    ) -> Expansion | None:
        kind, truth = self.training.kind, self.training.truth
        solution = fit_svm(matrix, rows, kind, truth, candidate.cost, patience)
        if solution is None:
            return None
        contests = truth.shape[1] if kind == "single" else 0
        return Expansion(candidate.kernel, candidate.top_x, *solution, contests)

    def _hopeless(self, scores: list[float]) -> float | None:
        """The estimated final score, if the remaining folds are unlikely to close the gap."""
        done, total = len(scores), len(self.training.folds)
        if not self.finished or done == total:
            return None
        leader = self.finished[0]
        gap = (sum(scores) - sum(leader.scores[:done])) / done
        songs = sum(len(fold.test) for fold in self.training.folds[:done])
        error = SCORE_NOISE * ((1 - done / total) / songs) ** 0.5
        return leader.estimate + gap if gap < -PRUNING_ERRORS * error else None


@dataclass(eq=False)
class _ProductsOf:
    """Apart from Race, so that the cache forms no cycle and is freed with it."""

    training: Training

    def __call__(self, fold: int, top_x: int) -> Products:
        values = self.training.values.take(self.training.fold_orders[fold][:top_x], axis=1)
        return Products.between(values, values)


def search_svm(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Searches, and fits the best candidates on all training songs."""
    race = Race(training)
    by_size: dict[int, float] = {}
    for trial in _search(race, training.sizes(top_x)):
        size = trial.candidate.top_x
        by_size[size] = max(trial.estimate, by_size.get(size, -np.inf))
    trials, machine = _committee(race)
    held_out = [
        np.tensordot(machine.weights, fold_scores, axes=1)
        for fold_scores in zip(*(trial.held_out for trial in trials), strict=True)
    ]
    return Outcome(machine, held_out, trials[0].candidate.describe(), by_size)


def _search(race: Race, sizes: list[int]) -> list[Trial]:
    """The trials that finished or were pruned."""
    evaluation = race.training.evaluation
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(
        seed=evaluation.seed, n_startup_trials=len(FIRST_TRIALS), multivariate=True
    )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    # Gamma is drawn as gamma × X, whose best value hardly depends on X.
    space: dict[str, BaseDistribution] = {
        "kernel": CategoricalDistribution(KERNELS),
        "cost": FloatDistribution(LEAST, MOST, log=True),
        "sharpness": FloatDistribution(LEAST * sizes[0], MOST * sizes[-1], log=True),
        "degree": IntDistribution(1, MOST_DEGREE),
        "size": IntDistribution(0, len(sizes) - 1),
    }
    for kernel, cost, sharpness, place in FIRST_TRIALS:
        size = round(place * (len(sizes) - 1))
        study.enqueue_trial(dict(zip(space, (kernel, cost, sharpness, 3, size), strict=True)))

    trials = []
    for _ in range(evaluation.trials):
        asked = study.ask(space)
        trial = race.run(_candidate(asked.params, sizes))
        if trial and len(trial.scores) == len(race.training.folds):
            study.tell(asked, trial.estimate)
        else:
            # The sampler ignores failed trials and would return to them: they count as the worst
            # of the pruned.
            if trial:
                asked.report(trial.estimate, step=0)
            study.tell(asked, state=TrialState.PRUNED)
        if trial:
            trials.append(trial)
    return trials


def _candidate(drawn: dict[str, Any], sizes: list[int]) -> Candidate:
    size = sizes[drawn["size"]]
    gamma = min(max(drawn["sharpness"] / size, LEAST), MOST)
    return Candidate(Kernel(drawn["kernel"], gamma, drawn["degree"]), drawn["cost"], size)


def _committee(race: Race) -> tuple[list[Trial], KernelMachine]:
    """Refits the trials that are within two standard errors of the best."""
    training = race.training
    wanted = 1 if training.optimistic else COMMITTEE
    margin = 2 * SCORE_NOISE / len(training.held_out_truth) ** 0.5
    order = training.order[: max((trial.candidate.top_x for trial in race.finished), default=0)]
    support = training.values.take(order, axis=1)
    trials: list[Trial] = []
    members = []
    for trial in race.finished:
        if trials and (len(trials) == wanted or trial.estimate < trials[0].estimate - margin):
            break
        values = support[:, : trial.candidate.top_x]
        matrix = trial.candidate.kernel.matrix(Products.between(values, values))
        if member := race.fit(trial.candidate, matrix, training.rows, FINAL_PATIENCE):
            trials.append(trial)
            members.append(member)
    if not members:
        raise InputError("No trial of the SVM search converged. Raise `evaluation.trials`.")
    # A low cost shrinks decision values without making them worse.
    spreads = [
        1.0 if training.kind == "continuous" else float(np.vstack(trial.held_out).std()) or 1.0
        for trial in trials
    ]
    weights = [1 / (spread * len(trials)) for spread in spreads]
    width = max(member.top_x for member in members)
    scaler = training.scaler.select(order[:width])
    emphasis = np.ones(len(scaler.columns), np.float32)
    return trials, KernelMachine(scaler, emphasis, support[:, :width], members, weights)
