"""Tables of features whose clusters are known."""

import numpy as np
import pandas as pd

MARKS = 6


def planted(sizes=(60, 50, 40, 30), width=80, shift=4.0, seed=0):
    """Noise on many scales, in which cluster n is high in `mark_n_0` to `mark_n_5`.

    A third of the columns are skewed, and some values are null. Returns it and each song's n.
    """
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(np.arange(len(sizes)) + 1, sizes))
    values = random.normal(size=(len(truth), width))
    names = [f"noise_{column}" for column in range(width)]
    for column in range(MARKS * len(sizes)):
        cluster, mark = divmod(column, MARKS)
        values[truth == cluster + 1, column] += shift
        names[column] = f"mark_{cluster + 1}_{mark}"
    values[:, ::3] = np.exp(values[:, ::3] / 2)
    values *= 10.0 ** random.integers(-3, 4, width)
    values[random.random(values.shape) < 0.01] = np.nan
    return pd.DataFrame(values, [f"s{row:05}" for row in range(len(truth))], names), truth


def noise(songs=180, width=80, seed=0):
    return planted((songs,), width, shift=0, seed=seed)[0]
