"""How clusters that were found without labels relate to them."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from merflow.clusters.placer import NONE
from merflow.learn.study import Cohort, Rows


def compare_with_labels(partition: Rows, cohort: Cohort) -> dict[str, pd.DataFrame]:
    """The tables `cluster_labels` and `cluster_agreement`, of the songs that are in a cluster."""
    kept = partition != NONE
    if not kept.any():
        return {}
    partition = partition[kept]
    truth = pd.DataFrame(cohort.truth[kept], columns=list(cohort.classes))
    means = truth.groupby(partition).mean()
    rows = []
    if cohort.kind == "single":
        targets = cohort.targets[kept]
        rows.append(("adjusted_rand", "all", adjusted_rand_score(targets, partition)))
        information = adjusted_mutual_info_score(targets, partition)
        rows.append(("adjusted_mutual_information", "all", information))
    # Adjusted R², which is 0 on average for clusters that have nothing to do with the label.
    within = np.square(truth - means.loc[partition].to_numpy()).sum() / (len(truth) - len(means))
    total = truth.var()
    explained = 1 - within / total.where(total > 0)
    rows += [("explained_variance", name, share) for name, share in explained.items()]
    return {
        "cluster_labels": means.stack().rename_axis(["cluster", "class"]).reset_index(name="mean"),
        "cluster_agreement": pd.DataFrame(rows, columns=["metric", "class", "score"]),
    }
