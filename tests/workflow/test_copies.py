"""Copies that are not audio share a fold, and the report names them."""

import mido
import numpy as np
import pandas as pd

from merflow.audio.midi import write_midi
from merflow.demo.compose import compose


def test_the_same_row_words_or_notes_under_two_ids_share_a_fold(project):
    folder, ids = project.folder, list("abcdefghijkl")
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), ids, list("xyz"))
    rows.loc["b"] = rows.loc["a"]
    rows.assign(mood=["sad", "glad"] * 6).to_csv(folder / "table.csv", index_label="id")
    for seed, song in enumerate(ids):
        write_midi(folder / f"{song}.mid", compose("Q1", seed, 4)["vocals"])
        (folder / f"{song}.txt").write_text(f"Rain falls\non house {seed}")
    (folder / "d.txt").write_text("[Chorus]<br>rain falls, on house 2!")
    for song in "gh":
        (folder / f"{song}.txt").write_text(f"[Solo {song}]")
    renamed = mido.MidiFile(folder / "e.mid")
    renamed.tracks[0].name = "Another name"
    renamed.save(folder / "f.mid")
    study = {"features": "table.csv", "midi": ".", "lyrics": ".", "models": ["logistic"]}
    sets = {"words": {"include": ["lyrics"], "models": ["tfidf"]}}
    study["feature_sets"] = ["table", "midi.instruments", "words"]
    project.configure(datasets={"study": study}, feature_sets=sets)
    project.snakemake()

    assert "".join(project.table("songs")["group"]) == "aacceeghijkl"
    folds = project.table("folds").set_index("song")["fold"]
    assert list(folds[list("ace")]) == list(folds[list("bdf")])
    report = (folder / "results/study/report.html").read_text()
    assert report.count("have the same features") == 1
    assert report.count("The same words or notes") == 2
