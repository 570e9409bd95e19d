"""merflow's models, put together from scikit-learn, fast-select, Optuna and XGBoost.

Each has merflow's folds, ranks features inside them, and searches the same settings in the same
way. None drops correlated features or calibrates its scores, as merflow also does.
"""

import warnings
from functools import cache

import numpy as np

from merflow.learn import boosting, logistic, ridge, search
from merflow.learn.folds import inner_folds
from merflow.learn.grid import descend
from merflow.learn.svm import STEPS_PER_SONG


def scale(frame):
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return steps.fit_transform(frame.to_numpy(np.float32))


def relieff(values, targets):
    import fast_select

    ranker = fast_select.ReliefF(n_neighbors=10, backend="cpu", n_jobs=1)
    return ranker.fit(values, targets).feature_importances_


class Study:
    """The scaled table with its best columns first, for each fold and, last, for all songs."""

    def __init__(self, table, evaluation):
        cohort, frame = table
        values, rows = scale(frame), np.arange(len(frame))
        self.parts = []
        for train, test in [*inner_folds(cohort, rows, evaluation), (rows, rows[:1])]:
            weights = relieff(values[train], cohort.targets[train])
            order = np.argsort(-weights)
            self.parts.append((values[:, order], weights[order], train, test))
        self.targets = cohort.targets
        self.sizes = sorted({min(size, frame.shape[1]) for size in evaluation.top_x})

    def folds(self, size, final=False):
        """Training values and classes, and test values and classes."""
        for values, _, train, test in self.parts[-1:] if final else self.parts[:-1]:
            yield values[train, :size], self.targets[train], values[test, :size], self.targets[test]


def svm(table, evaluation):
    """With Optuna's own pruning, and merflow's limit on steps: libsvm can run for hours."""
    import optuna
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics import f1_score
    from sklearn.svm import SVC

    study = Study(table, evaluation)
    steps = STEPS_PER_SONG * 2 * len(study.targets) // len(table[0].classes)

    def objective(trial, final=False):
        size = study.sizes[trial.suggest_int("size", 0, len(study.sizes) - 1)]
        model = SVC(
            kernel=trial.suggest_categorical("kernel", search.KERNELS),
            C=trial.suggest_float("cost", search.LEAST, search.MOST, log=True),
            gamma=trial.suggest_float("gamma", search.LEAST, search.MOST, log=True),
            degree=trial.suggest_int("degree", 1, search.MOST_DEGREE),
            max_iter=steps,
        )
        scores = []
        for known, classes, unknown, truth in study.folds(size, final):
            predicted = model.fit(known, classes).predict(unknown)
            scores.append(f1_score(truth, predicted, average="weighted"))
            trial.report(np.mean(scores), len(scores))
            if trial.should_prune():
                raise optuna.TrialPruned
        return np.mean(scores)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    trials = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    for kernel, cost, sharpness, place in search.FIRST_TRIALS:
        size = round(place * (len(study.sizes) - 1))
        gamma = sharpness / study.sizes[size]
        trials.enqueue_trial({"kernel": kernel, "cost": cost, "gamma": gamma, "size": size})
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        trials.optimize(objective, evaluation.trials, catch=ValueError)
        objective(optuna.trial.FixedTrial(trials.best_params), final=True)


def linear(table, evaluation):
    from sklearn.linear_model import LogisticRegression

    study = Study(table, evaluation)
    sizes = logistic.spaced(study.sizes)

    def loss(point, final=False):
        model = LogisticRegression(C=logistic.COSTS[point[0]])
        return sum(
            _log_loss(truth, model.fit(known, classes).predict_proba(unknown))
            for known, classes, unknown, truth in study.folds(sizes[point[1]], final)
        )

    start = logistic.FIRST_COST, 2 * len(sizes) // 3
    loss(descend(loss, (len(logistic.COSTS), len(sizes)), start), final=True)


def trees(table, evaluation):
    import xgboost

    study = Study(table, evaluation)
    options = {
        "objective": "multi:softprob", "num_class": len(table[0].classes), "nthread": 1,
        "max_depth": boosting.DEPTH, "max_bin": 32, "colsample_bynode": 0.3, "eta": 0.1,
    }  # fmt: skip

    def fit(known, classes, rounds):
        return xgboost.train(options, xgboost.QuantileDMatrix(known, classes, max_bin=32), rounds)

    losses = dict.fromkeys(boosting.ROUNDS, 0.0)
    for known, classes, unknown, truth in study.folds(boosting.MOST_FEATURES):
        booster = fit(known, classes, max(losses))
        for rounds in losses:
            chances = booster.inplace_predict(unknown, iteration_range=(0, rounds))
            losses[rounds] += _log_loss(truth, chances)
    [(known, classes, *_)] = study.folds(boosting.MOST_FEATURES, final=True)
    fit(known, classes, min(losses, key=losses.get))


def kernel(table, evaluation):
    from sklearn.kernel_ridge import KernelRidge

    study, truth = Study(table, evaluation), table[0].truth.astype(np.float32)

    @cache
    def emphasised(part, focus):
        values, weights, *_ = study.parts[part]
        return values * ridge.emphasis(weights, focus)

    def error(point, parts=range(evaluation.inner_folds)):
        penalty, gamma = ridge.PENALTIES[point[0]], ridge.GAMMAS[point[1]]
        model, total = KernelRidge(penalty, kernel="rbf", gamma=gamma), 0
        for part in parts:
            values, (*_, train, test) = emphasised(part, ridge.FOCUSES[point[2]]), study.parts[part]
            mean = truth[train].mean(axis=0)
            predicted = model.fit(values[train], truth[train] - mean).predict(values[test]) + mean
            total += ((predicted - truth[test]) ** 2).sum()
        return total

    axes = ridge.PENALTIES, ridge.GAMMAS, ridge.FOCUSES
    usual = ridge.USUAL_PENALTY, ridge.USUAL_GAMMA, ridge.USUAL_FOCUS
    start = tuple(axis.index(value) for axis, value in zip(axes, usual, strict=True))
    error(descend(error, [len(axis) for axis in axes], start), parts=[-1])


def _log_loss(truth, chances):
    return -np.log(chances[np.arange(len(truth)), truth]).sum()
