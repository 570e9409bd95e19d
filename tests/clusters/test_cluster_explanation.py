import numpy as np
import pandas as pd
import pytest

from merflow.audio.signal import RATE
from merflow.clusters.explanation import explain
from merflow.clusters.importance import mutual_information
from merflow.clusters.labels import compare_with_labels
from merflow.clusters.lime import explain_locally
from merflow.clusters.placer import Placer
from merflow.clusters.settings import Clusters
from merflow.clusters.training import fit_placer, held_out
from merflow.clusters.words import QUALITIES, describe, pool_patterns
from merflow.errors import InputError
from merflow.features.blocks import extractor as blocks
from merflow.features.catalogue import meaning
from merflow.features.emobase import extractor as emobase
from merflow.learn.study import Cohort
from planted_clusters import MARKS, noise, planted


@pytest.fixture(scope="module")
def placer():
    return fit_placer(*planted(), seed=0)


@pytest.fixture(scope="module")
def tables(placer):
    features, truth = planted()
    return explain(features, truth, placer.scaler.transform(features), placer, Clusters())


# LIME explains one song, which by chance may be ordinary in some of its cluster's features.
@pytest.mark.parametrize(("table", "count"), [("cluster_features", MARKS), ("cluster_lime", 3)])
def test_each_cluster_is_explained_by_its_planted_features(tables, table, count):
    for cluster in range(1, 5):
        first = tables[table].query("cluster == @cluster")["feature"][:count]
        assert first.str.startswith(f"mark_{cluster}_").sum() == count


def test_mutual_information_ranks_every_planted_feature_first(tables):
    assert tables["cluster_importance"]["feature"][: 4 * MARKS].str.startswith("mark").all()


def test_xgboost_credits_the_planted_features(tables):
    pytest.importorskip("xgboost")
    gain = tables["cluster_importance"].set_index("feature")["xgboost"]
    assert gain.filter(like="mark").sum() > 0.95


def test_typical_songs_are_central_and_medians_are_in_the_features_units():
    values = np.r_[np.arange(11.0), 100 + np.arange(11.0)]
    features = pd.DataFrame({"a": values, "b": -values}, [f"s{value:.0f}" for value in values])
    partition = np.repeat([1, 2], 11)
    placer = fit_placer(features, partition, 0)
    found = explain(features, partition, features.to_numpy(), placer, Clusters(xgboost=False))
    assert found["cluster_typical"].groupby("cluster")["song"].first().tolist() == ["s5", "s105"]
    rows = found["cluster_features"].query("feature == 'a'")
    assert rows[["median", "median_elsewhere"]].to_numpy().tolist() == [[5, 105], [105, 5]]


def test_mutual_information_has_known_values():
    partition = np.repeat([1, 2, 3, 4], 500)
    random = np.random.default_rng(0)
    columns = [partition + random.random(2000), partition % 2, random.random(2000), 0 * partition]
    found = mutual_information(np.column_stack(columns), partition)
    assert found == pytest.approx([np.log(4), np.log(2), 0, 0], abs=0.01)


def test_lime_recovers_a_linear_function_of_many_features():
    slopes = np.random.default_rng(0).normal(size=1500)
    weights, fit = explain_locally(lambda songs: songs @ slopes + 7, np.ones(1500), 0)
    assert weights == pytest.approx(slopes, abs=1e-3)
    assert fit == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("x", [-2.0, 3.0])
def test_lime_gives_the_local_slope_of_a_curved_function(x):
    def curved(songs):
        return songs[:, 0] ** 2 + songs[:, 1] * songs[:, 2]

    weights, fit = explain_locally(curved, np.array([x, 1, -4, 9]), 0)
    assert weights == pytest.approx([2 * x, -4, 1, 0], abs=1e-3)
    assert 0.9 < fit < 1


def test_words_name_the_strongest_qualities_in_order():
    differences = {
        "mix.dynamics.loudness.mean": 1.0,
        "mix.timbre.brightness.mean": -2.0,
        "mix.harmony.mode.mean": -0.6,
        "mix.rhythm.tempo": 0.2,
        "mix.timbre.mfcc_3.sd": 3.0,
    }
    assert describe(differences) == "very dark, loud, rather minor"
    assert describe({"table.x": -1.0, "table.y": 0.1}) == "low table.x"
    assert "like the other songs" in describe({"table.y": 0.1})


def test_words_name_a_series_once_and_no_unit_of_an_embedding():
    series = {"mix.timbre.mfcc_3.sd": 1.2, "mix.timbre.mfcc_3.max": 1.1, "mix.form.x": -0.6}
    assert describe(series) == "high mix.timbre.mfcc_3.sd, rather low mix.form.x"
    units = {"lyrics.embedding.unit_0": -2.0, "lyrics.embedding.unit_1": 1.0}
    assert describe(units) == "very distinct in the embedding of the lyrics"


