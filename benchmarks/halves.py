"""A 4QAED study's nested F1 on the artists that ideas were tried on, and on the rest.

python benchmarks/halves.py results/4qaed
"""

import os
import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score


def main():
    halves = pd.read_csv(Path(os.environ["MERFLOW_DATA"], "4qaed-halves.csv"), index_col="Song")
    predictions = pd.read_parquet(Path(sys.argv[1], "predictions.parquet"))
    nested = predictions.query("protocol == 'nested'").join(halves, on="song")
    scores = nested.groupby(["feature_set", "Half", "repeat"]).apply(
        lambda rows: f1_score(rows["true"], rows["predicted"], average="weighted")
    )
    print(scores.rename("f1").reset_index().pivot_table("f1", "feature_set", "Half").round(3))


if __name__ == "__main__":
    main()
