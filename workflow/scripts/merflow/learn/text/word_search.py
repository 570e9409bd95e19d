"""The learners `cnn`, `bilstm`, `crnn` and `branches`."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch

from merflow.learn.study import Array
from merflow.learn.text.audio_input import fit_audio_input
from merflow.learn.text.first_vectors import latent_vectors
from merflow.learn.text.fitting import Pieces, Schedule, Trained, Weights, train
from merflow.learn.text.glove import read_glove
from merflow.learn.text.tuning import tune
from merflow.learn.text.word_model import LEARNED_WIDTH, WordModel
from merflow.learn.text.word_networks import BRANCHES
from merflow.learn.text.words import choose_vocabulary, texts_of, words
from merflow.learn.training import Outcome, Training

BATCH = 16
OPTIMISERS = {
    "adam": partial(torch.optim.Adam, fused=True),
    "sgd": partial(torch.optim.SGD, momentum=0.9),
    "adagrad": torch.optim.Adagrad,
    "rmsprop": torch.optim.RMSprop,
}
# The choices of Quaranta, 7.2.2, who gives none for `dense` and `dropout`. A search starts from
# the first of each.
FILTERS, KERNELS, UNITS = (128, 32, 64, 256), (5, 10, 15, 20, 25), (75, 50, 100)
AUDIO_UNITS = (8, 16, 32)
COMMON: dict[str, tuple[Any, ...]] = {
    "dense": (64, 32, 128),
    "dropout": (0.3, 0.1, 0.5),
    "optimiser": tuple(OPTIMISERS),
    "learning_rate": (1e-3, 1e-2, 1e-4),
}
SPACES: dict[str, dict[str, tuple[Any, ...]]] = {
    "cnn": {"filters": FILTERS},
    "bilstm": {"units": UNITS},
    "crnn": {"filters": FILTERS, "kernel": KERNELS, "units": UNITS},
    "branches": {
        "filters": FILTERS,
        **{f"kernel_{branch}": KERNELS for branch in BRANCHES},
        **{f"units_{branch}": UNITS for branch in BRANCHES},
    },
}
THESIS_KERNELS = {"kernel_1": 5, "kernel_2": 15, "kernel_3": 20}


def search_words(name: str, training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Tunes one of the networks. X is not used."""
    text = training.evaluation.text

    @lru_cache(1)
    def prepared(fold: int) -> tuple[WordModel, Array | None, Pieces]:
        model, start = _without_network(name, training, fold)
        return model, start, model.read(training.frame)

    def attempt(settings: dict[str, Any], fold: int) -> tuple[WordModel, Trained]:
        model, start, pieces = prepared(fold)
        model = replace(model, shape=settings)
        network = model.untrained(start)
        network.start_audio(pieces.audio[training.folds[fold].train])
        optimiser = OPTIMISERS[settings["optimiser"]](
            network.parameters(), settings["learning_rate"]
        )
        schedule = Schedule(text.epochs, BATCH, decays=False)
        trained = train(network, optimiser, schedule, pieces, training, fold)
        return replace(model, weights=trained.weights), trained

    space = SPACES[name] | COMMON
    changes: list[dict[str, Any]] = [{}]
    if name == "branches":
        both = text.branches_pooling == "both"
        space["pooling"] = ("before", "after") if both else (text.branches_pooling,)
        if training.scaler.columns:
            space["audio_units"] = AUDIO_UNITS
        changes = [THESIS_KERNELS | {"pooling": order} for order in space["pooling"]]
        # The thesis's own optimum, which needs far more songs than most datasets have.
        changes.append(THESIS_KERNELS | {"optimiser": "adagrad"})
    usual = {setting: choices[0] for setting, choices in space.items()}
    return tune(training, attempt, space, [usual | change for change in changes], text.trials)


def _without_network(name: str, training: Training, fold: int) -> tuple[WordModel, Array | None]:
    """The vocabulary, the audio input and where learned vectors start, from the training songs."""
    text, seed = training.evaluation.text, training.evaluation.seed
    frame = training.frame.iloc[np.unique(training.folds[fold].train)]
    songs = [words(lyric) for lyric in texts_of(frame)]
    vocabulary, vectors, start = choose_vocabulary(songs, text.vocabulary), None, None
    if text.glove:
        found = read_glove(text.glove, set(vocabulary), text.vocabulary)
        vocabulary, vectors = list(found), np.stack(list(found.values()))
    else:
        start = latent_vectors(songs, vocabulary, LEARNED_WIDTH, seed)
    audio, classes = fit_audio_input(frame, text.branches_audio, seed), len(training.classes)
    return WordModel(name, {}, classes, vocabulary, vectors, audio, Weights({})), start


search_cnn = partial(search_words, "cnn")
search_bilstm = partial(search_words, "bilstm")
search_crnn = partial(search_words, "crnn")
search_branches = partial(search_words, "branches")
