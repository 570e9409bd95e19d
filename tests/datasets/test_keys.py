import os
import re
from pathlib import Path

import mutagen
import mutagen.apev2
import pytest
from mutagen.flac import Picture
from mutagen.id3 import APIC, TIT2
from mutagen.mp4 import MP4Cover

from audio_files import encode, tone
from dataset_files import write
from merflow.datasets import keys
from merflow.datasets.keys import Hashes, content_key

CODECS = {
    "mp3": "libmp3lame",
    "flac": "flac",
    "opus": "libopus",
    "m4a": "aac",
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
}
ART = bytes(range(256)) * 400


def retag(path):
    file = mutagen.File(path)
    if file.tags is None:
        file.add_tags()
    if path.suffix == ".m4a":
        file.update({"\xa9nam": "New", "covr": [MP4Cover(ART)]})
    elif path.suffix in (".flac", ".opus"):
        file.update({"title": "New", "comment": ART.hex()})
    else:
        file.tags.add(TIT2(text="New"))
        file.tags.add(APIC(mime="image/jpeg", data=ART))
    if path.suffix == ".flac":
        picture = Picture()
        picture.mime, picture.data = "image/jpeg", ART
        file.add_picture(picture)
    file.save()


@pytest.mark.parametrize("suffix", CODECS)
def test_tags_and_cover_art_keep_the_key_and_other_music_changes_it(suffix):
    path = encode(Path(f"a.{suffix}"), tone(1, 48_000), 48_000, CODECS[suffix])
    key, size = content_key(path, "audio"), path.stat().st_size
    assert re.fullmatch("[0-9a-f]{16}", key)
    retag(path)
    assert path.stat().st_size > size + len(ART) // 2
    assert content_key(path, "audio") == key
    encode(path, tone(1, 48_000, hertz=441), 48_000, CODECS[suffix])
    assert content_key(path, "audio") != key


@pytest.mark.parametrize(("id3v1", "ape"), [(True, False), (False, True), (True, True)])
def test_tags_at_the_end_of_an_mp3_keep_the_key(id3v1, ape):
    path = encode(Path("a.mp3"), tone(1, 44_100), 44_100, "libmp3lame")
    key = content_key(path, "audio")
    if ape:
        tags = mutagen.apev2.APEv2()
        tags["Title"] = "New"
        tags.save(path)
    if id3v1:
        path.write_bytes(path.read_bytes() + b"TAGNew".ljust(128, b"\0"))
    assert content_key(path, "audio") == key


def test_the_same_samples_at_another_rate_are_other_music():
    paths = [encode(Path(f"{r}.wav"), tone(1, 8000), r, "pcm_s16le") for r in (8000, 16_000)]
    assert content_key(paths[0], "audio") != content_key(paths[1], "audio")


def test_unreadable_audio_is_keyed_by_its_bytes():
    texts = {"a.mp3": "<html>", "b.mp3": "<html>", "c.mp3": "<html >", "d.mp3": ""}
    a, b, c, d = (content_key(Path(write(n, text=t)), "audio") for n, t in texts.items())
    assert a == b
    assert len({a, c, d}) == 3


def test_line_ends_and_a_byte_order_mark_keep_the_key_of_lyrics():
    Path("a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    Path("b.txt").write_bytes(b"one\ntwo")
    assert content_key(Path("a.txt"), "lyrics") == content_key(Path("b.txt"), "lyrics")


def test_the_cache_spares_reading_and_keeps_what_two_runs_add(monkeypatch):
    paths = [Path(write("a.mid")), Path(write("b.mid"))]
    runs = [Hashes(Path("cache/hashes.json")) for _ in paths]
    expected = [run.key(path, "midi") for run, path in zip(runs, paths, strict=True)]
    for run in runs:
        run.save()
    monkeypatch.delattr(keys, "content_key")
    assert [Hashes(Path("cache/hashes.json")).key(path, "midi") for path in paths] == expected
    assert [path.name for path in Path("cache").iterdir()] == ["hashes.json"]


def test_a_replaced_file_of_the_same_size_gets_a_new_key():
    path, hashes = Path(write("a.mid", text="one")), Hashes(Path("hashes.json"))
    os.utime(path, (1, 1))
    key = hashes.key(path, "midi")
    write("a.mid", text="two")
    assert hashes.key(path, "midi") != key


@pytest.mark.parametrize("damage", ["", '{"midi:', "[1]", '{"a": 1}'])
def test_a_damaged_cache_costs_nothing_but_time(damage):
    path = Path(write("a.mid"))
    hashes = Hashes(Path(write("hashes.json", text=damage)))
    assert hashes.key(path, "midi") == content_key(path, "midi")
    hashes.save()
    assert content_key(path, "midi") in Path("hashes.json").read_text()
