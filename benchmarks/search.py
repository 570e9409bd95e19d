"""The SVM's F1 under both protocols on 4QAED's top-100 table, with true and shuffled labels."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from merflow.learn.engine import run_unit
from merflow.learn.settings import Evaluation, units
from merflow.learn.study import Cohort
from merflow.learn.summary import summarise


def top_100_table():
    """The cohort of 4QAED, and its authors' 100 best features."""
    data = Path(os.environ["MERFLOW_DATA"])
    songs = pd.read_csv(data / "4qaed/panda_dataset_taffc_metadata.csv", index_col=0)
    frame = pd.read_csv(data / "4qaed-features/top100_features.csv", index_col=0)
    targets, classes = pd.factorize(songs["Quadrant"], sort=True)
    groups = pd.factorize(songs["Artist"].fillna(songs.index.to_series()))[0]
    cohort = Cohort(list(songs.index), "single", tuple(classes), targets, groups, [])
    return cohort, frame.select_dtypes("number").loc[songs.index]


def score(cohort, frame, evaluation, protocol):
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
            print(f"{name}, {protocol}: F1 {score(songs, frame, Evaluation(), protocol):.3f}")


if __name__ == "__main__":
    print_scores(*top_100_table())
