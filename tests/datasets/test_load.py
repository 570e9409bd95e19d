import os
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from dataset_files import by_id, load, write
from merflow.errors import InputError


def labelled(text, ids="abc", **keys):
    write(*(f"audio/{song}.mp3" for song in ids))
    return load(audio="audio", labels=write("labels.csv", text=text), **keys)


def test_ids_are_text_and_match_with_or_without_extension():
    text = "id,mood\n001,a\n1e5.mp3,b\nNA,a\nsub/1.5.MP3,b\n"
    table = labelled(text, ["001", "1e5", "NA", "1.5"])
    assert by_id(table, "label") == {"001": "a", "1.5": "b", "1e5": "b", "NA": "a"}


def test_odd_names_match_in_either_unicode_form():
    names = ["a b", "it's", "$(rm x)", "{y}", "-dash", "Fariña", "夜曲", "concat:a|b"]
    text = "id\tmood\n" + "".join(f"{name}\tsad\n" for name in names)
    table = labelled(text, [unicodedata.normalize("NFD", name) for name in names])
    assert list(by_id(table, "id")) == sorted(names)
    assert all(song.files["audio"].is_file() for song in table.songs)


def test_a_name_that_is_not_utf8_gets_a_printable_id():
    write(os.fsdecode(b"audio/caf\xe9.mp3"))
    assert load(audio="audio").songs[0].id.encode().startswith(b"caf")


def test_spellings_of_a_class_are_one_class():
    table = labelled("Song,Quadrant\na,q1\nb, Q1 \nc,2.0\nd,Q3\ne,4\n", "abcde")
    assert list(by_id(table, "label").values()) == ["Q1", "Q1", "Q2", "Q3", "Q4"]
    assert table.classes == ("Q1", "Q2", "Q3", "Q4")
    assert labelled("id,mood\na,Sad\nb,sad\nc,sad\nd,10\ne,9\n").classes == ("9", "10", "sad")


def test_nothing_is_dropped_silently():
    table = labelled("id,mood\na,sad\nb,\nd,sad\n,sad\na,SAD\n", ["a", "b", "c", "D"])
    assert list(by_id(table, "id")) == ["a"]
    reasons = dict(table.skipped)
    assert reasons.keys() == {"b", "d"}
    assert "blank" in reasons["b"]
    assert "D.mp3" in reasons["d"]
    for remark in ("'c' has no label", "'D' has no label", "line 5 has no id", "'a' has 2 rows"):
        assert remark in " ".join(table.remarks)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (
            "id,mood\na,sad\nb,sad\na,glad\n",
            {},
            "'a' has two labels: 'sad'.*line 2.*'glad'.*line 4",
        ),
        ("id,mood\nx,sad\ny,glad\n", {}, "no id in the column 'id'"),
        ("code,mood\na,sad\n", {}, "usual name for ids"),
        ("id,feeling\na,sad\n", {}, "usual name for labels"),
        ("id,mood,quadrant\na,sad,Q3\n", {}, "could each be the label"),
        ("id,mood,mood\na,sad,glad\n", {}, "two columns are named 'mood'"),
        ("id,file,mood\na,b,sad\nb,a,glad\n", {}, "could each be the id"),
        ("id,mood\na,sad\n", {"columns": {"artist": "Singer"}}, "no column is named 'Singer'"),
        ("id,mood\na,sad\n", {"columns": {"id": "Code"}}, "no column is named 'Code'"),
        ("id,mood\na,sad\n", {"group": "album"}, "neither a filled column nor a pattern"),
        ("id,mood\na,sad\n", {"group": "(a"}, "regular expression"),
        ("id,mood\na,sad\n", {"split": "nowhere"}, "neither a folder nor a column"),
        ("id,mood,set\na,sad,trian\n", {"split": "set"}, "line 2: 'trian'"),
        ("id,mood\na,\n", {}, "No song"),
        ("id,mood\n", {}, "no rows"),
        ("id;valence;arousal\na;1,250;2\n", {}, "line 2: '1,250'.*thousands"),
        ("id,valence,arousal\na,0.5,high\n", {}, "line 2: 'high' in the column 'arousal'"),
    ],
)
def test_doubt_stops_the_run_with_the_cause(text, keys, message):
    with pytest.raises(InputError, match=message):
        labelled(text, **keys)


