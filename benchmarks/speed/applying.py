"""A saved model on new songs and rows, and a library of its answers."""

import sys
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

import merflow
from merflow.apply.library import read_library, write_library
from speed import inputs, measure
from speed.commands import QUICK, SCRIPT, one_song, run, studied, table_files
from speed.inputs import new_folder, project
from speed.table import Case

MODEL = "results/study/model.merflow"


@cache
def audio_model():
    """Of the set `all`, from eight clips with made-up labels."""
    songs = new_folder()
    for number, path in enumerate(inputs.mirex("audio", 8)):
        (label := songs / f"Q{number % 2 + 1}").mkdir(exist_ok=True)
        (label / path.name).symlink_to(path)
    run(folder := project({"audio": str(songs), "feature_sets": ["all"]}, evaluation=QUICK))
    return folder / MODEL


def predict_by_command(path, model):
    folder = new_folder()
    return measure.merflow(folder, "predict", model(), path, "--cache", folder, "--cores", 1)


_PREDICT = (
    "import merflow, sys; merflow.load_model(sys.argv[1], cache='.').predict(sys.argv[2], cores=1)"
)


def predict_in_python(path):
    """In a script, since its work may go to other processes."""
    return measure.command(new_folder(), sys.executable, "-c", _PREDICT, audio_model(), path)


def table_model():
    return studied(False)[0] / MODEL


def predict_rows(table):
    return merflow.load_model(table_model()).predict_features(
        pd.read_parquet(table).add_prefix("table.")
    )


@cache
def _pipeline():
    """An SVM of scikit-learn on the columns that merflow's model reads, in a file."""
    import joblib
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    [(cohort, frame)] = inputs.tables(False)
    named = merflow.load_model(table_model()).description.columns
    columns = [name.removeprefix("table.") for name in named]
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), SVC())
    joblib.dump(steps.fit(frame[columns], cohort.targets), path := new_folder() / "model.joblib")
    return path


def rows_by_scikit_learn(table):
    import joblib

    steps = joblib.load(_pipeline())
    return steps.decision_function(pd.read_parquet(table)[steps.feature_names_in_])


_SCRIPT = """
import sys, joblib, pandas
steps, table = joblib.load(sys.argv[1]), pandas.read_parquet(sys.argv[2]).set_index("song")
scores = steps.decision_function(table[steps.feature_names_in_])
pandas.DataFrame(scores, table.index).round(4).to_csv(sys.stdout, sep="\\t")
"""


def table_by_scikit_learn(table):
    return measure.command(new_folder(), sys.executable, "-c", _SCRIPT, _pipeline(), table)


@cache
def _library():
    folder = new_folder()
    words = "--cache", folder, "--library", "library.json", "--cores", 1
    measure.merflow(folder, "predict", audio_model(), *one_song(False), *words)
    return read_library(folder / "library.json")


@cache
def libraries(large):
    """Songs with random answers."""
    library, folder, tracks = _library(), new_folder(), []
    for number, share in enumerate(np.random.default_rng(0).random(inputs.rows(large))):
        (path := folder / f"{number}.mp3").touch()
        artist = f"artist {number // 10}"
        names = {"artist": artist, "artists": [artist], "title": f"song {number}"}
        answer = {"values": [share, 1 - share], "labels": [library.classes[int(share < 0.5)]]}
        where = {"path": str(path), "recording": str(number)}
        tracks.append(library.tracks[0]._replace(**where, **names, **answer))
    write_library(folder / "library.json", replace(library, tracks=tracks))
    return [folder]


def ask_library(*words):
    return lambda folder: measure.merflow(folder, *words, "--library", "library.json")


CASES = [
    Case("predict-python", one_song, predict_in_python, SCRIPT, large_peer=False),
    Case(
        "predict-command",
        one_song,
        partial(predict_by_command, model=audio_model),
        SCRIPT,
        large_peer=False,
    ),
    Case("rows-python", table_files, predict_rows, {"scikit-learn": rows_by_scikit_learn}),
    Case(
        "rows-command",
        table_files,
        partial(predict_by_command, model=table_model),
        {"a script with scikit-learn": table_by_scikit_learn},
    ),
    Case("playlist", libraries, ask_library("playlist", "Q1", "Q2")),
    Case("similar", libraries, ask_library("similar", "song 500")),
    Case("map", libraries, ask_library("map")),
]
