"""Synthetic cohorts whose best possible score is known."""

import numpy as np
import pandas as pd

from merflow.learn.engine import run_unit
from merflow.learn.settings import Evaluation, units
from merflow.learn.study import Cohort
from merflow.learn.summary import summarise

QUICK = Evaluation(folds=3, repeats=1, inner_folds=3, trials=10, top_x=(2, 5, 20), neighbours=10)


def make_cohort(kind="single", songs=150, seed=0):
    """A cohort and the two hidden values (songs × 2) that decide its targets exactly."""
    hidden = np.random.default_rng(seed).normal(size=(songs, 2))
    hidden += 0.5 * np.sign(hidden)
    classes, targets = {
        "single": (("a", "b", "c", "d"), (hidden > 0) @ np.array([1, 2])),
        "multi": (("a", "b", "c"), np.column_stack([hidden > 0, hidden[:, 0] > 1]).astype(int)),
        "continuous": (("valence", "arousal"), hidden * [1, 100] + [0, 500]),
    }[kind]
    names = [f"{row:03}" for row in range(songs)]
    return Cohort(names, kind, classes, targets, np.arange(songs) // 2, [""] * songs), hidden


def table(*blocks, noise=0, seed=1):
    """The blocks side by side as f0, f1..., then `noise` columns of noise."""
    extra = np.random.default_rng(seed).normal(size=(len(blocks[0]), noise))
    return pd.DataFrame(np.column_stack([*blocks, extra])).add_prefix("f")


def run(cohort, views, protocol="nested", model="svm", evaluation=QUICK, dense=()):
    """The results of all units of one experiment."""
    options = {"protocol": protocol, "model": model, "evaluation": evaluation, "dense": dense}
    return [run_unit(cohort, views, unit=u, **options) for u in units(protocol, model, evaluation)]


def study(cohort, views, protocol="nested", model="svm", evaluation=QUICK, dense=()):
    """The tables of a study of one experiment."""
    parts = run(cohort, views, protocol, model, evaluation, dense)
    return summarise(cohort, {("set", model, protocol): parts}, evaluation)


def score(tables, feature_set="set"):
    """The mean headline."""
    return tables["fold_scores"].query("feature_set == @feature_set")["score"].mean()
