"""Lyrics: the default model's accuracy, and what Whisper hears.

python benchmarks/lyrics.py edmonds|words|instrumentals|quadrants [--model M] [--songs N]
"""

import argparse
import csv
import os
import re
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from rapidfuzz.distance import LCSseq

from clip_timing import cpu_seconds
from merflow.audio import spectral
from merflow.audio.decode import decode
from merflow.audio.pitch import track
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
from merflow.demo.compose import compose
from merflow.demo.synthesis import render
from merflow.features import lyrics as encoder
from merflow.features.standard import extractor as standard
from merflow.jobs.learning.targets import cohort_of
from merflow.learn.engine import run_unit
from merflow.learn.settings import Evaluation, units
from merflow.lyrics import transcribe as whisper
from merflow.lyrics.clean import clean
from merflow.lyrics.settings import Lyrics

EMOTIONS = ["Joy", "Trust", "Fear", "Surprise", "Sadness", "Disgust", "Anger", "Anticipation"]
# 30 s of a song of three and a half minutes.
CLIP_SHARE = 1 / 7
RESAMPLES = 2000


def data(path):
    return Path(os.environ["MERFLOW_DATA"], path)


def load(**source):
    with TemporaryDirectory() as folder:
        return load_songs(Source(**source), Hashes(Path(folder, "hashes.json")))


def edmonds_table():
    return load(labels=data("edmonds/EdmondsDance.csv"), columns={"label": EMOTIONS})


def develop_half(groups):
    """The songs on which ideas are tried: whole groups, largest first, to the smaller half."""
    sizes, chosen, totals = np.bincount(groups), [], [0, 0]
    for group in sorted(np.random.default_rng(0).permutation(len(sizes)), key=lambda g: -sizes[g]):
        half = int(totals[1] < totals[0])
        totals[half] += sizes[group]
        chosen += [group] * (half == 0)
    return np.isin(groups, chosen)


def embed(texts, model):
    weights = encoder.fetch(model)
    start = time.process_time()
    rows = [encoder.extract(text, weights=weights, device="cpu") for text in texts]
    print(f"{model}: {(time.process_time() - start) / len(texts):.3f} s a text")
    return pd.DataFrame(rows, dtype=float)


def nested(cohort, views, head):
    """The table of held-out predictions."""
    evaluation = Evaluation()
    settings = {"protocol": "nested", "model": head, "evaluation": evaluation, "dense": {"lyrics"}}
    return pd.concat(
        run_unit(cohort, views, unit=unit, **settings)["predictions"]
        for unit in units("nested", head, evaluation)
    )


def interval(values, statistic):
    """A statistic of the rows, with its 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(values), size=(RESAMPLES, len(values)))
    low, high = np.percentile([statistic(values[draw]) for draw in draws], (2.5, 97.5))
    return f"{statistic(values):.3f} ({low:.3f} to {high:.3f})"


def ratio(rows):
    return rows[:, 0].sum() / max(rows[:, 1].sum(), 1)


def edmonds(model, _songs):
    table = edmonds_table()
    features = embed([clean(song.lyrics) for song in table.songs], model or Lyrics().model)
    parts = {"all": features} | {
        part: features.filter(like=f"{part}.") for part in ("embedding", "feeling")
    }
    for name, part in parts.items():
        if len(part.columns):
            print(f"{name} features")
            score_edmonds(cohort_of(table), part, "kernel")


def score_edmonds(cohort, features, head):
    """Counts are pooled over folds and repeats. The intervals resample songs."""
    found = nested(cohort, {"lyrics": features}, head)
    true, said = found["true"].astype(float), found["predicted"].astype(float)
    counts = pd.DataFrame({"hits": 2 * true * said, "both": true + said, "wrong": true != said})
    counts = counts.assign(cells=1).groupby(found["song"].to_numpy()).sum().loc[cohort.songs]
    counts, develop = counts.to_numpy(float), develop_half(cohort.groups)
    for name, rows in (("all", counts), ("develop", counts[develop]), ("other", counts[~develop])):
        f1, loss = interval(rows[:, :2], ratio), interval(rows[:, 2:], ratio)
        print(f"{head}, {name}: micro F1 {f1}, Hamming loss {loss}")


def vocals_of(mix):
    return spectral.separate(mix, track(mix)).vocals


def listener(model):
    weights = whisper.fetch(model or Lyrics().whisper)
    return lambda signal: whisper.transcribe(signal, weights=weights, device="cpu")


def sample(items, count):
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))[:count]]


def split_words(text):
    return re.findall(r"\w+", text.lower().replace("'", ""))


def passage_recall(heard, lyrics):
    """The share heard, in order, of the best-matching passage of a clip's usual length."""
    length = max(1, round(CLIP_SHARE * len(lyrics)))
    starts = range(len(lyrics) - length + 1)
    return max(LCSseq.similarity(heard, lyrics[start:][:length]) for start in starts) / length


