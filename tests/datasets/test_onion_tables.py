"""config/onion.yaml on made-up tables with the shapes and names of Music4All-Onion's."""

import bz2
import re

import numpy as np
import pytest

from merflow.config import WORKFLOW, load_config, read_yaml
from merflow.datasets.feature_tables import read_features
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
from merflow.features.essentia_set import descriptors
from merflow.jobs.selection import matches
from merflow.jobs.songs.feature_sets import FeatureSets
from merflow.jobs.songs.stages import Pretrained

IDS = ["0009fFIM1eYThaPg", "0010xmHR6UICBOYT", "1e50000000000000"]
FUNCTIONALS = """max min range maxPos minPos amean linregc1 linregc2 linregerrA linregerrQ stddev
    skewness kurtosis quartile1 quartile2 quartile3 iqr1-2 iqr2-3 iqr1-3"""


def emobase(*contours, indices=("",)):
    return [
        f"{contour}_sma{delta}{index}_{functional}"
        for delta in ("", "_de")
        for contour in contours
        for index in indices
        for functional in FUNCTIONALS.split()
    ]


HEADERS = {
    "id_essentia": [
        name + ending
        for name, _, shape in descriptors()
        for ending in ([f"_{index}" for index in range(*shape)] if shape else [""])
    ],
    "id_emobase_f0_stats": emobase("F0", "F0env"),
    "id_emobase_voice_stats": emobase("voiceProb"),
    "id_emobase_mfcc_stats": emobase("mfcc", indices=[f"[{i}]" for i in range(1, 13)]),
    "id_emobase_lsp_stats": emobase("lspFreq", indices=[f"[{i}]" for i in range(8)]),
    "id_blf_spectralcontrast": [f"BLF_spec_ctrs{i}" for i in range(800)],
}


def write_table(path, header, ids):
    """Each cell is its song's place in IDS, plus its column's as a decimal."""
    rows = [[song, *(f"{IDS.index(song)}.{i:04}" for i in range(len(header)))] for song in ids]
    text = "".join("\t".join(row) + "\n" for row in [["id", *header], *rows])
    path.write_bytes(bz2.compress(text.encode()))


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "onion").mkdir()
    for name, header in HEADERS.items():
        write_table(tmp_path / "onion" / f"{name}.tsv.bz2", header, IDS)
    return load_config(read_yaml(WORKFLOW / "config" / "onion.yaml"))


@pytest.fixture
def kept(config, tmp_path):
    """The columns of each of the example's sets."""
    dataset = config.datasets["onion"]
    hashes = Hashes(tmp_path / "hashes")
    songs = load_songs(dataset, hashes).songs
    columns = read_features(dataset, [song.id for song in songs]).add_prefix("table.").columns
    sets = FeatureSets(Pretrained(config, hashes, tmp_path), dataset, {"features"})
    return {
        name: {c for part in sets.parts(name) for c in columns if matches(c, part.patterns)}
        for name in sets.names()
    }


def test_the_sets_have_the_sizes_that_the_thesis_gives(kept):
    sizes = {name: len(columns) for name, columns in kept.items()}
    assert sizes == {"selection": 2441, "general": 56, "block_level": 2385}
    assert kept["general"] | kept["block_level"] == kept["selection"]


def test_features_that_the_thesis_names_are_in_the_part_where_it_names_them(kept):
    bare = {name: {column.split(".", 2)[2] for column in own} for name, own in kept.items()}
    assert bare["general"] >= {
        "lowlevel.dissonance.mean",
        "lowlevel.erbbands_spread.stdev",
        "rhythm.bpm_histogram_first_peak_weight",
        "voiceProb_sma_amean",
        "voiceProb_sma_de_linregerrQ",
    }
    assert bare["block_level"] >= {
        "lowlevel.spectral_contrast_valleys.mean_0",
        "rhythm.bpm_histogram_120",
        "F0env_sma_amean",
    }
    assert not any(re.search(r"\d", name) for name in bare["general"])


def test_the_widest_table_joins_another_whose_rows_are_in_another_order(tmp_path):
    paths = [tmp_path / "id_blf_logfluc.tsv.bz2", tmp_path / "id_emobase_voice_stats.tsv.bz2"]
    write_table(paths[0], [f"rate{i}" for i in range(3626)], IDS)
    write_table(paths[1], emobase("voiceProb"), IDS[:0:-1])
    features = read_features(Source(features=paths), IDS)
    assert features.shape == (3, 3626 + 38)
    assert list(features["id_blf_logfluc.rate3625"]) == [0.3625, 1.3625, 2.3625]
    voicing = features["id_emobase_voice_stats.voiceProb_sma_min"]
    np.testing.assert_array_equal(voicing, [np.nan, 1.0001, 2.0001])
