"""ReliefF against fast-select, on a random table as large as the first thesis's largest."""

import time

import fast_select
import numpy as np
from scipy.stats import spearmanr

from merflow.learn.transformer import ReliefF

SONGS, FEATURES, CLASSES, NEIGHBOURS = 3554, 4571, 4, 10


def main():
    random = np.random.default_rng(0)
    targets = random.integers(CLASSES, size=SONGS)
    means = random.normal(size=(CLASSES, FEATURES)) * random.uniform(0, 0.5, FEATURES)
    values = (random.normal(size=(SONGS, FEATURES)) + means[targets]).astype(np.float32)
    rankers = {
        "merflow": ReliefF(n_neighbors=NEIGHBOURS),
        "fast-select": fast_select.ReliefF(n_neighbors=NEIGHBOURS, backend="cpu", n_jobs=1),
    }
    seconds = {}
    for name, ranker in rankers.items():
        # Both compile on their first call.
        ranker.fit(values[:100, :50].copy(), targets[:100])
        start = time.process_time()
        ranker.fit(values, targets)
        seconds[name] = time.process_time() - start
        print(f"{name}: {seconds[name]:.2f} CPU seconds")
    agreement = spearmanr(*(ranker.feature_importances_ for ranker in rankers.values())).statistic
    print(f"ratio: {seconds['fast-select'] / seconds['merflow']:.1f}; Spearman: {agreement:.4f}")


if __name__ == "__main__":
    main()
