"""Result tables of the right shape with made-up numbers, for testing the report."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from merflow.report.about import About

QUADRANTS = ("Q1", "Q2", "Q3", "Q4")
METRICS = {
    "single": (
        ("f1", "macro_f1", "accuracy", "precision", "recall"),
        ("f1", "precision", "recall"),
    ),
    "multi": (("micro_f1", "macro_f1", "precision", "recall", "hamming_loss"), ("f1",)),
    "continuous": (("r2", "rmse"), ("r2", "rmse")),
}
CHANCE = ("chance", "chance")
CHANCE_SCORE = 0.25
SD = 0.04
PUBLISHED_GAIN = 0.05
MODEL_LOSS = 0.012
# Differences below this are not significant.
MARGIN = 0.03
EXPERIMENT = ["feature_set", "model", "protocol"]
COLUMNS = {
    "songs": ["song", "key", "label", "group", "source", "artist", "title"],
    "skipped": ["song", "reason"],
    "remarks": ["song", "remark"],
    "scores": [*EXPERIMENT, "metric", "class", "mean", "sd"],
    "confusion": [*EXPERIMENT, "true", "predicted", "mean", "sd"],
    "significance": [
        "protocol", "set_a", "model_a", "set_b", "model_b", "difference", "low", "high",
        "effect_size", "p", "p_holm", "p_paired",
    ],
    "settings": [*EXPERIMENT, "repeat", "fold", "parameter", "value"],
    "ranking": ["feature_set", "rank", "feature", "weight"],
    "top_x": [*EXPERIMENT, "top_x", "mean", "sd"],
    "contributions": [
        "aspect", "block", "features", "alone", "alone_sd", "without", "without_sd", "full",
    ],
    "misjudged": ["feature_set", "model", "song", "true", "predicted", "share_wrong"],
    "predictions": [*EXPERIMENT, "repeat", "fold", "song", "class", "true", "predicted"],
    "timings": ["stage", "jobs", "cpu_seconds", "wall_seconds", "peak_mb"],
}  # fmt: skip


def made_up_study(
    sets=None,
    *,
    kind="single",
    classes=QUADRANTS,
    models=("svm",),
    protocols=("nested", "published"),
    songs=40,
    **facts,
):
    """(tables, about). `sets` gives each feature set's score with the first model."""
    sets = sets or {"baseline": 0.6, "all": 0.7}
    rows = {name: [] for name in COLUMNS}
    ids = [f"{index:04}" for index in range(songs)]
    for protocol in protocols:
        gain = PUBLISHED_GAIN * (protocol == "published")
        means = {
            (name, model): mean + gain - MODEL_LOSS * place
            for (name, mean), (place, model) in product(sets.items(), enumerate(models))
        }
        _add_scores(rows, protocol, means | {CHANCE: CHANCE_SCORE}, kind, classes)
        for entry, mean in means.items():
            _add_experiment(rows, (*entry, protocol), mean, kind, classes, ids)
    for index, song in enumerate(ids):
        label, other = classes[index % len(classes)], classes[(index + 1) % len(classes)]
        names = f"/music/{song}.mp3", f"Artist {index // 2}", f"Title {index}"
        rows["songs"].append((song, f"{index:016x}", label, str(index // 2), *names))
        if kind == "single" and index % 7 == 0:
            rows["misjudged"].append((max(sets, key=sets.get), models[0], song, label, other, 1.0))
    features = [f"mix.timbre.mfcc_{rank}.mean" for rank in range(1, 41)]
    for name, (place, feature) in product(sets, enumerate(features)):
        rows["ranking"].append((name, place + 1, feature, 0.1 / (1 + place / 5)))
    blocks = {"dimension": ("melody", "harmony", "timbre"), "stem": ("mix", "vocals")}
    for aspect, names in blocks.items():
        for place, block in enumerate(names):
            alone, without = 0.4 + place / 10, 0.69 - place / 50
            rows["contributions"].append((aspect, block, 120, alone, SD, without, SD, 0.7))
    rows["skipped"].append(("silence", "the file is silent"))
    rows["remarks"].append(("0001", "2.1 s could not be decoded"))
    rows["timings"] += [("decode", songs, 100.0, 110.0, 90.0), ("learn", 6, 300.0, 320.0, 800.0)]
    defaults = {
        "dataset": "made-up",
        "baseline": next(iter(sets)),
        "back_ends": {"separator": "spectral", "transcriber": "contours"},
        "versions": {"merflow": "0.1.0", "numpy": "2.0.0"},
        "config": "evaluation:\n  folds: 10\n",
        "meanings": dict.fromkeys(features, "The shape of the spectral envelope."),
    }
    tables = {name: pd.DataFrame(rows[name], columns=COLUMNS[name]) for name in COLUMNS}
    return tables, About(kind=kind, classes=tuple(classes), **defaults | facts)


def _add_scores(rows, protocol, means, kind, classes):
    overall, by_class = METRICS[kind]
    sd = np.nan if protocol == "split" else SD
    for entry, mean in means.items():
        for place, metric in enumerate(overall):
            rows["scores"].append((*entry, protocol, metric, "all", mean - place / 1000, sd))
        for metric, (place, name) in product(by_class, enumerate(classes)):
            rows["scores"].append((*entry, protocol, metric, name, mean - (place + 1) / 200, sd))
    for a, b in combinations(means, 2):
        gap = means[a] - means[b]
        p = 0.0001 if abs(gap) > MARGIN else 0.4
        paired = p / 2 if protocol == "published" else np.nan
        interval = gap - MARGIN, gap + MARGIN
        rows["significance"].append((protocol, *a, *b, gap, *interval, gap / SD, p, 2 * p, paired))


def _add_experiment(rows, experiment, mean, kind, classes, ids):
    for top_x in (25, 50, 100, 250, 500):
        rows["top_x"].append((*experiment, top_x, mean - 2 / top_x, SD))
    for fold in range(10):
        chosen = {"kernel": "rbf" if fold < 8 else "linear", "C": str(2.0**fold), "top_x": "100"}
        rows["settings"] += [(*experiment, 0, fold, *item) for item in chosen.items()]
    if kind == "single":
        for true, predicted in product(classes, classes):
            share = mean if true == predicted else (1 - mean) / (len(classes) - 1)
            rows["confusion"].append((*experiment, true, predicted, share, SD))
    if kind == "continuous":
        random = np.random.default_rng(0)
        for name in classes:
            true = random.uniform(0.05, 0.95, len(ids))
            predicted = 0.2 + 0.6 * true + random.normal(0, 0.08, len(ids))
            for song, *pair in zip(ids, true, predicted, strict=True):
                rows["predictions"].append((*experiment, 0, 0, song, name, *pair))
