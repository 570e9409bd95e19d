"""Every reader turns bytes into text in the same way."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.config import read_yaml
from merflow.datasets.keys import content_key, lyrics_key
from merflow.lyrics.prepare import prepare
from merflow.plaintext import TextError, lines

NOTEPAD = {
    "UTF-8": ("", "utf-8"),
    "UTF-8 with BOM": ("\ufeff", "utf-8"),
    "UTF-16 LE": ("\ufeff", "utf-16-le"),
    "UTF-16 BE": ("\ufeff", "utf-16-be"),
}


def saved(text, choice):
    mark, encoding = NOTEPAD[choice]
    return (mark + text).encode(encoding)


@given(st.text("aé雨🎵 \r\n\u2028"), st.sampled_from(list(NOTEPAD)), st.integers(1, 9))
def test_lines_are_pythons_wherever_the_reads_end(text, choice, size):
    file = io.BytesIO(saved(text, choice))
    assert list(lines(lambda _: file.read(size))) == io.StringIO(text, newline=None).readlines()


@pytest.mark.parametrize("choice", NOTEPAD)
def test_lyrics_and_configs_are_the_same_however_notepad_saves_them(tmp_path, choice):
    file = tmp_path / "song.txt"
    file.write_bytes(saved("¿Dónde?: 雨\r\nAdiós: Stay\r\n", choice))
    assert prepare(file, preprocessing="plain") == "¿Dónde?: 雨\nAdiós: Stay"
    assert content_key(file, "lyrics") == lyrics_key("¿Dónde?: 雨\nAdiós: Stay")
    assert read_yaml(file) == {"¿Dónde?": "雨", "Adiós": "Stay"}
    file.write_bytes(saved("", choice))
    assert content_key(file, "lyrics") == lyrics_key("")


@pytest.mark.parametrize(("bad", "cause"), [(b"\xe9", "is not UTF-8"), (b"\0", "holds binary")])
def test_a_bad_byte_is_placed_however_far_down_it_is(bad, cause):
    file = io.BytesIO(b"a good line\r\n" * 20_000 + b"caf" + bad + b"\r\nmore")
    with pytest.raises(TextError, match=f"^line 20001 {cause}"):
        list(lines(file.read))
