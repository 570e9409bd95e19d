"""The Bayesian search for a network's settings."""

import math
from collections.abc import Callable
from typing import Any

import torch

from merflow.errors import InputError
from merflow.learn.predictors import Predictor
from merflow.learn.text.fitting import Trained, best_epoch
from merflow.learn.training import Chosen, Outcome, Training


def tune(
    training: Training,
    attempt: Callable[[dict[str, Any], int], tuple[Predictor, Trained]],
    space: dict[str, tuple[Any, ...]],
    starts: list[dict[str, Any]],
    trials: int,
) -> Outcome:
    """Searches `space` on the first fold, from `starts`. `attempt` trains some settings on a fold.

    The predictor is the best trial's own network, so the held-out scores that calibrate it are its.
    """
    # Predicting does not need it.
    import optuna

    torch.backends.cudnn.deterministic = True
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    seed = training.evaluation.seed
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(trials // 2, len(starts)))
    study = optuna.create_study(sampler=sampler)
    for start in starts:
        study.enqueue_trial(start)
    losses: dict[tuple[Any, ...], float] = {}
    for _ in range(trials):
        trial = study.ask()
        settings = {name: trial.suggest_categorical(name, space[name]) for name in space}
        point = tuple(settings.values())
        if point not in losses:
            torch.manual_seed(seed)
            result = attempt(settings, 0)
            losses[point] = best_epoch(result[1].curve).validation_loss
            if min(losses, key=losses.__getitem__) == point:
                best, (predictor, first) = settings, result
        study.tell(trial, losses[point])
    if not math.isfinite(min(losses.values())):
        raise InputError("Every trial's network diverged. Allow more trials, or change the model.")
    held_out, curves = [first.held_out], [first.curve]
    for fold in range(1, len(training.folds)):
        torch.manual_seed(seed)
        _, trained = attempt(best, fold)
        held_out.append(trained.held_out)
        curves.append(trained.curve)
    chosen: Chosen = best | {"epoch": best_epoch(first.curve).epoch}
    return Outcome(predictor, held_out, chosen, curves=curves)
