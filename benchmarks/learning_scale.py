"""Time and memory of one SVM search on a synthetic table, by default of MERGE's size."""

import argparse
import resource
import time

from merflow.learn.engine import run_unit
from merflow.learn.final import fit_final
from merflow.learn.settings import Evaluation, units
from speed.inputs import labelled_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--songs", type=int, default=3554)
    parser.add_argument("--features", type=int, default=4571)
    size = parser.parse_args()
    cohort, frame = labelled_table(size.songs, size.features)
    views = {"table": frame}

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