@pytest.mark.parametrize(
    ("suite", "measure", "words"),
    [
        (blocks, "blocks.timbre.spectral_pattern.bass", "very full in the bass"),
        (blocks, "blocks.timbre.delta_spectral_pattern.treble", "very smooth in the treble"),
        (blocks, "blocks.rhythm.fluctuation_pattern.midrange", "very still in the midrange"),
        (blocks, "blocks.texture.correlation_pattern", "very staggered in its parts"),
        (emobase, "emobase.timbre.zero_crossings.mean", "very dark"),
        (emobase, "emobase.melody.voicing.mean", "very clear in pitch"),
    ],
)
def test_words_tell_a_low_hum_from_bursts_of_noise(suite, measure, words):
    times = np.arange(3 * RATE) / RATE
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(times))
    hum, bursts = 0.2 * np.sin(2 * np.pi * 90 * times), 200 * hiss * (times % 0.25 < 0.05)
    features = pd.DataFrame(
        [suite.extract((sound + hiss).astype(np.float32)) for sound in (hum, bursts)], dtype=float
    ).add_prefix(measure.partition(".")[0] + ".")
    scaled = ((features - features.mean()) / features.std(ddof=0)).fillna(0)
    scores = dict(scaled.items()) | pool_patterns(scaled.columns, scaled.to_numpy())
    assert describe({measure: scores[measure][0] - scores[measure][1]}) == words


def test_a_cluster_that_differs_in_cells_of_a_pattern_is_told_by_their_register():
    notes = range(27, 125, 4)
    random = np.random.default_rng(0)
    partition = np.repeat([1, 2], 200)
    features = pd.DataFrame(
        {
            f"blocks.rhythm.fluctuation_pattern.{note}.119bpm": random.normal(size=400)
            + 3 * (note < 55) * (partition == 1)
            for note in notes
        }
    )
    placer = fit_placer(features, partition, 0)
    found = explain(features, partition, partition[:, None], placer, Clusters(xgboost=False))
    assert list(found["cluster_words"]["words"]) == [
        "very pulsing in the bass",
        "very still in the bass",
    ]


def test_every_quality_rests_on_features_that_merflow_has():
    assert [name for q in QUALITIES for name in q.features if not meaning(name)] == []


@pytest.mark.parametrize("sizes", [(90, 60), (60, 50, 40)])
def test_a_stored_placer_places_new_songs_whatever_their_columns_order(sizes, tmp_path):
    features, truth = planted(sizes)
    fit_placer(features[:100], truth[:100], 0).save(tmp_path / "clusters.npz")
    new = features.iloc[100:, ::-1].assign(song="text")
    placed = Placer.load(tmp_path / "clusters.npz").place(new)
    assert np.mean(placed["cluster"] == truth[100:]) > 0.95
    assert placed.drop(columns="cluster").sum(axis=1).to_numpy() == pytest.approx(1)
    assert placed.index.equals(new.index)


def test_a_song_without_values_is_not_placed_and_missing_features_are_named(placer):
    features = planted()[0]
    assert placer.place(pd.DataFrame([dict.fromkeys(features)]))["cluster"].tolist() == [0]
    with pytest.raises(InputError, match="such as 'noise_70'"):
        placer.place(features.drop(columns="noise_70"))


def test_without_clusters_no_song_is_placed(tmp_path):
    features = noise(30, 8)
    fit_placer(features, np.zeros(30, int), 0).save(tmp_path / "none.npz")
    assert not Placer.load(tmp_path / "none.npz").place(features)["cluster"].any()


def test_other_files_and_pickles_are_refused(placer, tmp_path):
    placer.save(tmp_path / "good.npz")
    with np.load(tmp_path / "good.npz") as arrays:
        np.savez(tmp_path / "pickled.npz", **dict(arrays) | {"clusters": np.array([{}])})
    (tmp_path / "text.npz").write_text("song\tcluster\n")
    for name in ("pickled", "text", "absent"):
        with pytest.raises(InputError, match="cannot be read"):
            Placer.load(tmp_path / f"{name}.npz")


def test_held_out_songs_cannot_be_placed_by_their_artist():
    artist = np.arange(200) // 5
    features = noise(40, 30).iloc[artist]
    partition = 1 + artist % 2
    assert np.mean(held_out(features, partition, np.arange(200), 0) == partition) > 0.95
    assert np.mean(held_out(features, partition, artist, 0) == partition) < 0.7
    assert not held_out(features, partition, 0 * artist, 0).any()


def agreement_with(kind, targets, partition):
    cohort = Cohort([""] * len(partition), kind, ("a", "b"), targets, partition, [])
    table = compare_with_labels(partition, cohort)["cluster_agreement"]
    return table.set_index(["metric", "class"])["score"]


def test_clusters_that_are_the_classes_agree_fully():
    scores = agreement_with("single", np.repeat([1, 0, 1], 10), np.repeat([1, 2, 0], 10))
    assert scores.tolist() == pytest.approx([1, 1, 1, 1])


def test_a_dimension_that_ignores_the_clusters_is_not_explained():
    partition = np.repeat([1, 2], 1000)
    # The clusters add a variance of 1 to the first dimension's own 1.
    targets = np.random.default_rng(0).normal(size=(2000, 2)) + np.outer(partition, [2, 0])
    assert agreement_with("continuous", targets, partition).tolist() == pytest.approx(
        [0.5, 0], abs=0.03
    )
