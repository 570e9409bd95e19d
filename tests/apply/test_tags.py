"""Writing moods, with FFmpeg as the independent reader."""

from pathlib import Path

import av
import numpy as np
import pytest
from mutagen.id3 import ID3, TIT2, TPE1, TYER

from audio_files import encode, tone
from merflow.apply import tags
from merflow.apply.tags import read_names, write_mood
from merflow.audio.decode import decode
from merflow.errors import UnusableError

CODECS = {
    "mp3": "libmp3lame", "flac": "flac", "opus": "libopus", "m4a": "aac", "wav": "pcm_s16le",
    "aiff": "pcm_s16be", "wv": "wavpack", "wma": "wmav2",
}  # fmt: skip


def write(suffix):
    path = Path(f"song.{suffix}")
    with av.open(path, "w") as output:
        output.metadata.update(artist="Ann é", title="Rain", album="Weather")
        stream = output.add_stream(CODECS[suffix], rate=48_000, layout="mono")
        stream.bit_rate = 64_000
        frame = av.AudioFrame.from_ndarray(tone(1.5, 48_000)[None], "flt", "mono")
        frame.rate, frame.pts = 48_000, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return path


def metadata(path):
    with av.open(path) as file:
        return {k.lower(): v for k, v in (file.metadata | file.streams.audio[0].metadata).items()}


@pytest.mark.parametrize("suffix", CODECS)
def test_the_mood_is_written_and_the_audio_and_other_tags_stay(suffix):
    path = write(suffix)
    path.chmod(0o640)
    signal, before = decode(path).signal, metadata(path)
    write_mood(path, ["happy"])
    write_mood(path, ["sad"])
    after = metadata(path)
    assert [after[name] for name in after.keys() - before.keys()] == ["sad"]
    assert before.items() <= after.items()
    np.testing.assert_array_equal(decode(path).signal, signal)
    assert (path.stat().st_mode & 0o777, list(Path().iterdir())) == (0o640, [path])
    inode = path.stat().st_ino
    write_mood(path, ["sad"])
    assert path.stat().st_ino == inode


@pytest.mark.parametrize("suffix", ["mp3", "flac", "opus", "m4a", "wv", "wma"])
def test_artist_and_title_are_read(suffix):
    assert read_names(write(suffix)) == ("Ann é", "Rain")


def test_old_id3_tags_and_a_cover_stay_as_they_are():
    path = encode(Path("a.mp3"), tone(1.5, 44_100), 44_100, "libmp3lame", cover=True)
    old = ID3(path)
    for frame in (TYER(text=["1999"]), TPE1(text=["Ann", "Bo"]), TIT2(text=["Rain"])):
        old.add(frame)
    old.save(v2_version=3, v23_sep=None)
    version_1 = b"TAG" + b"Another title".ljust(60, b"\0") + b"Only here".ljust(65, b"\0")
    path.write_bytes(path.read_bytes() + version_1)
    before = ID3(path, translate=False, load_v1=False)
    Path("link.mp3").symlink_to(path)
    write_mood(Path("link.mp3"), ["calm"])
    after = ID3(path, translate=False, load_v1=False)
    assert after.pop("TXXX:MOOD").text == ["calm"]
    assert (after.version, dict(after)) == ((2, 3, 0), dict(before))
    assert after.getall("APIC")
    assert path.read_bytes().endswith(version_1)
    assert Path("link.mp3").is_symlink()


def test_a_file_that_cannot_be_tagged_safely_is_left_as_it_was(monkeypatch):
    path = encode(Path("a.mka"), tone(1.5, 48_000), 48_000, "flac")
    with pytest.raises(UnusableError, match="format"):
        write_mood(path, ["sad"])
    path = write("flac")
    before = path.read_bytes()
    monkeypatch.setattr(tags, "_tag", lambda draft, _: draft.write_bytes(before[:-3000]))
    with pytest.raises(UnusableError, match="would change its audio"):
        write_mood(path, ["sad"])
    assert path.read_bytes() == before
