"""Trains text models on Edmonds Dance or MoodyLyrics, and prints a row of scores and cost for each.

    python benchmarks/text_models.py edmonds tfidf lda --protocol nested
    python benchmarks/text_models.py moodylyrics cnn branches --text '{trials: 1}'

`split` tests on the first of five artist-grouped folds, and trains on the other four.
`nested` is the default evaluation, 3 × 10 folds.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from merflow.datasets.discover import describe_folder
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
from merflow.features import lyrics as encoder
from merflow.hub import local_folder
from merflow.jobs.learning.targets import cohort_of
from merflow.learn.engine import run_unit
from merflow.learn.folds import outer_folds
from merflow.learn.settings import TEXT_MODELS, Evaluation, Text, units
from merflow.learn.summary import summarise
from merflow.lyrics.prepare import prepare
from merflow.lyrics.settings import Lyrics

METRICS = ("f1", "micro_f1", "macro_f1", "hamming_loss")


def load(dataset, evaluation, most):
    """The cohort with its split, and the view of its lyrics."""
    source = Source(**describe_folder(Path(os.environ["MERFLOW_DATA"], dataset)))
    with tempfile.TemporaryDirectory() as folder:
        table = load_songs(source, Hashes(Path(folder, "hashes")))
    drawn = np.random.default_rng(evaluation.seed).permutation(len(table.songs))[:most]
    table = replace(table, songs=[table.songs[row] for row in sorted(drawn)])
    texts = [prepare(song.lyrics, preprocessing="plain") or None for song in table.songs]
    cohort = cohort_of(table)
    tested = outer_folds(cohort, "nested", Evaluation(folds=5, repeats=1))[0][0].test
    split = np.where(np.isin(np.arange(len(texts)), tested), "test", "train").tolist()
    return replace(cohort, split=split), {"lyrics": pd.DataFrame({"text": texts})}


def encoded(views):
    """The default encoder's view of the same lyrics."""
    weights = encoder.fetch(Lyrics().model)
    texts = views["lyrics"]["text"].fillna("")
    rows = [encoder.extract(text, weights=weights, device="cpu") for text in texts]
    return {"lyrics": pd.DataFrame(rows, dtype=float)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=("edmonds", "moodylyrics"))
    parser.add_argument("models", nargs="+", choices=(*TEXT_MODELS, "kernel"))
    parser.add_argument("--protocol", choices=("split", "nested"), default="split")
    parser.add_argument("--text", type=yaml.safe_load, default={}, help="`evaluation.text`")
    parser.add_argument("--songs", type=int, help="use a random sample of this many")
    arguments = parser.parse_args()
    text, protocol = Text(**arguments.text), arguments.protocol
    for key in {f"{model}_model" for model in arguments.models} & {"finetuned_model", "lora_model"}:
        text = text.model_copy(update={key: local_folder(getattr(text, key))})
    evaluation = Evaluation(text=text)
    cohort, texts = load(arguments.dataset, evaluation, arguments.songs)
    print(f"{len(cohort.songs)} songs, {len(cohort.part('test'))} in the split's test part")
    for model in arguments.models:
        start = time.process_time()
        views = encoded(texts) if model == "kernel" else texts
        options = {"protocol": protocol, "model": model, "evaluation": evaluation}
        parts = [
            run_unit(cohort, views, unit=unit, dense={"lyrics"}, **options)
            for unit in units(protocol, model, evaluation)
        ]
        seconds = time.process_time() - start
        tables = summarise(cohort, {("lyrics", model, protocol): parts}, evaluation)
        scores = tables["scores"].query("`class` == 'all' and metric in @METRICS")
        print(f"\n{model}: {seconds:.1f} CPU seconds")
        print(scores.pivot_table("mean", "model", "metric").round(3).to_string())
        print(tables["significance"][["difference", "low", "high"]].round(3).to_string(index=False))
        if len(tables["curves"]):
            print(parts[0]["curves"].round(3).to_string(index=False), flush=True)
        if len(tables["topics"]):
            print(tables["topics"].pivot_table("share", "words", "class").round(2).to_string())


if __name__ == "__main__":
    main()
