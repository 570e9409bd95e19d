"""The models by name, and the one way in which any of them is fitted to some views."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TypeAlias

import numpy as np

from merflow.errors import InputError
from merflow.learn.fitted import Fitted, Member, has_view, joined
from merflow.learn.folds import Fold, resample
from merflow.learn.fusion import fit_blend
from merflow.learn.logistic import search_logistic
from merflow.learn.metrics import best_threshold
from merflow.learn.ridge import search_ridge
from merflow.learn.search import search_svm
from merflow.learn.settings import LEARNER_OF, LYRICS, ONE_FOLD_MODELS, TEXT, Evaluation
from merflow.learn.study import Array, Cohort, Rows, Views
from merflow.learn.training import Chosen, Epoch, Outcome, TopicShare, Training

# A learner tunes itself on one view's folds, given the values of X that it may try.
Learner: TypeAlias = Callable[[Training, tuple[int, ...]], Outcome]


def _search_boosting(training: Training, top_x: tuple[int, ...]) -> Outcome:
    # scikit-learn takes a second to import, and no other model needs it.
    from merflow.learn.boosting import search_boosting

    return search_boosting(training, top_x)


LEARNERS: dict[str, Learner] = {
    "svm": search_svm,
    "logistic": search_logistic,
    "boosting": _search_boosting,
    "kernel": search_ridge,
}


@dataclass(frozen=True)
class Tuned:
    fitted: Fitted
    held_out: list[Array]
    """For each fold, the probabilities or values of its test songs."""
    chosen: Chosen
    top_x: dict[int, float]
    """Of the ranked view with the most weight."""
    curves: list[list[Epoch]]
    """For each fold, if the model holds a network."""
    topics: list[TopicShare]


class Trainer:
    """Fits a model on the cohort's `rows`, tuning it on `folds`, which lie within them."""

    def __init__(
        self,
        cohort: Cohort,
        views: Views,
        rows: Rows,
        folds: list[Fold],
        *,
        model: str,
        evaluation: Evaluation,
        dense: Collection[str],
        optimistic: bool = False,
    ) -> None:
        self._cohort, self._model = cohort, model
        if model in LEARNER_OF and TEXT not in views.get(LYRICS, ()):
            raise InputError(f"The model `{model}` reads lyrics. Give it a feature set with them.")
        self._borrowed = [name for name in views if name != LYRICS and model == "branches"]
        if self._borrowed:
            views = {LYRICS: joined(views, LYRICS, self._borrowed)}
        if model in ONE_FOLD_MODELS and not optimistic:
            sung = has_view(views[LYRICS])
            folds = [max(folds, key=lambda fold: all(sung[part].any() for part in fold))]
        truth = cohort.truth[rows]
        self._origin, self._unit = np.zeros(truth.shape[1]), np.ones(truth.shape[1])
        if cohort.kind == "continuous":
            self._origin = truth.mean(axis=0)
            self._unit = np.where(np.ptp(truth, axis=0) > 0, truth.std(axis=0), 1)
        self._truth = (truth - self._origin) / self._unit
        self._folds = [Fold(*(np.searchsorted(rows, part) for part in fold)) for fold in folds]
        self._ends = np.cumsum([len(fold.test) for fold in folds])
        self._outcomes: dict[tuple[str, tuple[int, ...]], Outcome] = {}
        self._places: dict[str, Rows] = {}
        self.trainings: dict[str, Training] = {}
        """The views that have anything to learn from."""
        for name, view in views.items():
            frame = view.iloc[rows]
            present = has_view(frame) | (len(views) == 1)
            folds_left, self._places[name] = self._narrow(present)
            truth = self._truth[present]
            sampled = [
                Fold(resample(train, cohort.kind, truth, evaluation), test)
                for train, test in folds_left
            ]
            if not sampled:
                continue
            final = resample(np.arange(len(truth)), cohort.kind, truth, evaluation)
            training = Training(
                frame[present],
                name in dense,
                cohort.kind,
                truth,
                final,
                sampled,
                optimistic,
                evaluation,
                cohort.classes,
                self._origin,
                self._unit,
            )
            if training.varies:
                self.trainings[name] = training

    def fit(self, top_x: tuple[int, ...]) -> Tuned:
        kind = self._cohort.kind
        outcomes = {name: self._outcome(name, top_x) for name in self.trainings}
        truth = np.vstack([self._truth[fold.test] for fold in self._folds])
        scores = np.zeros((len(outcomes), *truth.shape))
        centres = []
        for index, (name, outcome) in enumerate(outcomes.items()):
            held_out = np.vstack(outcome.held_out)
            centres.append(held_out.mean(axis=0) * (len(outcomes) > 1))
            scores[index, self._places[name]] = held_out - centres[-1]
        weights, bias = fit_blend(kind, scores, truth)
        members = [
            Member(name, outcomes[name].predictor, centre, float(weight), self._borrowed)
            for name, centre, weight in zip(outcomes, centres, weights, strict=True)
        ]
        classes = list(self._cohort.classes)
        fitted = Fitted(kind, classes, members, bias, 0.5, self._origin, self._unit)
        blended = fitted.blend(scores)
        shares = dict(zip(outcomes, weights * scores.std(axis=(1, 2)), strict=True))
        chosen = _describe(outcomes, shares)
        if kind == "multi":
            fitted = replace(fitted, threshold=best_threshold(truth, blended))
            chosen["threshold"] = fitted.threshold
        ranked = [name for name in outcomes if not self.trainings[name].dense]
        curve = outcomes[max(ranked, key=shares.__getitem__)].top_x if ranked else {}
        curves = [epochs for outcome in outcomes.values() for epochs in outcome.curves]
        topics = [share for outcome in outcomes.values() for share in outcome.topics]
        return Tuned(fitted, np.split(blended, self._ends[:-1]), chosen, curve, curves, topics)

    def _outcome(self, name: str, top_x: tuple[int, ...]) -> Outcome:
        """A dense view has no X, so it is fitted once however many are tried."""
        training = self.trainings[name]
        key = (name, () if training.dense else top_x)
        if key not in self._outcomes:
            self._outcomes[key] = self._learner(name)(training, top_x)
        return self._outcomes[key]

    def _learner(self, view: str) -> Learner:
        """Beside a text model, views of numbers get kernel ridge regression."""
        if self._model in LEARNERS:
            return LEARNERS[self._model]
        return resolve_name(LEARNER_OF[self._model]) if view == LYRICS else LEARNERS["kernel"]

    def _narrow(self, present: Array) -> tuple[list[Fold], Rows]:
        """The folds among the songs present, and where their test songs lie among all folds'."""
        renumbered = np.cumsum(present) - 1
        folds, places = [], [np.empty(0, np.intp)]
        for (train, test), end in zip(self._folds, self._ends, strict=True):
            if present[train].any() and present[test].any():
                folds.append(Fold(*(renumbered[part[present[part]]] for part in (train, test))))
                places.append(end - len(test) + np.flatnonzero(present[test]))
        return folds, np.concatenate(places)


def _describe(outcomes: dict[str, Outcome], shares: dict[str, float]) -> Chosen:
    if len(outcomes) == 1:
        return dict(next(iter(outcomes.values())).chosen)
    total = sum(shares.values()) or 1
    return {
        f"{name}.{parameter}": value
        for name, outcome in outcomes.items()
        for parameter, value in (outcome.chosen | {"share": float(shares[name] / total)}).items()
    }
