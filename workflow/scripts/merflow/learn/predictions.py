"""Between matrices of predictions (songs × classes) and the table that users read."""

import numpy as np
import pandas as pd

from merflow.learn.study import Array, Cohort, Rows


def to_table(cohort: Cohort, rows: Rows, predicted: Array) -> pd.DataFrame:
    """A row for each song, or for each song and label or dimension."""
    songs, classes = np.array(cohort.songs, object)[rows], np.array(cohort.classes, object)
    truth = cohort.truth[rows]
    if cohort.kind == "single":
        true, given = classes[truth.argmax(axis=1)], classes[predicted.argmax(axis=1)]
        return pd.DataFrame({"song": songs, "true": true, "predicted": given})
    number = int if cohort.kind == "multi" else float
    return pd.DataFrame(
        {
            "song": songs.repeat(len(classes)),
            "class": np.tile(classes, len(rows)),
            "true": truth.ravel().astype(number),
            "predicted": predicted.ravel().astype(number),
        }
    )


def to_matrix(cohort: Cohort, table: pd.DataFrame) -> Array:
    """The inverse of `to_table`, for rows in the order that it wrote."""
    if cohort.kind == "single":
        indices = pd.Index(cohort.classes).get_indexer(table["predicted"])
        return np.asarray(np.eye(len(cohort.classes))[indices])
    return np.asarray(table["predicted"], np.float64).reshape(-1, len(cohort.classes))
