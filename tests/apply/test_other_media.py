"""Models of tables, MIDI, lyrics and several media, and of users' own extractors and weights."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import merflow
from audio_files import tone
from merflow.apply.excerpts import together
from merflow.audio.midi import write_midi
from merflow.audio.signal import RATE
from merflow.cli import main
from merflow.demo.compose import compose
from merflow.errors import InputError
from merflow.jobs import fingerprint
from trained_models import altered, train

WORDS = {"glad": "sun dance smile joy shine", "low": "rain tears grave cold alone"}


def write_table(path, songs, seed):
    """`tempo` decides arousal and the class, `mode` decides valence, and `noise` nothing."""
    columns = np.random.default_rng(seed).normal(size=(songs, 3))
    frame = pd.DataFrame(columns, columns=["tempo", "mode", "noise"])
    frame.insert(0, "song", [f"{seed}{number:02}" for number in range(songs)])
    frame.to_csv(path, index=False)
    return frame.assign(
        arousal=5 + frame["tempo"], valence=5 + frame["mode"],
        label=np.where(frame["tempo"] > 0, "fast", "slow"),
        lively=(frame["tempo"] > 0) * 1, bright=(frame["mode"] > 0) * 1,
    )  # fmt: skip


def table_model(folder, label):
    write_table(folder / "old.csv", 80, 0).drop(columns=["tempo", "mode", "noise"]).to_csv(
        folder / "labels.csv", index=False
    )
    dataset = {"features": "old.csv", "labels": "labels.csv", "columns": {"label": label}}
    return merflow.load_model(train(folder, dataset | {"models": ["logistic"]})[0])


def test_a_model_of_a_table_labels_a_table_and_names_the_column_that_decided(tmp_path):
    model, truth = table_model(tmp_path, "label"), write_table("new.csv", 30, 1)
    answers = model.predict("new.csv", explain=True)
    clear = truth["tempo"].abs() > 0.5
    assert list(answers["path"]) == list(truth["song"])
    assert list(answers["label"][clear]) == list(truth["label"][clear])
    first = answers["because"].str.partition(";")[0][clear]
    assert list(first) == ["high tempo" if t > 0 else "low tempo" for t in truth["tempo"][clear]]
    truth.drop(columns="tempo").to_csv("lacking.csv", index=False)
    with pytest.raises(InputError, match="needs the columns 'tempo'"):
        model.predict("lacking.csv")
    with pytest.raises(InputError, match="a timeline needs"):
        model.timeline("new.csv")


def test_a_long_table_gets_each_rows_own_answer_and_loses_only_its_empty_row(tmp_path):
    model, rows = table_model(tmp_path, "label"), write_table("new.csv", 2500, 1)
    rows.loc[1200, ["tempo", "mode", "noise"]] = np.nan
    rows[["song", "tempo", "mode", "noise"]].to_csv("new.csv", index=False)
    with pytest.warns(UserWarning, match="11200: its row is empty"):
        answers = model.predict("new.csv").set_index("path")
    assert len(answers) == 2499
    for at in (0, 999, 1000, 1201, 2499):
        alone = model.predict_features(rows.loc[[at]].add_prefix("table."))
        assert answers.loc[rows["song"][at], "fast"] == pytest.approx(alone["fast"][at], abs=1e-5)


def test_continuous_values_come_back_in_their_own_units(tmp_path):
    model, truth = table_model(tmp_path, ["valence", "arousal"]), write_table("new.csv", 30, 1)
    answers = model.predict("new.csv")
    assert list(answers) == ["path", "valence", "arousal"]
    assert (answers["arousal"] - truth["arousal"]).abs().median() < 0.2


def test_a_song_gets_all_of_its_labels(tmp_path):
    model = table_model(tmp_path, ["lively", "bright"])
    Path("new.csv").write_text("song,tempo,mode,noise\na,2,2,0\nb,2,-2,0\nc,-2,-2,0\n")
    assert list(model.predict("new.csv")["label"]) == ["lively;bright", "lively", ""]


def write_lyrics(folder, count):
    for number in range(count):
        mood = list(WORDS)[number % 2]
        words = np.random.default_rng(number).choice(WORDS[mood].split(), 20)
        (folder / mood).mkdir(parents=True, exist_ok=True)
        (folder / mood / f"song-{number}.txt").write_text(" ".join(words))


def test_a_model_of_text_reads_lyrics_and_skips_what_has_none(tmp_path):
    write_lyrics(tmp_path / "lyrics", 16)
    model = merflow.load_model(train(tmp_path, {"lyrics": "lyrics", "models": ["tfidf"]})[0])
    Path("a.lrc").write_text("[00:01.00]Cold rain, tears\r\n")
    Path("b.txt").write_text("[Chorus]\nSmile and dance in the sun")
    Path("c.txt").write_text("")
    with pytest.warns(UserWarning, match="Skipped c.txt"):
        answers = pd.concat(model.predict(["c.txt", n], explain=True) for n in ("a.lrc", "b.txt"))
    assert list(answers["label"]) == ["low", "glad"]
    assert list(answers["because"]) == ["the lyrics"] * 2


def write_piece(path, mood, seed, seconds):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_midi(path, together(list(compose(mood, seed, seconds).values())))


def test_a_long_midi_file_is_judged_in_windows(tmp_path):
    for seed in range(12):
        write_piece(
            tmp_path / "midi" / (mood := ("Q1", "Q3")[seed % 2]) / f"{seed}.mid", mood, seed, 8
        )
    model = merflow.load_model(train(tmp_path, {"midi": "midi", "models": ["kernel"]})[0])
    write_piece(Path("long.mid"), "Q3", 99, 24)
    rows = model.timeline("long.mid", cores=1)
    assert list(rows["start"]) == pytest.approx([0, 4, 8, 12, 16], abs=0.1)
    assert list(rows["label"]) == ["Q3"] * 5


LEVEL = "def extract(mix):\n    return {'level': float(abs(mix).mean())}\n"


@pytest.fixture
def own(tmp_path):
    """Loud and soft tones with lyrics to match, and an extractor of their level."""
    for number in range(12):
        folder = tmp_path / "audio" / list(WORDS)[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        level = (0.5, 0.1)[number % 2] + number / 200
        soundfile.write(folder / f"song-{number}.wav", tone(1.5, RATE, 200 + number, level), RATE)
    write_lyrics(tmp_path / "lyrics", 12)
    Path("level.py").write_text(LEVEL)
    yield {"audio": "audio", "feature_sets": ["level"], "models": ["logistic"]}
    forget_code()


def forget_code():
    """As a new process would."""
    fingerprint.code_of.cache_clear()


def test_an_own_extractor_must_be_given_again_and_must_mean_the_same(own, tmp_path, capsys):
    model, _ = train(tmp_path, own, extractors=["level.py"])

    def run(source, *options):
        Path("level.py").write_text(source)
        forget_code()
        status = main(["predict", str(model), "audio/low/song-1.wav", *options])
        return status, *capsys.readouterr()

    status, out, err = run(LEVEL + "open('ran', 'w').close()\n")
    assert (status, out, Path("ran").exists()) == (1, "", False)
    assert "--extractor level.py" in err

    status, out, err = run(LEVEL.replace("abs(mix)", "abs(-mix)"), "--extractor", "level.py")
    assert (status, out.split()[5]) == (0, "low")
    assert "changed since training" in err

    for source in (LEVEL.replace("mean", "max"), LEVEL.replace("'level'", "'loudness'")):
        status, out, err = run(source, "--extractor", "level.py")
        assert (status, out) == (1, "")
        assert "'level' no longer gives the same" in err

    status, out, err = run(LEVEL.replace("mean", "max"), "--extractor=level.py", "--allow-changed")
    assert status == 0
    assert "doubtful" in err


def test_audio_and_lyrics_of_one_name_are_one_song_and_either_will_do(own, tmp_path):
    both = own | {"lyrics": "lyrics", "feature_sets": ["both"], "models": ["tfidf"]}
    sets = {"both": {"include": ["level", "lyrics"]}}
    path, _ = train(tmp_path, both, extractors=["level.py"], feature_sets=sets)
    model = merflow.load_model(path, config={"extractors": "level.py"})
    features = model.features(["audio/low/song-1.wav", "lyrics/low/song-1.txt"])
    assert features.shape == (1, 2)
    assert features.notna().all(axis=None)
    for file, lacking in {
        "audio/low/song-1.wav": "lyrics",
        "lyrics/low/song-1.txt": "audio",
    }.items():
        with pytest.warns(UserWarning, match=f"judged without {lacking}"):
            assert list(model.predict(file)["label"]) == ["low"]


def test_supplied_stems_are_paired_and_cut_with_their_song(own, tmp_path):
    Path("level.py").write_text(LEVEL.replace("mix", "drums"))
    for file in [*Path("audio").rglob("*.wav"), Path("long.wav")]:
        if file.name == "long.wav":
            soundfile.write(
                file, np.r_[tone(1.5, RATE, level=0.5), tone(1.5, RATE, level=0.1)], RATE
            )
        Path("stems", file.stem).mkdir(parents=True)
        for stem in ("vocals", "drums"):
            shutil.copy(file, Path("stems", file.stem, f"{stem}.wav"))
    path, _ = train(tmp_path, own | {"stems": "stems"}, extractors=["level.py"])
    model = merflow.load_model(path, config={"extractors": "level.py"})
    rows = model.timeline(["long.wav", "stems/long"], step=1.5, cores=1)
    assert list(rows["label"]) == ["glad", "low"]
    with pytest.raises(InputError, match="also needs its stems"):
        model.predict("long.wav")


def test_a_model_cannot_choose_the_weights_that_are_loaded(tmp_path, monkeypatch):
    from tiny_text_models import write_tiny_encoder

    write_lyrics(tmp_path / "lyrics", 8)
    config = {"lyrics": {"model": write_tiny_encoder(tmp_path / "encoder")}}
    path, table = train(tmp_path, {"lyrics": "lyrics"}, **config)
    features = merflow.load_model(path, config=config).features("lyrics/low/song-1.txt")
    stored = pd.read_parquet(table).set_index("song").loc[["song-1"], features.columns]
    np.testing.assert_array_equal(features, stored)

    monkeypatch.setattr("merflow.hub.commit", lambda repository: "0" * 40)
    naming = altered(path, Path("m"), lambda content: content["settings"].update(config))
    with pytest.raises(InputError, match=r"used the weights .*encoder.*--configfile"):
        merflow.load_model(naming).predict("lyrics/low/song-1.txt")


def test_a_model_on_demucs_stems_cuts_the_original_file(own, tmp_path):
    from tiny_demucs import write_tiny_demucs

    Path("level.py").write_text(LEVEL.replace("mix", "drums"))
    config = {"extractors": ["level.py"], "demucs": {"model": write_tiny_demucs(tmp_path / "net")}}
    path, table = train(tmp_path, own, **config)
    clips = [soundfile.read(f"audio/{name}.wav")[0] for name in ("glad/song-0", "low/song-1")]
    soundfile.write("long.wav", np.concatenate(clips), RATE)
    features = merflow.load_model(path, config=config).features("long.wav", cores=1)
    stored = pd.read_parquet(table).set_index("song").loc[["song-0", "song-1"], features.columns]
    np.testing.assert_allclose(features, stored, rtol=0.02)


def test_a_crash_on_one_song_fails_the_command_after_the_others_and_is_not_cached(own, capsys):
    Path("level.py").write_text(LEVEL.replace("\n", "\n    assert len(mix) != 24_255\n", 1))
    model, _ = train(Path.cwd(), own, extractors=["level.py"])
    soundfile.write("odd.wav", tone(1.1, RATE), RATE)
    words = [str(model), "odd.wav", "audio/low/song-1.wav", "--extractor=level.py", "--cores=1"]
    for _ in range(2):
        status, (out, err) = main(["predict", *words]), capsys.readouterr()
        assert (status, out.split()[4:6]) == (1, ["audio/low/song-1.wav", "low"])
        assert "Failed on odd.wav" in err
