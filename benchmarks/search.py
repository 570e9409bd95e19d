"""The SVM search against Optuna around `cross_val_score(SVC)`, on the top-100 table of 4QAED.

Both get the same scaled features, folds, ranges, first trials and number of trials, and the same
limit on the solver's steps, without which libsvm can run for hours.
"""

import argparse
import os
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from merflow.learn import search
from merflow.learn.engine import run_unit
from merflow.learn.folds import outer_folds
from merflow.learn.scaling import Scaler
from merflow.learn.settings import Evaluation, units
from merflow.learn.study import Cohort
from merflow.learn.summary import summarise
from merflow.learn.svm import STEPS_PER_SONG


def top_100_table():
    """The cohort of 4QAED, and its authors' 100 best features."""
    data = Path(os.environ["MERFLOW_DATA"])
    songs = pd.read_csv(data / "4qaed/panda_dataset_taffc_metadata.csv", index_col=0)
    frame = pd.read_csv(data / "4qaed-features/top100_features.csv", index_col=0)
    targets, classes = pd.factorize(songs["Quadrant"], sort=True)
    groups = pd.factorize(songs["Artist"].fillna(songs.index.to_series()))[0]
    cohort = Cohort(list(songs.index), "single", tuple(classes), targets, groups, [])
    return cohort, frame.select_dtypes("number").loc[songs.index]


def ours(cohort, frame, evaluation, protocol="published"):
    options = {"protocol": protocol, "model": "svm", "evaluation": evaluation}
    parts = [
        run_unit(cohort, {"table": frame}, unit=unit, **options)
        for unit in units(protocol, "svm", evaluation)
    ]
    scores = summarise(cohort, {("table", "svm", protocol): parts}, evaluation)["fold_scores"]
    return scores.query("model == 'svm'")["score"].mean()


def print_scores(cohort, frame):
    shuffled = replace(cohort, targets=np.random.default_rng(0).permutation(cohort.targets))
    for name, songs in (("true labels", cohort), ("shuffled labels", shuffled)):
        for protocol in ("published", "nested"):
            print(f"{name}, {protocol}: F1 {ours(songs, frame, Evaluation(), protocol):.3f}")


def peer(cohort, frame, evaluation):
    values = Scaler.fit(frame).transform(frame)
    folds = [fold for repeat in outer_folds(cohort, "published", evaluation) for fold in repeat]
    steps = STEPS_PER_SONG * 2 * len(folds[0].train) // len(cohort.classes)

    def objective(trial):
        model = SVC(
            kernel=trial.suggest_categorical("kernel", search.KERNELS),
            C=trial.suggest_float("cost", search.LEAST, search.MOST, log=True),
            gamma=trial.suggest_float("gamma", search.LEAST, search.MOST, log=True),
            degree=trial.suggest_int("degree", 1, search.MOST_DEGREE),
            max_iter=steps,
        )
        return cross_val_score(
            model, values, cohort.targets, cv=folds, scoring="f1_weighted"
        ).mean()

    sampler = optuna.samplers.TPESampler(seed=evaluation.seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for kernel, cost, sharpness, _ in search.FIRST_TRIALS:
        first = {"kernel": kernel, "cost": cost, "gamma": sharpness / values.shape[1], "degree": 3}
        study.enqueue_trial(first, skip_if_exists=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        study.optimize(objective, evaluation.trials, catch=ValueError)
    return study.best_value


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scores", action="store_true", help="score both protocols instead")
    cohort, frame = top_100_table()
    if parser.parse_args().scores:
        print_scores(cohort, frame)
        return
    # No feature is dropped, so that both search on the same 100.
    evaluation = Evaluation(top_x=[100], correlation=1)
    ours(cohort, frame, evaluation.model_copy(update={"trials": 1}))
    seconds = []
    for name, method in (("merflow", ours), ("Optuna and SVC", peer)):
        start = time.process_time()
        f1 = method(cohort, frame, evaluation)
        seconds.append(time.process_time() - start)
        print(f"{name}: F1 {f1:.4f} in {seconds[-1]:.2f} CPU seconds")
    print(f"ratio: {np.divide(*seconds[::-1]):.1f}")


if __name__ == "__main__":
    main()
