"""Published datasets load from their own layout, and `describe_folder` finds the config."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dataset_files import by_id, load, write
from merflow.cli import main
from merflow.datasets.discover import describe_folder
from merflow.datasets.feature_tables import read_features
from merflow.datasets.settings import Source
from merflow.errors import InputError

NUMBERS = range(1, 5)


def write_merge(medium, size):
    """A MERGE dataset with a song in each quadrant. Returns the start of its tables' names."""
    both = medium == "bimodal"
    if medium != "lyrics":
        write(*(f"m/{'audio/' * both}Q{n}/A00{n}.mp3" for n in NUMBERS))
    if medium != "audio":
        write(*(f"m/{'lyrics/' * both}Q{n}/L00{5 - n}.txt" for n in NUMBERS))
    forms = {"audio": "A00{0}", "lyrics": "L00{1}", "bimodal": "A00{0},L00{1}"}
    ids = {n: forms[medium].format(n, 5 - n) for n in NUMBERS}
    header, start = "Audio_Song,Lyric_Song" if both else "Song", f"m/merge_{medium}_{size}"
    rows = "".join(f"{ids[n]},Q{n},Artist{n % 3},Title\n" for n in NUMBERS)
    write(f"{start}_metadata.csv", text=f"{header},Quadrant,Artist,Title\n{rows}")
    rows = "".join(f"{ids[n]},0.{n},0.9\n" for n in NUMBERS)
    write(f"{start}_av_values.csv", text=f"{header},Arousal,Valence\n{rows}")
    splits = {"70_15_15": ([1, 2], [3], [4]), "40_30_30": ([1], [2], [3, 4])}
    for shares, parts in splits.items():
        for part, numbers in zip(("train", "validate", "test"), parts, strict=True):
            # Either id may stand for a bimodal song.
            rows = "".join(f"{ids[n].split(',')[-(n % 2)]},Q{n}\n" for n in numbers)
            name = f"m/tvt_dataframes/tvt_{shares}/tvt_{shares}_{part}_{medium}_{size}.csv"
            write(name, text=f"Song,Quadrant\n{rows}")
    return start


@pytest.mark.parametrize("size", ["complete", "balanced"])
@pytest.mark.parametrize("medium", ["audio", "lyrics", "bimodal"])
def test_merge(medium, size):
    start = write_merge(medium, size)
    folders = {"audio": "m/audio", "lyrics": "m/lyrics"} if medium == "bimodal" else {medium: "m"}
    config = {"labels": f"{start}_metadata.csv", "split": "m/tvt_dataframes/tvt_70_15_15"}
    assert describe_folder(Path("m")) == folders | config
    table = load(**folders, **config)
    assert (table.skipped, table.remarks) == ([], [])
    songs = sorted(table.songs, key=lambda song: song.label)
    assert [song.split for song in songs] == ["train", "train", "validate", "test"]
    assert songs[0].group == songs[3].group != songs[1].group
    for song in songs:
        assert [path.parent.name for path in song.files.values()] == [song.label] * len(folders)

    tables = [f"{start}_av_values.csv", f"{start}_metadata.csv"]
    values = load(**folders, labels=tables, columns={"label": ["Valence", "Arousal"]})
    assert by_id(values, "label")[songs[0].id] == (0.9, 0.1)
    assert by_id(values, "group") == by_id(table, "group")


def test_a_folder_with_stems_and_a_table_of_doubtful_labels_is_described():
    write("d/songs/a.mp3", "d/songs/drums.mp3", "d/notes.txt", "d/backup.tar.gz")
    write("d/out/htdemucs/a/vocals.wav", "d/out/mdx/a/vocals.wav")
    write("d/t.csv", text="id,mood,quadrant\na,sad,Q3\n")
    write("d/who.csv", text="id,artist\na,X\n")
    write("d/other.csv", text="id,mood,artist\nz,sad,Z\n")
    assert describe_folder(Path("d")) == {
        "audio": "d/songs",
        "stems": "d/out/htdemucs",
        "labels": ["d/t.csv", "d/who.csv"],
        "columns": {"label": "quadrant"},
    }


def test_init_names_a_spreadsheet_that_it_cannot_open(capsys):
    write("d/sad/a.mid", "d/glad/b.mid", "d/notes.ods")
    assert main(["init", "d"]) == 0
    assert "notes.ods" in capsys.readouterr().out


def test_an_unreadable_label_table_is_not_passed_over():
    write("d/a.mp3")
    Path("d/labels.csv").write_bytes("id,mood\na,enragé\n".encode("cp1252"))
    with pytest.raises(InputError, match="UTF-8"):
        describe_folder(Path("d"))


def test_a_folder_without_songs_is_refused():
    write("d/photo.jpg")
    with pytest.raises(InputError, match="holds no audio"):
        describe_folder(Path("d"))


@pytest.mark.parametrize(
    ("name", "songs", "classes", "media"),
    [
        ("4qaed", 900, 4, {"audio"}),
        ("4qaed-features", 900, 4, {"features"}),
        ("mirex", 250, 5, {"audio", "lyrics", "midi"}),
        ("emopia", 1078, 4, {"midi"}),
        ("edmonds", 524, 8, {"lyrics"}),
        ("moodylyrics", 1849, 4, {"lyrics"}),
    ],
)
def test_real_datasets_load_as_described(data, name, songs, classes, media):
    table = load(**describe_folder(data / name))
    assert (len(table.songs), len(table.classes), table.skipped) == (songs, classes, [])
    assert {medium for song in table.songs for medium in song.keys} == media


def test_4qaeds_folders_and_both_tables_agree(data):
    folder = data / "4qaed"
    expected = by_id(load(audio=folder, limit=40), "label")
    for path in folder.glob("*.csv"):
        assert by_id(load(audio=folder, labels=path, limit=40), "label") == expected


def test_4qaeds_features_are_what_pandas_reads_and_artists_stay_together(data):
    path = data / "4qaed-features/top100_features.csv"
    keys = {"features": path, "labels": data / "4qaed/panda_dataset_taffc_metadata.csv"}
    groups = by_id(load(**keys), "group")
    expected = pd.read_csv(path, index_col="SongID").drop(columns="Quadrant").loc[list(groups)]
    np.testing.assert_allclose(read_features(Source(**keys), list(groups)), expected)
    metadata = pd.read_csv(keys["labels"])
    assert metadata["Song"].map(groups).groupby(metadata["Artist"]).nunique().max() == 1
    assert groups["MT0000523076"] == groups["MT0000941301"]


def test_emopias_split_keeps_its_songs_apart(data):
    table = load(**describe_folder(data / "emopia"), group=r"^Q\d_(.+)_\d+$")
    assert Counter(by_id(table, "split").values()) == {"train": 876, "validate": 114, "test": 88}
    assert table.classes == ("Q1", "Q2", "Q3", "Q4")
    assert len({(song.group, song.split) for song in table.songs}) == 387
