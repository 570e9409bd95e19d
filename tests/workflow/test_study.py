"""Whole studies, as a user starts them."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import merflow
from merflow.audio.signal import RATE
from merflow.errors import InputError
from tiny_demucs import write_tiny_demucs
from tiny_encoders import write_tiny_encoder
from workflows import QUICK, Project, write_song, write_songs

ODD = ["it's $(touch hacked) {x}", "-ünï 歌", "=cmd()", "001"]


def features_of(project, dataset="study"):
    return pd.read_parquet(project.folder / "results" / dataset / "features.parquet").set_index(
        "song"
    )


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """Class folders with odd names, bad files and a copy, taken from `init` to the report."""
    project = Project(tmp_path_factory.mktemp("untidy"))
    music = project.folder / "my music"
    for seed in range(8):
        folder, mood = ("<b>sad", "Q3") if seed % 2 else ("happy", "Q1")
        name = ODD[seed] if seed < len(ODD) else f"song-{seed}"
        write_song(music / folder / f"{name}.wav", mood, seed, seconds=7 if seed == 4 else 2)
    samples, _ = soundfile.read(music / "happy" / "song-4.wav")
    soundfile.write(music / "happy" / "copy.flac", samples[1000:] / 2, RATE)
    soundfile.write(music / "happy" / "silence.wav", np.zeros(2 * RATE), RATE)
    (music / "happy" / "page.mp3").write_text("<html>Not found</html>")
    (music / "happy" / "._song-4.wav").write_text("hidden")
    project.merflow("init", "my music")
    config = project.folder / "config.yaml"
    text = config.read_text().replace("# separator", "separator").partition("evaluation")[0]
    config.write_text(f"{text}evaluation: {QUICK}\n")
    project.checked = project.merflow("check").stdout
    project.console = project.merflow("run", "--cores", "2", "--resources", "gpu=3").stderr
    return project


def test_check_shows_the_classes_and_the_plan(untidy):
    assert "<b>sad (4), happy (7)" in untidy.checked
    assert "stems.spectral" in untidy.checked


def test_bad_files_are_named_everywhere_and_the_rest_go_on(untidy):
    page = (untidy.folder / "results/my-music/report.html").read_text()
    skipped = untidy.table("skipped", "my-music").set_index("song")["reason"]
    assert set(skipped.index) == {"silence", "page"}
    assert "silent" in skipped["silence"]
    assert "silence.wav" in untidy.console
    assert page.index("silence") < page.index("<main>")
    assert len(untidy.table("songs", "my-music")) == len(features_of(untidy, "my-music")) == 9


def test_odd_names_stay_text(untidy):
    assert set(ODD) < set(untidy.table("songs", "my-music")["song"])
    assert not list(untidy.folder.rglob("hacked"))
    assert "<b>sad" not in (untidy.folder / "results/my-music/report.html").read_text()
    assert "\n=cmd" not in (untidy.folder / "results/my-music/songs.tsv").read_text()


def test_copies_of_a_recording_share_a_fold_and_are_named(untidy):
    folds = untidy.table("folds", "my-music").set_index("song")["fold"]
    assert folds["copy"] == folds["song-4"]
    assert "same recording" in (untidy.folder / "results/my-music/report.html").read_text()


def test_python_gives_the_workflows_features_from_a_file_or_an_array(untidy):
    file = next(untidy.folder.glob("my music/*/001.wav"))
    row = features_of(untidy, "my-music").loc["001"]
    extracted = merflow.extract(file)
    assert extracted == {name: None if np.isnan(value) else value for name, value in row.items()}
    samples, rate = soundfile.read(file)
    assert merflow.extract(np.stack([samples, samples]), rate=rate) == extracted
    with pytest.raises(InputError, match="silent"):
        merflow.extract(np.zeros(2 * RATE))


def test_init_never_overwrites_a_config(untidy):
    before = (untidy.folder / "config.yaml").read_text()
    assert "exists" in untidy.merflow("init", "my music", check=False).stderr
    assert (untidy.folder / "config.yaml").read_text() == before


def test_too_many_bad_files_stop_the_run(project):
    write_songs(project.folder / "songs", 14, seconds=1.0)
    for number in range(6):
        (project.folder / "songs" / f"song-{number}.wav").write_text(f"junk {number}")
    project.configure({"feature_sets": ["mix.standard"]})
    done = project.snakemake(check=False)
    assert done.returncode
    assert "6 of 14 songs cannot be used" in done.stderr
    assert not (project.folder / "results/study/report.html").exists()


def test_a_bug_in_an_extractor_fails_its_job_and_is_not_stored(project):
    write_songs(project.folder / "songs", 1)
    (project.folder / "buggy.py").write_text("def extract(mix):\n    return {'x': 1 / 0}\n")
    project.configure({"labels": None, "feature_sets": ["buggy"]}, extractors=["buggy.py"])
    done = project.snakemake(check=False)
    assert done.returncode
    assert 'buggy.py", line 2' in done.stderr
    assert not list(project.folder.glob("results/songs/*/own.buggy*"))


def test_demucs_and_an_encoder_run_from_folders_and_unlabelled_songs_give_a_table(project):
    write_songs(project.folder / "songs", 2)
    project.configure(
        {"labels": None, "separator": None, "feature_sets": ["percussion", "vocals.embedding"]},
        demucs={"model": write_tiny_demucs(project.folder / "demucs")},
        embedding={"model": write_tiny_encoder(project.folder / "encoder")},
    )
    done = project.snakemake("--resources", "gpu=3")
    assert done.stderr.count("run on the CPU") == 1
    table = features_of(project)
    assert table.filter(like="vocals.embedding.").notna().all().all()
    assert {name.partition(".")[0] for name in table} == {"percussion", "vocals"}
    assert "demucs" in (project.folder / "results/study/report.html").read_text()
    assert not (project.folder / "results/study/scores.tsv").exists()


def test_training_on_another_dataset_leaves_out_what_the_two_share(project):
    write_songs(project.folder / "songs", 12)
    (project.folder / "test").mkdir()
    shutil.copy(project.folder / "songs/song-0.wav", project.folder / "test/renamed.wav")
    for seed, mood in ((21, "Q3"), (22, "Q1"), (23, "Q3")):
        write_song(project.folder / f"test/song-{seed}.wav", mood, seed)
    (project.folder / "test/labels.csv").write_text(
        "song,label,artist\nrenamed,Q1,x\nsong-21,Q3,artist-1\nsong-22,Q1,y\nsong-23,Q3,z\n"
    )
    datasets = {
        name: {"audio": folder, "labels": f"{folder}/labels.csv", "feature_sets": ["mix.standard"]}
        for name, folder in (("study", "songs"), ("other", "test"))
    }
    datasets["other"]["train_on"] = "study"
    project.configure(datasets=datasets)
    project.snakemake()
    songs = set(project.table("songs", "other")["song"])
    assert {f"study/song-{n}" for n in range(12)} - songs == {"study/song-0", "study/song-1"}
    assert set(project.table("scores", "other")["protocol"]) == {"split"}
    assert set(project.table("folds", "other")["song"]) == {
        "renamed",
        "song-21",
        "song-22",
        "song-23",
    }
    assert "other/report.html" in (project.folder / "results/comparison.html").read_text()


def test_the_authors_table_scores_as_published_and_shuffled_labels_at_chance(project, data):
    table = data / "4qaed-features" / "top100_features.csv"
    labels = pd.read_csv(data / "4qaed" / "panda_dataset_taffc_metadata.csv")
    labels["Mood"] = np.random.default_rng(0).permutation(labels["Quadrant"])
    labels[["Song", "Artist", "Mood"]].to_csv(project.folder / "shuffled.csv", index=False)
    shuffled = {"features": str(table), "labels": "shuffled.csv", "columns": {"label": "Mood"}}
    project.configure(
        datasets={"study": {"features": str(table)}, "shuffled": shuffled},
        evaluation={"repeats": 1, "trials": 20, "top_x": [20, 100]},
    )
    project.snakemake()

    def f1(dataset, protocol):
        rows = project.table("scores", dataset).query("feature_set == 'table' and metric == 'f1'")
        return rows.set_index(["protocol", "class"])["mean"][protocol, "all"]

    assert f1("study", "published") == pytest.approx(0.755, abs=0.02)
    assert f1("shuffled", "nested") == pytest.approx(0.25, abs=0.05)


def test_one_datasets_model_labels_another_and_every_product_says_so(project):
    words = {"glad": "sun dance smile love", "sad": "rain tears alone grey"}
    rows = [
        (f"s{n}", mood, f"a{n}", f"{words[mood]} verse{n}")
        for n in range(16)
        for mood in [list(words)[n % 2]]
    ]
    pd.DataFrame(rows, columns=["song", "label", "artist", "lyrics"]).to_csv(
        project.folder / "known.csv", index=False
    )
    (project.folder / "lyrics").mkdir()
    for n in range(8):
        (project.folder / f"lyrics/{n}.txt").write_text(
            f"[Chorus]<br>{words[list(words)[n % 2]]} line{n}"
        )
    (project.folder / "lyrics/8.txt").write_text("[Instrumental]")
    known = {"labels": "known.csv", "models": ["tfidf"]}
    project.configure(
        datasets={
            "known": known,
            "study": {"lyrics": "lyrics", "labels_from": "known", "models": ["tfidf"]},
        }
    )
    project.snakemake()
    labels = project.table("labels")
    assert list(labels["label"]) == ["glad", "sad"] * 4
    assert (labels["p_glad"] + labels["p_sad"]).round(3).eq(1).all()
    assert list(project.table("skipped")["song"]) == ["8"]
    assert merflow.load_model(
        project.folder / "results/study/model.merflow"
    ).description.label_sources
    said = "model-labelled, by tfidf on the lyrics of known, whose f1 there is 1.00"
    assert said in (project.folder / "results/study/report.html").read_text()

    shutil.copy(project.folder / "results/study/labels.tsv", project.folder)
    project.configure(
        datasets={"later": {"lyrics": "lyrics", "labels": "labels.tsv", "models": ["tfidf"]}}
    )
    project.snakemake()
    assert said in (project.folder / "results/later/report.html").read_text()
