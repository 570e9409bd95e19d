"""A chat model behind an endpoint, shown a few training songs (Quaranta, 4.2.4)."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
from pandas import DataFrame

from merflow.errors import InputError
from merflow.learn.folds import strata
from merflow.learn.settings import TEXT, Text
from merflow.learn.study import Array, Rows
from merflow.learn.text.client import Client
from merflow.learn.text.prompts import Task
from merflow.learn.text.words import texts_of
from merflow.learn.training import Outcome, Training

REQUESTS_AT_ONCE = 4


@dataclass(frozen=True)
class Prompted:
    model: str
    task: Task
    examples: list[str]
    answers: list[str]
    usual: Array
    """The scores of a song without lyrics or without a readable answer."""
    origin: Array
    unit: Array
    connection: Text = field(default_factory=Text, metadata={"stored": False})
    """Not in the model's file, which may be a stranger's: only its user says where lyrics go."""

    @property
    def columns(self) -> list[str]:
        return [TEXT]

    def scores(self, frame: DataFrame) -> Array:
        return self.ask(texts_of(frame))[0]

    def ask(self, texts: list[str]) -> tuple[Array, float]:
        """The scores, and the share of answers that could not be read."""
        client = Client(self.connection.model_copy(update={"endpoint_model": self.model}))

        def judge(text: str) -> Array | None:
            messages = self.task.messages([*self.examples, text], self.answers)
            return self.task.read(client.ask(self.model, messages))

        distinct = list(dict.fromkeys(filter(None, texts)))
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            judged = dict(zip(distinct, pool.map(judge, distinct), strict=True))
        scores = np.tile(self.usual, (len(texts), 1))
        for row, text in enumerate(texts):
            if (targets := judged.get(text)) is not None:
                scores[row] = (targets - self.origin) / self.unit
        return scores, sum(targets is None for targets in judged.values()) / max(len(judged), 1)


def choose_examples(training: Training, rows: Rows) -> Rows:
    """At random, but with one of each class, rarest label or quadrant before a second of any."""
    rows = np.random.default_rng(training.evaluation.seed).permutation(np.unique(rows))
    stratum = strata(training.kind, training.truth[rows])
    turn = DataFrame({"stratum": stratum}).groupby("stratum").cumcount().to_numpy()
    return rows[np.argsort(turn, kind="stable")[: training.evaluation.text.endpoint_examples]]


def search_endpoint(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Nothing is tuned. The answers for held-out songs calibrate the probabilities."""
    settings, texts = training.evaluation.text, np.array(texts_of(training.frame), object)
    settings.check_endpoint()
    targets = training.truth * training.unit + training.origin
    prompts, answered = [], []
    for train, test in training.folds:
        shown = choose_examples(training, train[texts[train] != ""])
        task = Task.of(training.kind, training.classes, targets[train])
        prompts.append(
            Prompted(
                settings.endpoint_model or "",
                task,
                texts[shown].tolist(),
                [task.answer(target) for target in targets[shown]],
                training.truth[train].mean(axis=0),
                training.origin,
                training.unit,
                settings,
            )
        )
        answered.append(prompts[-1].ask(texts[test].tolist()))
    held_out, unreadable = zip(*answered, strict=True)
    if min(unreadable) == 1:
        raise InputError(
            f"No answer of '{settings.endpoint_model}' could be read as labels. They are in "
            f"{settings.endpoint_cache}. Choose another `evaluation.text.endpoint_model`, or raise "
            "`endpoint_tokens` if they are cut short."
        )
    return Outcome(prompts[0], list(held_out), {"unreadable": float(np.mean(unreadable))})
