"""Past a limit, input is refused before it can use up memory or time. Below it, work is linear.

Each case runs in a process that the kernel stops at a cap on both.
"""

import bz2
import gzip
import lzma
import os
import struct
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

# The caps apply on top of what the imports took.
CAPPED = """
import resource, sys, time
from pathlib import Path
from merflow.errors import InputError, UnusableError
{imports}
size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + {megabytes} * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 1 + {seconds},) * 2)
path = Path(sys.argv[1])
try:
    print({call})
except (InputError, UnusableError) as error:
    print(error)
"""
LOAD = """
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
def load(**keys):
    return load_songs(Source(**keys), Hashes(path.with_name("hashes")))
"""
ARROW = LOAD + "import pyarrow.parquet"
PREPARE = "from merflow.lyrics.prepare import prepare"
GB = 2**30


def capped(path, imports, call, megabytes=200, seconds=3):
    code = CAPPED.format(imports=imports, call=call, megabytes=megabytes, seconds=seconds)
    # Other allocators reserve addresses by the gigabyte, and the cap counts those.
    plain = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code, path],
        env=os.environ | plain,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def sparse(path, start, size):
    """A file of that size which takes no room on the disk."""
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def test_a_file_of_five_hours_is_refused(tmp_path):
    size = 5 * 3600 * 44_100 * 4
    form = struct.pack("<IHHIIHH", 16, 1, 2, 44_100, 44_100 * 4, 4, 16)
    header = b"RIFF%sWAVEfmt %sdata%s" % (
        struct.pack("<I", size + 36),
        form,
        struct.pack("<I", size),
    )
    path = sparse(tmp_path / "a.wav", header, size + 44)
    said = capped(path, "from merflow.audio.decode import decode", "decode(path)")
    assert "longer than 30 minutes" in said


def test_a_huge_midi_file_is_refused(tmp_path):
    path = sparse(tmp_path / "a.mid", b"MThd", 4 * GB)
    said = capped(path, "from merflow.audio.midi import read_midi", "read_midi(path)")
    assert "limit of 8,000,000 bytes" in said


def test_huge_lyrics_are_keyed_and_refused_unread(tmp_path):
    path = sparse(tmp_path / "a.txt", b"la la la\n" * 30_000, 4 * GB)
    call = "prepare(load(lyrics=path.parent).songs[0].files['lyrics'], preprocessing='plain')"
    assert "limit of 100,000 characters" in capped(path, LOAD + PREPARE, call)


def test_lyrics_that_fill_a_cell_are_refused(tmp_path):
    (path := tmp_path / "t.csv").write_text("mood,lyrics\nsad," + "la " * 1_000_000)
    call = "prepare(load(labels=path).songs[0].lyrics, preprocessing='plain')"
    assert "limit of 100,000 characters" in capped(path, LOAD + PREPARE, call)


def test_a_table_of_nine_gigabytes_is_refused(tmp_path):
    path = sparse(tmp_path / "t.csv", b"id,x\na,1\n", 9 * GB)
    assert "limit of 8 GB" in capped(path, LOAD, "load(features=path)")


@pytest.mark.parametrize(
    ("name", "codec", "start", "unit", "limit"),
    [
        ("line.csv.gz", gzip, b"id,lyrics\na,", b"la ", "line 2 is over the limit of 4,194,304"),
        ("columns.csv.gz", gzip, b"", b"x," * 200_000 + b"\n", "limit of 100,000 columns"),
        ("cell.csv.gz", gzip, b'id,lyrics\na,"', b"la " * 20 + b"\n", "line 2: a quotation mark"),
        ("text.csv.bz2", bz2, b"id,lyrics\n", b"a," + b"la " * 3000 + b"\n", "500 times its size"),
        ("text.csv.xz", lzma, b"id,lyrics\n", b"a," + b"la " * 3000 + b"\n", "500 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_a_small_file_that_unpacks_to_gigabytes_is_refused(
    tmp_path, name, codec, start, unit, limit
):
    # All three formats let packed pieces follow each other.
    piece = codec.compress(unit * (2**21 // len(unit)))
    (path := tmp_path / name).write_bytes(codec.compress(start) + piece * 5000)
    assert limit in capped(path, LOAD, "load(labels=path)")


def test_too_many_rows_are_refused(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(b"id,mood\n" + b"a,\n" * 10**7)
    (tmp_path / "a.mid").touch()
    said = capped(path, LOAD, "load(labels=path, midi=path.parent)", megabytes=600, seconds=15)
    assert "limit of 2,000,000 rows" in said


def test_a_workbook_that_unpacks_hugely_is_refused(tmp_path):
    openpyxl.Workbook().save(path := tmp_path / "t.xlsx")
    with (
        ZipFile(path, "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(257):
            sheet.write(b" " * 2**20)
    assert "limit of 256 MB" in capped(path, LOAD + "import openpyxl", "load(labels=path)")


@pytest.mark.parametrize(
    ("rows", "columns", "limit"),
    [(3_000_000, 2, "2,000,000 rows"), (1_000_000, 1001, "1,000,000,000 cells")],
)
def test_parquet_is_refused_for_the_size_that_it_states(tmp_path, rows, columns, limit):
    table = pa.table({f"x{n}": pa.nulls(rows // 50) for n in range(columns)})
    pq.write_table(table, part := tmp_path / "part.parquet")
    # Only the footer is written, so the rows cannot have been read.
    pq.write_metadata(table.schema, path := tmp_path / "t.parquet", [pq.read_metadata(part)] * 50)
    assert limit in capped(path, ARROW, "load(features=path)")


def test_parquet_that_repeats_a_long_text_is_refused(tmp_path):
    lyrics = pa.DictionaryArray.from_arrays([0] * 50_000, ["la " * 30_000])
    pq.write_table(pa.table({"lyrics": lyrics}), path := tmp_path / "t.parquet", store_schema=False)
    said = capped(path, ARROW, "load(labels=path)", megabytes=1500, seconds=10)
    assert "limit of 1 GB of ids, labels and lyrics" in said


def test_ninety_thousand_rows_are_read_within_the_caps(tmp_path):
    rows = (
        f"Home,Band {n // 3},Q{n % 4 + 1},many words to sing in song {n}\n" for n in range(90_000)
    )
    (path := tmp_path / "t.csv").write_text("title,artist,mood,lyrics\n" + "".join(rows))
    call = "len({song.group for song in load(labels=path).songs})"
    assert capped(path, LOAD, call, megabytes=400, seconds=30) == "30000\n"


def test_the_longest_lyrics_are_cleaned_within_the_caps_whatever_they_leave_open(tmp_path):
    units = [
        "[",
        "{",
        "(",
        "<",
        "<p ",
        "<a x",
        "<a x=",
        "[00:",
        "&",
        "&#",
        "&amp",
        "- ",
        "(chorus ",
    ]
    texts = [unit * (99_000 // len(unit)) for unit in units]
    texts += [start + unit * 99_000 for start in ("<", "</", "<br", "&#", "(") for unit in " 1a"]
    (path := tmp_path / "texts").write_text("\n".join(texts))
    texts = "path.read_text().splitlines()"
    call = f"sum(prepare(t + ' rain', preprocessing='plain').endswith('rain') for t in {texts})"
    assert capped(path, PREPARE, call, seconds=10) == "28\n"
