"""Inputs of a usual size and of ten times that. Each function takes whether the large is wanted."""

import csv
import os
import tempfile
from functools import cache
from pathlib import Path

import mido
import numpy as np
import pandas as pd
import soundfile
import soxr
import yaml

from merflow.audio.decode import decode
from merflow.audio.signal import RATE
from merflow.learn.study import Cohort
from merflow.lyrics.clean import clean

TIMES = 10
SMALL_INPUTS = 3
ROWS, COLUMNS = 900, 300
CLASSES = ("Q1", "Q2", "Q3", "Q4")
FACTORS = 200
CD_RATE = 44_100
_SCRATCH = tempfile.TemporaryDirectory()


def data(*names):
    return Path(os.environ["MERFLOW_DATA"], *names).absolute()


def new_folder():
    """It lasts until the benchmark ends."""
    return Path(tempfile.mkdtemp(dir=_SCRATCH.name))


def project(dataset, folder=None, **sections):
    """A folder whose `config.yaml` has one dataset, `study`."""
    folder = folder or new_folder()
    folder.mkdir(parents=True, exist_ok=True)
    config = {"datasets": {"study": {"separator": "spectral"} | dataset}} | sections
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


def rows(large):
    return ROWS * TIMES**large


def mirex(kind, count=TIMES):
    """Files spread evenly over the MIREX-like set."""
    files = sorted(data("mirex", kind).iterdir())
    return files[:: len(files) // count][:count]


@cache
def mp3s(large):
    """Clips of 30 s, or one song joined from ten, as 44.1 kHz stereo MP3 at about 190 kbit/s."""
    clips = [np.resize(decode(path).signal, 30 * RATE) for path in mirex("audio")]
    paths = []
    for signal in [np.concatenate(clips)] if large else clips[:SMALL_INPUTS]:
        left = soxr.resample(signal / 2, RATE, CD_RATE)
        # The clips are mono, and equal channels would leave the decoder half of its work.
        stereo = np.column_stack([left, 0.8 * left + 0.2 * np.roll(left, 441)])
        paths.append(new_folder() / "song.mp3")
        soundfile.write(paths[-1], stereo, CD_RATE, bitrate_mode="CONSTANT", compression_level=0.45)
    return paths


@cache
def signals(large):
    return [decode(path).signal for path in mp3s(large)]


@cache
def midis(large):
    """Arrangements of whole songs, or the same played ten times."""
    if not large:
        return mirex("midi", SMALL_INPUTS)
    paths = []
    for path in midis(False):
        file = mido.MidiFile(path, clip=True)
        ticks = [sum(message.time for message in track) for track in file.tracks]
        for track, length in zip(file.tracks, ticks, strict=True):
            track[:] = [*track, mido.MetaMessage("end_of_track", time=max(ticks) - length)] * TIMES
        paths.append(new_folder() / path.name)
        file.save(paths[-1])
    return paths


@cache
def lyrics(large):
    """Ten lyrics, or one joined from them."""
    texts = [clean(path.read_text(encoding="utf-8")) for path in mirex("lyrics")]
    return ["\n".join(texts)] if large else texts


def cohort(classes, targets):
    songs = np.arange(len(targets))
    return Cohort([*map(str, songs)], "single", tuple(classes), targets, songs, [])


@cache
def labelled_lyrics(songs):
    """A sample of MoodyLyrics: the cohort, and its view of text."""
    with data("moodylyrics", "moodylyrics4q.csv").open(encoding="utf-8") as file:
        table = pd.DataFrame(csv.DictReader(file)).sample(songs, random_state=0, ignore_index=True)
    targets, classes = pd.factorize(table["Mood"], sort=True)
    return cohort(classes, targets), pd.DataFrame({"text": table["Lyrics"].map(clean)})


def labelled_table(songs, features):
    """A cohort, and noisy, skewed readings of hidden factors, a few of which tell the class."""
    random = np.random.default_rng(0)
    means = random.normal(size=(len(CLASSES), FACTORS)) * 0.6 * 0.9 ** np.arange(FACTORS)
    targets = random.integers(len(CLASSES), size=songs)
    hidden = random.normal(size=(songs, FACTORS)) + means[targets]
    values = random.normal(size=(songs, features)) * random.uniform(0.2, 2, features)
    values += hidden[:, random.integers(FACTORS, size=features)]
    values[:, ::3] = np.exp(values[:, ::3])
    values[::20, ::10] = np.nan
    return cohort(CLASSES, targets), pd.DataFrame(values).add_prefix("f")


@cache
def tables(large):
    return [labelled_table(rows(large), COLUMNS)]


def clustered_table(songs, features, clusters=7, factors=100):
    """Noisy, skewed readings of hidden factors, in which clusters lie apart, and those clusters."""
    random = np.random.default_rng(0)
    truth = random.integers(clusters, size=songs)
    hidden = random.normal(size=(songs, factors))
    hidden += random.normal(size=(clusters, factors))[truth] * 0.5
    values = random.standard_normal((songs, features), np.float32)
    values += hidden.astype(np.float32)[:, random.integers(factors, size=features)]
    values[:, ::3] = np.exp(values[:, ::3])
    values[::20, ::10] = np.nan
    return pd.DataFrame(values, [f"s{row:06}" for row in range(songs)]).add_prefix("f"), truth