def test_two_files_with_one_stem_are_named():
    write("audio/Q1/a.mp3", "audio/Q2/a.wav")
    with pytest.raises(InputError, match=r"Q1/a\.mp3.*Q2/a\.wav"):
        load(audio="audio")


def test_the_id_is_the_column_that_matches_the_files():
    table = labelled("id,song,file,mood\n1,Help,a.mp3,sad\n2,Help,b.mp3,glad\n")
    assert by_id(table, "title") == {"a": "Help", "b": "Help"}


def test_folders_are_classes_and_hidden_files_are_ignored():
    write("m/x/train/sad/a.MP3", "m/x/test/Sad/album/b.flac", "m/x/test/glad/c.ogg", "m/x/d.wav")
    write("m/._a.mp3", "m/.DS_Store", "m/.trash/e.mp3", "m/__MACOSX/f.mp3", "m/cover.jpg")
    Path("m/x/loop").symlink_to("..")
    table = load(audio="m")
    assert by_id(table, "label") == {"a": "Sad", "b": "Sad", "c": "glad"}
    assert "'d' has no label and is left out." in table.remarks
    assert by_id(load(audio="m", columns={"label": []}), "label") == dict.fromkeys("abcd")


def test_a_flat_folder_has_no_labels():
    write("midi/a.mid", "midi/b.MIDI")
    table = load(midi="midi")
    assert (table.kind, table.classes, table.remarks) == ("none", (), [])
    assert [song.key for song in table.songs] == [song.keys["midi"] for song in table.songs]


def test_a_second_table_adds_artists_and_no_songs():
    write("audio/a.mp3", "audio/b.mp3")
    write("moods.csv", text="Song,Mood\na,sad\nb,glad\n")
    write("meta.tsv", text="track_id\tartist_name\tFeatured Artist\na\tX\t\nb\tY\tx\nz\tZ\t\n")
    table = load(audio="audio", labels=["moods.csv", "meta.tsv"])
    assert by_id(table, "group") == {"a": "a", "b": "a"}
    assert not table.skipped
    assert "No artists" in load(audio="audio", labels="moods.csv").remarks[0]


def test_multi_label_columns():
    keys = {"columns": {"label": ["joy", "Fear"]}}
    table = labelled("id,Joy,Fear\na,1,TRUE\nb,0,0\nc,1,\n", **keys)
    assert (table.kind, table.classes) == ("multi", ("Joy", "Fear"))
    assert by_id(table, "label") == {"a": ("Joy", "Fear"), "b": ()}
    assert [song for song, _ in table.skipped] == ["c"]
    ticks = labelled("id,Joy,Fear\na,x,\nb,,x\n", **keys)
    assert by_id(ticks, "label") == {"a": ("Joy",), "b": ("Fear",)}
    with pytest.raises(InputError, match="line 8: '11'"):
        labelled("id,Joy,Fear\n" + "".join(f"{s},1,0\n" for s in "abcdef") + "g,11,0\n", **keys)


def test_valence_and_arousal_are_continuous():
    table = labelled("Song;Arousal;Valence\na;0,25;-0,5\nb;1;1,125\nc;NA;1\n")
    assert (table.kind, table.classes) == ("continuous", ("Valence", "Arousal"))
    assert by_id(table, "label") == {"a": (-0.5, 0.25), "b": (1.125, 1.0)}
    assert labelled("id,target\na,0.5\nb,2\n").kind == "continuous"