def score_words(name, transcripts, lyrics):
    """Chance is the same score against the next song's lyrics."""
    heard = [split_words(text) for text in transcripts]
    print(f"{name}: {sum(map(bool, heard))} of {len(heard)} clips, {sum(map(len, heard))} words")
    for against, texts in (("own lyrics", lyrics), ("chance", lyrics[1:] + lyrics[:1])):
        pairs = list(zip(heard, map(split_words, texts), strict=True))
        found = np.array([(sum(word in sung for word in said), len(said)) for said, sung in pairs])
        recall = np.array([passage_recall(*pair) for pair in pairs])
        print(f"  {against}: found {interval(found, ratio)}, recall {interval(recall, np.mean)}")


def mirex_sample(count):
    """Clips whose songs have lyrics, and those lyrics."""
    texts = {
        data(f"mirex/audio/{file.stem}.opus"): clean(file.read_text(encoding="utf-8"))
        for file in sorted(data("mirex/lyrics").glob("*.txt"))
    }
    chosen = sample([path for path, text in texts.items() if text and path.exists()], count)
    return chosen, [texts[path] for path in chosen]


def words(model, songs):
    hear, (paths, lyrics) = listener(model), mirex_sample(songs or 40)
    mixes = [decode(path).signal for path in paths]
    for name, signals in (("mix", mixes), ("vocals", [vocals_of(mix) for mix in mixes])):
        seconds, transcripts = cpu_seconds(hear, signals)
        score_words(f"{name}, {seconds:.2f} s a clip", transcripts, lyrics)


def instrumental(seed):
    """A synthetic song. Odd seeds keep the tune, which is sung on vowels."""
    parts = render(compose(f"Q{seed // 2 % 4 + 1}", seed, 30), seed)
    return sum(sound for part, sound in parts.items() if part != "vocals" or seed % 2)


def instrumentals(model, songs):
    hear = listener(model)
    heard = [hear(vocals_of(instrumental(seed))) for seed in range(songs or 8)]
    print(f"{sum(map(bool, heard))} of {len(heard)} songs without words were given some: {heard}")


def quadrants(model, songs):
    """Q3 against Q4 on 4QAED's develop half, from transcripts, the mix's features, and both."""
    with data("4qaed-halves.csv").open() as file:
        develop = {row["Song"] for row in csv.DictReader(file) if row["Half"] == "develop"}
    table = load(audio=data("4qaed"))
    calm = [song for song in table.songs if song.id in develop and song.label in ("Q3", "Q4")]
    table = replace(table, songs=sample(calm, songs or len(calm)), classes=("Q3", "Q4"))
    hear, cohort = listener(model), cohort_of(table)
    mixes = (decode(song.files["audio"]).signal for song in table.songs)
    heard = [(hear(vocals_of(mix)), standard.extract(mix)) for mix in mixes]
    texts, sound = zip(*heard, strict=True)
    print(f"{sum(map(bool, texts))} of {len(texts)} clips have words")
    both = {"lyrics": embed(texts, Lyrics().model), "audio": pd.DataFrame(sound, dtype=float)}
    right = {}
    for names in (["lyrics"], ["audio"], ["audio", "lyrics"]):
        found = nested(cohort, {name: both[name] for name in names}, "kernel")
        by_song = (found["true"] == found["predicted"]).groupby(found["song"].to_numpy()).mean()
        right[" and ".join(names)] = by_song.to_numpy()
    right["gain from lyrics"] = right["audio and lyrics"] - right["audio"]
    for name, values in right.items():
        print(f"{name}: accuracy {interval(values, np.mean)}")


def main():
    tasks = {task.__name__: task for task in (edmonds, words, instrumentals, quadrants)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--model", help="the encoder or the Whisper model")
    parser.add_argument("--songs", type=int, help="the size of the sample")
    arguments = parser.parse_args()
    tasks[arguments.task](arguments.model, arguments.songs)


if __name__ == "__main__":
    main()
