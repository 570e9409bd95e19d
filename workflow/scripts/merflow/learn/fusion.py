"""Stacking: one model for each view, and a non-negative weight for each model's scores.

The weights are fitted on scores of songs that the models had not seen, so a view counts for what it
predicts, however wide it is. With one view the same fit is the calibration of its probabilities.
"""

import numpy as np
from scipy.optimize import minimize

from merflow.learn.links import link, loss
from merflow.learn.study import Array

# Above 0, so that a model no better than chance still has a highest class.
LEAST_WEIGHT = 1e-4
# Of a standardised weight, as a prior: keeps weights finite when the classes separate perfectly.
WEIGHT_SD = 5.0


def fit_blend(kind: str, scores: Array, truth: Array) -> tuple[Array, Array]:
    """Weights (one a view) and biases (one a class) from held-out scores, views × songs × classes.

    A view's scores are 0 for the songs that lack it.
    """
    views, _, classes = scores.shape
    spread = scores.std(axis=(1, 2))
    spread[spread < np.finfo(np.float32).tiny] = 1
    standard = scores / spread[:, None, None]

    def objective(parameters: Array) -> tuple[float, Array]:
        blended = np.tensordot(parameters[:views], standard, axes=1) + parameters[views:]
        errors = link(kind, blended) - truth
        slopes = np.concatenate([(standard * errors).sum(axis=(1, 2)), errors.sum(axis=0)])
        prior = parameters / WEIGHT_SD**2
        return loss(kind, truth, blended) + float(parameters @ prior) / 2, slopes + prior

    # A bias would change which class a lone model predicts, and it was tuned without one.
    bias_range = (0, 0) if kind == "single" and views == 1 else (None, None)
    bounds = [(LEAST_WEIGHT, None)] * views + [bias_range] * classes
    start = np.concatenate([np.ones(views) / max(views, 1), np.zeros(classes)])
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return found[:views] / spread, found[views:]
