"""The second thesis's features beside their peers, and the reading of its tables.

Give any of `blocks`, `emobase`, `essentia` and `tables`. `emobase` needs the `opensmile` package,
which is free only for non-commercial use and which merflow does not install.
"""

import bz2
import re
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from clip_timing import cpu_seconds, describe_growth, sample_clips
from merflow.audio.signal import RATE
from merflow.datasets.feature_tables import read_features
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
from merflow.features import essentia_set
from merflow.features.blocks import extractor as block_level
from merflow.features.blocks.patterns import TEMPI
from merflow.features.emobase import extractor as our_emobase

ONION_SONGS = 109_269


def block_recipe(signal):
    """The six patterns, written plainly with librosa and a loop over blocks."""
    import librosa
    from scipy.ndimage import uniform_filter1d

    def blocks(values, size, hop):
        return [values[:, i : i + size] for i in range(0, values.shape[1] - size + 1, hop)]

    def pooled(values, edges):
        return np.array([values[a : max(b, a + 1)].mean(0) for a, b in pairwise(np.int_(edges))])

    edges = librosa.midi_to_hz(np.arange(27, 126) - 0.5) * 2048 / RATE
    levels = librosa.amplitude_to_db(pooled(np.abs(librosa.stft(signal)), edges))
    levels -= uniform_filter1d(levels.mean(axis=0), 201)
    rises = [np.sort(b) for b in blocks(np.maximum(levels[:, 3:] - levels[:, :-3], 0), 14, 5)]
    rates = np.append(TEMPI, 648) / 60 * 512 * 512 / RATE
    swings = [pooled(np.abs(np.fft.rfft(b)).T, rates) for b in blocks(levels, 512, 128)]
    wide = pooled(levels, np.linspace(0, 98, 53))
    pairs = [np.corrcoef(b)[np.triu_indices(52, 1)] for b in blocks(wide, 256, 128)]
    contrast = np.array([np.ptp(band, axis=0) for band in np.array_split(levels, 20)])
    return [
        np.percentile([np.sort(b) for b in blocks(levels, 10, 5)], 90, axis=0),
        np.percentile(rises, 90, axis=0),
        np.var(rises, axis=0),
        np.percentile(swings, 60, axis=0),
        np.median(pairs, axis=0),
        np.percentile([np.sort(b) for b in blocks(contrast, 40, 20)], 10, axis=0),
    ]


def race(extract, peer, name, clips):
    ours, our_results = cpu_seconds(extract, clips)
    theirs, their_results = cpu_seconds(peer, clips)
    print(f"CPU s a clip: merflow {ours:.3f}, {name} {theirs:.3f}, ratio {theirs / ours:.1f}")
    print(describe_growth(extract, clips, ours))
    return our_results, their_results


def blocks():
    race(block_level.extract, block_recipe, "librosa", sample_clips(6))


def emobase():
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.emobase, opensmile.FeatureLevel.Functionals)
    # openSMILE takes 16-bit samples, and decoded clips may exceed full scale.
    clips = [clip / 2 for clip in sample_clips(40)]
    ours, theirs = race(our_emobase.extract, lambda x: smile(x, RATE).ravel(), "openSMILE", clips)
    # Both list the same contours and functionals in the same order.
    ours = pd.DataFrame(ours, dtype=float)
    theirs = pd.DataFrame(theirs, columns=ours.columns)
    varying = (ours.nunique() > 1) & (theirs.nunique() > 1)
    agreement = ours.loc[:, varying].corrwith(theirs, drop=True, method="spearman")
    print(f"Spearman's correlation over {len(clips)} clips: median {agreement.median():.2f}")
    by_contour = agreement.groupby(lambda name: re.match(r"\w+\.\w+", name)[0], sort=False)
    print(by_contour.quantile([0.1, 0.5]).unstack().round(2))


def essentia():
    seconds, _ = cpu_seconds(essentia_set.extract, sample_clips(2))
    print(f"CPU s a clip: {seconds:.2f}")


def tables(rows=2000, columns=1034):
    """A made-up table as wide as `id_essentia`, with numbers of nine digits."""
    values = np.random.default_rng(0).normal(size=(rows, columns))
    ids = [f"song{row:012}" for row in range(rows)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "id_essentia.tsv.bz2")
        frame = pd.DataFrame(values, pd.Index(ids, name="id")).add_prefix("feature_")
        frame.to_csv(path, sep="\t", float_format="%.9g")
        source = Source(features=[path])
        steps = {
            "decompressing alone": lambda: bz2.decompress(path.read_bytes()),
            "pandas.read_csv": lambda: pd.read_csv(path, sep="\t"),
            "listing the songs": lambda: load_songs(source, Hashes(Path(folder, "hashes"))),
            "reading the features": lambda: read_features(source, ids),
        }
        for name, step in steps.items():
            start = time.process_time()
            step()
            seconds = time.process_time() - start
            scaled = seconds * ONION_SONGS / rows / 60
            print(f"{name}: {seconds:.2f} CPU s; in proportion, {scaled:.1f} min for Onion's rows")


def main():
    parts = {part.__name__: part for part in (blocks, emobase, essentia, tables)}
    for name in sys.argv[1:] or parts:
        print(name)
        parts[name]()


if __name__ == "__main__":
    main()
