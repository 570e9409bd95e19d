import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from merflow.errors import UnusableError
from merflow.lyrics.clean import clean
from merflow.lyrics.prepare import prepare
from merflow.plaintext import LONGEST_LYRICS

SONGS = {
    "english": ["Rain & thunder, don't go", "I <3 the night", "Rain & thunder, don't go", "Stay"],
    "spanish": ["¿Dónde estás, corazón?", "El año se fue", "¿Dónde estás, corazón?", "Adiós"],
    "japanese": ["雨の夜に", "君を待つ", "雨の夜に", "さようなら"],
    "hindi": ["बारिश की रात", "तुम कहाँ हो", "बारिश की रात", "अलविदा"],
}


def escape(line):
    return "".join(c if c.isascii() and c not in "&<'" else f"&#{ord(c)};" for c in line)


FORMS = {
    "br": "<br>".join,
    "other br": lambda lines: " <BR />\n".join(lines),
    "paragraphs": lambda lines: "".join(f'<p class="verse"><i>{line}</i></p>' for line in lines),
    "entities": lambda lines: "&lt;br&gt;".join(map(escape, lines)),
    "escaped twice": lambda lines: "\n".join(escape(line).replace("&", "&amp;") for line in lines),
    "crlf and mark": lambda lines: "\ufeff" + "\r\n\r\n".join(lines) + "\r\n",
    "old mac": "\r".join,
    "curly": lambda lines: "\n".join(lines).replace("'", "\u2019").replace(" ", "\u00a0"),
    "combining accents": lambda lines: "\n".join(lines).replace("ó", "o\u0301"),
    "sections": lambda lines: (
        "[Verse 1: Ann]\n{}\n(Chorus)\n{} (x2)\nBridge:\n{}\n[Outro] {}".format(*lines)
    ),
    "lrc": lambda lines: (
        "[ar:Ann]\n[offset:+50]\n"
        + "".join(f"[00:{index}5.20]{line}\n" for index, line in enumerate(lines))
        + "[01:00.00]♪\n"
    ),
    "lrc with a line written once": lambda lines: (
        f"[00:05.00][01:02.5]{lines[0]}\n[00:59.99]{lines[1]}\n[01:02.60]{lines[3]}"
    ),
    "lrc with word times": lambda lines: "\n".join(
        f"[00:0{index}.00]<00:0{index}.10>" + line.replace(" ", f" <00:0{index}.50>")
        for index, line in enumerate(lines)
    ),
}


@pytest.mark.parametrize("language", SONGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_text(tmp_path, form, language):
    plain, text = "\n".join(SONGS[language]), FORMS[form](SONGS[language])
    file = tmp_path / "song.lrc"
    file.write_bytes(text.encode())
    assert prepare(file, preprocessing="plain") == prepare(text, preprocessing="plain") == plain
    assert prepare(file, preprocessing="onion") == prepare(plain, preprocessing="onion") != ""


@pytest.mark.parametrize(
    "line",
    ["Sing the chorus again", "Burn the bridge (oh no)", "<<Je t'aime>>", "a <b and c> d", "24/7"],
)
def test_sung_words_that_look_like_markup_stay(line):
    assert clean(line) == line


@pytest.mark.parametrize(
    "text",
    ["", " \r\n", "\ufeff", "[Instrumental]", "INSTRUMENTAL", "[ar:Ann]\n[00:01.00]♪", "..."],
)
@pytest.mark.parametrize("preprocessing", ["plain", "onion"])
def test_no_words_is_no_lyrics(tmp_path, text, preprocessing):
    file = tmp_path / "song.txt"
    file.write_bytes(text.encode())
    assert prepare(file, preprocessing=preprocessing) == ""


def test_lrc_on_one_line_is_not_repeated():
    assert clean("[00:01.00]Rain falls [00:04.00]on me") == "Rain falls on me"


def test_a_text_that_names_a_file_is_still_text(tmp_path):
    file = tmp_path / "song.txt"
    file.write_text("Rain")
    assert prepare(str(file), preprocessing="plain") == str(file)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("corazón".encode("latin-1"), "line 1 is not UTF-8, near 'coraz.n'. Save"),
        ("Rain".encode("utf-16-le"), "Save the file as UTF-8"),
        (b"ID3\x03\x00\x00", "binary"),
        (b"a" * (LONGEST_LYRICS + 1), "100,000 characters"),
        (b"la\n" * 10**6, "100,000 characters"),
        (b"[00:01.00]" * 4000 + b"rain " * 10_000, "100,000 characters"),
    ],
    ids=["latin-1", "utf-16", "binary", "long", "huge", "long once written out"],
)
def test_what_is_no_song_text_is_refused(tmp_path, content, reason):
    file = tmp_path / "song.txt"
    file.write_bytes(content)
    with pytest.raises(UnusableError, match=reason):
        prepare(file, preprocessing="plain")


def test_the_limit_counts_characters_not_bytes(tmp_path):
    file = tmp_path / "song.txt"
    file.write_text("雨" * LONGEST_LYRICS, encoding="utf-8")
    assert len(prepare(file, preprocessing="plain")) == LONGEST_LYRICS


@given(st.text())
def test_any_text_gives_trimmed_lines_with_words(text):
    for line in clean(text).splitlines():
        assert line == " ".join(line.split())
        assert any(map(str.isalnum, line))


def test_edmonds_dance_loses_its_markup_and_keeps_its_words(data):
    with (data / "edmonds/EdmondsDance.csv").open(encoding="utf-8") as file:
        texts = [row["Lyrics"] for row in csv.DictReader(file)]
    cleaned = " ".join(map(clean, texts))
    assert "<br" not in cleaned
    assert len(cleaned.split()) > 0.99 * len(" ".join(texts).replace("<br>", " ").split())
