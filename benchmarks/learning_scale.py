"""Time and memory of one SVM search on a synthetic table, by default of MERGE's size."""

import argparse
import resource
import time

import numpy as np
import pandas as pd

from merflow.learn.engine import run_unit
from merflow.learn.final import fit_final
from merflow.learn.settings import Evaluation, units
from merflow.learn.study import Cohort

CLASSES = ("Q1", "Q2", "Q3", "Q4")
FACTORS = 200


def synthetic(songs, features):
    """Noisy, skewed readings of some hidden factors, a few of which tell the class."""
    random = np.random.default_rng(0)
    targets = random.integers(len(CLASSES), size=songs)
    means = random.normal(size=(len(CLASSES), FACTORS)) * 0.6 * 0.9 ** np.arange(FACTORS)
    hidden = random.normal(size=(songs, FACTORS)) + means[targets]
    values = random.normal(size=(songs, features)) * random.uniform(0.2, 2, features)
    values += hidden[:, random.integers(FACTORS, size=features)]
    values[:, ::3] = np.exp(values[:, ::3])
    values[::20, ::10] = np.nan
    cohort = Cohort([*map(str, range(songs))], "single", CLASSES, targets, np.arange(songs), [])
    return cohort, {"table": pd.DataFrame(values).add_prefix("f")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--songs", type=int, default=3554)
    parser.add_argument("--features", type=int, default=4571)
    size = parser.parse_args()
    cohort, views = synthetic(size.songs, size.features)

    def report(what, start):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{what}: {time.process_time() - start:.1f} CPU seconds, peak so far {peak:.1f} GB")

    start, evaluation = time.process_time(), Evaluation(top_x=(20, 60, 100, 400, 900))
    [unit] = units("published", "svm", evaluation)
    run_unit(cohort, views, protocol="published", model="svm", unit=unit, evaluation=evaluation)
    report("published, a job of five values of X", start)
    start = time.process_time()
    fit_final(cohort, views, model="svm", evaluation=Evaluation())
    report("nested, the work of one outer fold, on all songs", start)


if __name__ == "__main__":
    main()
