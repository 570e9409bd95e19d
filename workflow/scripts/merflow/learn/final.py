"""The model to keep: tuned on grouped folds of all songs, then fitted on all of them."""

from collections.abc import Collection

import numpy as np

from merflow.learn.fitted import Fitted
from merflow.learn.folds import inner_folds
from merflow.learn.models import Trainer
from merflow.learn.settings import Evaluation
from merflow.learn.study import Cohort, Views


def fit_final(
    cohort: Cohort, views: Views, *, model: str, evaluation: Evaluation, dense: Collection[str] = ()
) -> Fitted:
    """Does to all songs what the nested protocol does to a training fold.

    `dense` names the views that are embeddings or text.
    """
    rows = np.arange(len(cohort.songs))
    folds = inner_folds(cohort, rows, evaluation)
    trainer = Trainer(cohort, views, rows, folds, model=model, evaluation=evaluation, dense=dense)
    return trainer.fit(evaluation.top_x).fitted