def test_a_song_with_audio_may_lack_lyrics_and_midi():
    write("lyrics/a.lrc", "lyrics/stray.txt", "lyrics/README.txt", "midi/b.mid")
    write("lyrics/b.txt", text="\ufeff \r\n")
    table = labelled("id,mood\na,x\nb,x\nc,y\n", lyrics="lyrics", midi="midi")
    media = {song: set(keys) for song, keys in by_id(table, "keys").items()}
    assert media == {"a": {"audio", "lyrics"}, "b": {"audio", "midi"}, "c": {"audio"}}
    remarks = " ".join(table.remarks)
    assert "stray.txt" in remarks
    assert "b.txt is empty" in remarks
    assert "README" not in remarks


def test_each_row_of_lyrics_is_a_song_though_titles_repeat():
    words = "words that go on and on"
    rows = [f"Home,{words} 1,sad", f'Home,"{words}\n2",glad', f",{words} 1,sad", "Mute,,sad"]
    table = load(labels=write("t.csv", text="\n".join(["Song,Lyrics,Mood", *rows])))
    assert by_id(table, "group") == {"Home": "Home", "Home (2)": "Home (2)", "row 3": "Home"}
    assert table.songs[1].lyrics == f"{words}\n2"
    assert table.skipped == [("Mute", "its lyrics are blank")]


def test_flags_and_placeholders_are_not_shared_lyrics():
    flags = labelled("id,mood,lyrics\na,x,yes\nb,x,yes\nc,y,no\n")
    assert by_id(flags, "lyrics") == dict.fromkeys("abc", "")
    write("lyrics/a.txt", "lyrics/b.txt", text="[Instrumental]\n")
    assert by_id(load(audio="audio", lyrics="lyrics"), "group") == {"a": "a", "b": "b", "c": "c"}


def test_stems_are_found_at_any_depth_even_among_the_audio():
    parts = ("vocals", "drums", "bass")
    write(*(f"audio/out/htdemucs/{song}/{part}.wav" for song in "ab" for part in parts))
    table = labelled("id,mood\na,x\nb,y\nc,y\n", stems="audio/out")
    assert table.songs[0].files["stems"] == Path("audio/out/htdemucs/a").absolute()
    assert table.skipped == [("c", "it has no folder of stems in audio/out")]
    write("audio/out/htdemucs/a/drums.wav", text="another separation")
    again = load(audio="audio", stems="audio/out", labels="labels.csv")
    same = [old.keys == new.keys for old, new in zip(table.songs, again.songs, strict=True)]
    assert same == [False, True]


def test_a_broken_link_is_skipped():
    write("audio/a.mp3")
    Path("audio/b.mp3").symlink_to("gone.mp3")
    assert [song for song, _ in load(audio="audio").skipped] == ["b"]


def test_a_split_is_a_column_a_folder_or_a_mapping():
    text = "id,mood,Set\na,x,Training\nb,y,val\nc,y,test\n"
    write("s/my_train.csv", text=",clip_name\n0,a.mp3\n")
    write("s/val.txt", text="b\n")
    write("s/test.txt", text="c.mp3\nz.mp3\n")
    mapping = {"train": "s/my_train.csv", "validate": "s/val.txt", "test": "s/test.txt"}
    for split in ("set", mapping, "s"):
        table = labelled(text, split=split)
        assert by_id(table, "split") == {"a": "train", "b": "validate", "c": "test"}
    assert "'z' is in the split, but not in the dataset." in table.remarks
    write("s/test.txt", text="a\n")
    with pytest.raises(InputError, match="'a' is in both"):
        labelled(text, split="s")


def test_a_trial_is_stable_and_keeps_every_class():
    ids = [f"s{number}" for number in range(60)]
    moods = ["rare", *["odd"] * 9, *["common"] * 50]
    text = "id,mood\n" + "".join(f"{s},{mood}\n" for s, mood in zip(ids, moods, strict=True))
    tiny, small, large = (by_id(labelled(text, ids, limit=n), "label") for n in (1, 7, 20))
    assert sorted(tiny.values()) == ["common", "odd", "rare"]
    assert Counter(small.values()) == {"rare": 1, "odd": 3, "common": 3}
    assert tiny.keys() < small.keys() < large.keys()
