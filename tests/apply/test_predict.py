"""A model of audio, from Python and from the command line."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import mutagen
import numpy as np
import pandas as pd
import pytest
import soundfile

import merflow
from merflow.apply.library import read_library
from merflow.audio.signal import RATE
from merflow.cli import main
from merflow.errors import InputError
from merflow.jobs.songs import song
from trained_models import altered, train


def samples(study, *numbers):
    return np.concatenate([soundfile.read(study.songs / f"song-{n}.wav")[0] for n in numbers])


def predict(capsys, study, *words):
    """The exit status, standard output and standard error."""
    options = ["--cores", "1", "--cache", study.results]
    status = main(["predict", *map(str, [study.model, *words, *options])])
    return status, *capsys.readouterr()


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


@pytest.fixture
def computed(monkeypatch):
    """The names of the stages that run in this process."""
    names, compute = [], song.run_stage
    monkeypatch.setattr(
        song, "run_stage", lambda *a, **k: (names.append(k["stage"].name), compute(*a, **k))
    )
    return names


def test_features_at_prediction_equal_the_workflows(study):
    model = merflow.load_model(study.model)
    features = model.features(study.songs / "song-3.wav")
    stored = pd.read_parquet(study.features).set_index("song").loc[["song-3"], features.columns]
    assert len(model.description.ingredients) == 9
    np.testing.assert_array_equal(features, stored)


def test_a_window_has_the_features_of_the_same_music_as_a_clip(study):
    soundfile.write("long.wav", samples(study, 0, 1), RATE, subtype="FLOAT")
    features = merflow.load_model(study.model).features("long.wav", cores=1)
    stored = pd.read_parquet(study.features).set_index("song")
    assert list(features.index) == [("long.wav", 0), ("long.wav", 3)]
    np.testing.assert_array_equal(features, stored.loc[["song-0", "song-1"], features.columns])


def test_a_moved_song_and_a_studied_one_are_not_computed_again(study, computed):
    merflow.load_model(study.model, cache=study.results).predict(study.songs / "song-0.wav")
    assert computed == []
    merflow.load_model(study.model).predict(study.songs / "song-0.wav")
    assert "stems.spectral" in computed
    computed.clear()
    merflow.load_model(study.model).predict(shutil.copy(study.songs / "song-0.wav", "moved.wav"))
    assert computed == []
    assert not list(Path("cache").rglob("*.flac"))


def test_a_folder_is_labelled_on_several_cores_past_its_bad_files(study):
    Path("music/=a").mkdir(parents=True)
    shutil.copy(study.songs / "song-0.wav", "music/=a/it's $(快乐).WAV")
    shutil.copy(study.songs / "song-1.wav", "music/z.wav")
    Path("music/page.mp3").write_text("<html>")
    Path("music/._z.wav").write_text("hidden")
    Path("music/gone.wav").symlink_to("nowhere")
    soundfile.write("music/silent.wav", np.zeros(2 * RATE), RATE)
    words = ["predict", study.model, "=a", ".", "absent", "--cores", "2", "--cache", study.results]
    done = subprocess.run(
        [sys.executable, "-m", "merflow", *words], cwd="music", capture_output=True, text=True
    )
    answers = table(done.stdout)
    assert done.returncode == 0
    assert list(answers) == ["path", "label", "Q1", "Q3"]
    assert list(answers["path"]) == ["'=a/it's $(快乐).WAV", "z.wav"]
    assert list(answers["label"]) == ["Q1", "Q3"]
    assert answers[["Q1", "Q3"]].sum(axis=1).tolist() == pytest.approx([1, 1], abs=1e-5)
    skipped = [line for line in done.stderr.splitlines() if line.startswith("Skipped")]
    assert [line.split()[1] for line in skipped] == [
        "absent:", "gone.wav:", "page.mp3:", "silent.wav:",
    ]  # fmt: skip


def test_with_no_song_to_judge_the_command_fails_and_python_raises(study, capsys):
    Path("words.txt").write_text("la la")
    status, out, err = predict(capsys, study, "words.txt", "--format", "json")
    assert (status, json.loads(out)) == (1, [])
    assert "the model reads audio" in err
    with pytest.raises(InputError, match="the model reads audio"):
        merflow.load_model(study.model).predict("words.txt")


def test_a_timeline_changes_at_the_joint_and_passes_over_silence(study, capsys):
    song = np.concatenate([samples(study, 0), np.zeros(3 * RATE), samples(study, 1)])
    soundfile.write("<b>.wav", song, RATE, subtype="FLOAT")
    _, out, _ = predict(capsys, study, "<b>.wav", "--timeline", "--step", "3")
    rows = table(out)[["start", "end", "label"]].to_numpy().tolist()
    assert rows == [[0, 3, "Q1"], [6, 9, "Q3"]]
    words = set(ElementTree.parse("timelines/<b>.svg").getroot().itertext())
    assert {"<b>", "Q1 happy", "Q3 sad"} <= words


def test_explanations_name_features_with_their_meaning_and_side(study, capsys):
    path = study.songs / "song-0.wav"
    (record,) = json.loads(predict(capsys, study, path, "--explain", "--format", "json")[1])
    assert record["label"] == "Q1"
    assert len(record["because"]) == 3
    for reason in record["because"]:
        assert reason["meaning"]
        side = "high" if reason["value"] > reason["median"] else "low"
        assert reason["words"].startswith(f"{reason['feature'].split('.')[1]}: {side} ")


def test_tags_are_written_only_on_request_and_name_the_librarys_songs(study, capsys):
    soundfile.write("a.flac", samples(study, 1), RATE)
    tags = mutagen.File("a.flac")
    tags.update({"artist": "Ann feat. Bo", "title": "Rain"})
    tags.save()
    before = Path("a.flac").read_bytes()
    predict(capsys, study, "a.flac")
    assert Path("a.flac").read_bytes() == before
    predict(capsys, study, "a.flac", "--write-tags", "--library", "songs.json")
    assert mutagen.File("a.flac")["mood"] == ["sad"]
    (track,) = read_library(Path("songs.json")).tracks
    assert (track.name, track.artists, track.labels) == (
        "Ann feat. Bo - Rain",
        ["ann", "bo"],
        ["Q3"],
    )


def test_a_library_grows_loses_deleted_files_and_overwrites_nothing_else(study, capsys):
    for number in range(3):
        shutil.copy(study.songs / f"song-{number}.wav", f"{number}.wav")
    predict(capsys, study, "0.wav", "1.wav", "--library", "songs.json")
    Path("0.wav").unlink()
    predict(capsys, study, "2.wav", "--library", "songs.json")
    assert [track.name for track in read_library(Path("songs.json")).tracks] == ["1", "2"]
    Path("notes.json").write_text("{}")
    status, _, err = predict(capsys, study, "2.wav", "--library", "notes.json")
    assert (status, Path("notes.json").read_text()) == (1, "{}")
    assert "not a merflow library" in err


def test_only_the_extractors_that_the_model_uses_run(study, computed):
    dataset = {
        "audio": study.songs, "labels": study.songs / "labels.csv", "separator": "spectral",
        "feature_sets": ["few"],
    }  # fmt: skip
    few = {"few": {"include": ["all"], "columns": ["mix.dynamics.*"]}}
    path, _ = train(study.results.parent, dataset, feature_sets=few)
    computed.clear()
    merflow.load_model(path).predict(study.songs / "song-0.wav")
    assert "standard.mix" in computed
    assert not [name for name in computed if "spectral" in name]


def renew(content):
    for part in content["ingredients"]:
        part["fingerprint"] += "0" * (part["name"] in ("mix.standard", "percussion"))


def test_an_extractor_that_changed_but_gives_the_same_is_named_and_used(study):
    path = study.songs / "song-0.wav"
    model = merflow.load_model(altered(study.model, Path("m"), renew), cache=study.results)
    with pytest.warns(UserWarning, match="changed since training.*mix.standard, percussion"):
        answer = model.predict(path)
    assert answer.equals(merflow.load_model(study.model, cache=study.results).predict(path))
