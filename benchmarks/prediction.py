"""A model of 4QAED's `develop` half on the `confirm` half: scores and timelines.

`scores` trains the model in --directory, so it comes first.
"""

import argparse
import io
import os
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import yaml
from sklearn.metrics import f1_score

from merflow.apply.library import read_library
from merflow.apply.model_file import read_model
from merflow.apply.playlists import similar
from merflow.apply.repetition import most_repeated
from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from merflow.datasets.artists import artists_of

MODEL = Path("results/develop/model.merflow")
LIBRARY = Path("confirm.json")
OPPOSITE = {"Q1": "Q3", "Q2": "Q4", "Q3": "Q1", "Q4": "Q2"}
PAIRS, SPLICED_SONGS = 40, 30


def read_songs(data):
    songs = pd.read_csv(data / "4qaed" / "panda_dataset_taffc_metadata.csv", index_col="Song")
    songs = songs[["Artist", "Title", "Quadrant"]].fillna("")
    songs["path"] = pd.Series({file.stem: str(file) for file in (data / "4qaed").glob("Q?/*")})
    return songs.join(pd.read_csv(data / "4qaed-halves.csv", index_col="Song"))


def merflow(*words):
    """The command's standard output."""
    command = [sys.executable, "-m", "merflow", *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def predict(*words):
    out = merflow("predict", MODEL, *words, "--cache", "results", "--cores", 1)
    return pd.read_csv(io.StringIO(out), sep="\t")


def configure(path, name, **dataset):
    dataset |= {"separator": "spectral", "feature_sets": ["all"]}
    evaluation = {"protocols": ["nested"], "repeats": 1}
    path.write_text(yaml.safe_dump({"datasets": {name: dataset}, "evaluation": evaluation}))


def scores(songs):
    develop, confirm = (songs[songs["Half"] == half] for half in ("develop", "confirm"))
    develop[["Artist", "Title", "Quadrant"]].to_csv("develop.csv")
    audio = str(Path(songs["path"].iloc[0]).parents[1])
    configure(Path("config.yaml"), "develop", audio=audio, labels="develop.csv")
    merflow("run", "--cores", 1)
    answers = predict(*confirm["path"], "--library", LIBRARY).set_index("path")
    truth = confirm.set_index("path")["Quadrant"][answers.index]
    about = read_model(MODEL).description
    print(f"nested F1 on {about.songs} songs: {about.score:.3f} ± {about.score_sd:.3f}")
    print(f"F1 on {len(truth)} others: {f1_score(truth, answers['label'], average='weighted'):.3f}")
    sure = answers[list(OPPOSITE)].max(axis=1).to_numpy()
    gaps = sure - (truth == answers["label"]).to_numpy()
    error = sum(abs(gaps[rows].sum()) for rows in np.array_split(sure.argsort(), 5)) / len(gaps)
    print(f"expected calibration error: {error:.3f} (overconfidence {gaps.mean():+.3f})")

    library, known = read_library(LIBRARY), confirm.set_index("path")
    artists = known["Artist"].map(lambda credit: list(artists_of([credit])))
    library = replace(library, tracks=[t._replace(artists=artists[t.path]) for t in library.tracks])
    same = [
        [truth[other.path] == truth[track.path] for other, _ in islice(nearest, 10)]
        for place, track in enumerate(library.tracks)
        for nearest in [similar(library, place, other_artists=True)]
    ]
    chance = (truth.value_counts(normalize=True) ** 2).sum()
    print(
        f"similar songs of the same quadrant: the first {np.mean(same, axis=0)[0]:.3f}, "
        f"the first ten {np.mean(same):.3f}, chance {chance:.3f}"
    )


def timelines(songs):
    quadrant = songs.set_index("path")["Quadrant"]
    right = [t for t in read_library(LIBRARY).tracks if t.labels == [quadrant[t.path]]]
    random, window = np.random.default_rng(0), read_model(MODEL).description.seconds
    waiting = {
        name: list(random.permutation([t.path for t in right if t.labels == [name]]))
        for name in OPPOSITE
    }
    Path("pairs").mkdir(exist_ok=True)
    joints = {}
    for number in range(PAIRS):
        first = list(OPPOSITE)[number % 4]
        clips = [decode(Path(waiting[name].pop())).signal for name in (first, OPPOSITE[first])]
        soundfile.write(path := f"pairs/{number}.wav", np.concatenate(clips), RATE, "FLOAT")
        joints[path] = first, len(clips[0]) / RATE
    changed = clean = 0
    for path, rows in predict(*joints, "--timeline").groupby("path"):
        (first, joint), labels = joints[path], rows["label"].to_numpy()
        middles = (rows["start"] + rows["end"]).to_numpy() / 2
        changes = ((middles[1:] + middles[:-1]) / 2)[labels[1:] != labels[:-1]]
        ends_right = (labels[0], labels[-1]) == (first, OPPOSITE[first])
        found = ends_right and (abs(changes - joint) <= window).all()
        changed, clean = changed + found, clean + (found and len(changes) == 1)
    print(f"of {PAIRS} pairs, {changed} go from the one quadrant to the other within a window")
    print(f"of the joint, and {clean} do so with no third label between")


def repeats(songs):
    """Songs of the form verse, chorus, verse, chorus, bridge, chorus, cut from real clips.

    Each section has another clip added 6 dB under it, so that no two occurrences are the same.
    """
    paths, random = songs.query("Half == 'develop'")["path"].to_numpy(), np.random.default_rng(0)

    def excerpt(length):
        signal = np.resize(decode(Path(random.choice(paths))).signal, length)
        return signal / signal.std()

    found, whole = [], []
    for _ in range(SPLICED_SONGS):
        parts = {name: excerpt(round(random.uniform(12, 26) * RATE)) for name in "VCB"}
        form = [parts[name] + excerpt(len(parts[name])) / 2 for name in "VCVCBC"]
        truth = np.repeat([name == "C" for name in "VCVCBC"], list(map(len, form)))
        marked = np.zeros_like(truth)
        for start, end in most_repeated(np.concatenate(form) / 10):
            marked[round(start * RATE) : round(end * RATE)] = True
        found.append(2 * (truth & marked).sum() / (truth.sum() + marked.sum()))
        whole.append(2 * truth.mean() / (truth.mean() + 1))
    print(f"F1 of the time marked as chorus: mean {np.mean(found):.2f}", end=", ")
    print(f"above 0.8 in {np.sum(np.array(found) > 0.8)} of {SPLICED_SONGS} songs")
    print(f"marking the whole song would score {np.mean(whole):.2f}")


def main():
    parts = {part.__name__: part for part in (scores, timelines, repeats)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--directory", type=Path, required=True)
    options = parser.parse_args()
    songs = read_songs(Path(os.environ["MERFLOW_DATA"]).resolve())
    options.directory.mkdir(parents=True, exist_ok=True)
    os.chdir(options.directory)
    for name in options.parts:
        parts[name](songs)


if __name__ == "__main__":
    main()
