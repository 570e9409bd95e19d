"""Lyrics of a few words, some of which give the targets away."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cohorts import QUICK, make_cohort
from merflow.learn.settings import Text

FILLER = ["road", "night", "city", "river", "window", "train", "morning", "street"]
# For each hidden value, the words for a low one and for a high one.
CUES = [(("cry", "alone"), ("smile", "sun")), (("sleep", "slow"), ("fire", "run"))]


def sung(kind="single", songs=60, seed=0):
    """A cohort, its views, and the hidden values. A larger value brings more of its cues."""
    cohort, hidden = make_cohort(kind, songs, seed)
    random = np.random.default_rng(seed)
    texts = []
    for values in hidden:
        words = list(random.choice(FILLER, 3))
        for value, cues in zip(values, CUES, strict=True):
            words += list(random.choice(cues[int(value > 0)], round(3 * abs(value))))
        texts.append(" ".join(random.permutation(words)))
    return cohort, lyrics(texts), hidden


def relabelled(cohort, seed=0):
    """The cohort with its targets shuffled."""
    return replace(cohort, targets=np.random.default_rng(seed).permutation(cohort.targets))


def lyrics(texts):
    return {"lyrics": pd.DataFrame({"text": pd.Series(texts, dtype="str")})}


def with_text(**settings):
    """A quick evaluation with some settings of the text models."""
    return QUICK.model_copy(update={"text": Text(**settings)})
