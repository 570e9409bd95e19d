"""A build's job: what it publishes, how songs are dealt, and how sheets are read back."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import soundfile
import yaml

from browser import open_in_browser
from html_page import by_id, parse_page, rows_of, text_of
from merflow.config import load_config
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Source
from merflow.errors import InputError
from merflow.jobs.planning.plan import Plan
from merflow.jobs.publishing import building
from merflow.labels.sheets import COLUMNS, read_sheet, song_key
from merflow.report.sheets import read_tsv
from tagged_songs import MOODS, by_song, emotion_keys, even_songs, quadrant_keys, write_rows

RESULTS, SHEETS = Path("results/made"), Path("sheets/made")
BOTH = {"audio": ["one"], "lyrics": ["two"]}
ODD = ["-dash", "007", "1e5", "a #1 快乐"]
ODD_TITLE = '=cmd() </script><script>alert("x")</script>'
ODD_SONGS = [("id", "title", "tags")] + [
    (song, ODD_TITLE, mood) for song, mood in zip(ODD, MOODS.values(), strict=True)
]


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def unreported(monkeypatch):
    """Drawing the report takes most of a small build's time."""
    monkeypatch.setattr(building, "write_build_report", lambda *_: None)


def job_of(keys):
    return Plan(load_config({"builds": {"made": keys}})).targets[0]


def run(keys):
    job = job_of(keys)
    RESULTS.mkdir(parents=True, exist_ok=True)
    building.publish_build(job.output, **job.arguments)


def table(name):
    return read_tsv(RESULTS / f"{name}.tsv")


def report():
    return parse_page((RESULTS / "report.html").read_text())


def fill(sheet, answers):
    """As a listener does in a spreadsheet. Returns the sheet's rows."""
    book = openpyxl.load_workbook(sheet)
    for row in book.active.iter_rows(min_row=2):
        row[COLUMNS.index("answer")].value = answers.get(row[0].value)
    book.save(sheet)
    return [[cell or "" for cell in row] for row in book.active.values]


def contents():
    return {file.name: file.read_bytes() for file in SHEETS.iterdir()}


def write_audio():
    Path("audio").mkdir()
    for seconds, song in enumerate(ODD, 1):
        soundfile.write(f"audio/{song}.wav", np.zeros(8000 * seconds), 8000)


def study_on_the_page():
    (dataset,) = yaml.safe_load(by_id(report(), "study").text)["datasets"].values()
    return load_songs(Source(**dataset), Hashes(Path("hashes")))


def test_a_study_reads_quadrants_with_the_config_on_the_page(tmp_path):
    write_audio()
    run(quadrant_keys(tmp_path, ODD_SONGS, audio="audio"))
    songs = study_on_the_page().songs
    assert {song.id: song.label for song in songs} == dict(zip(ODD, MOODS, strict=True))
    assert "derived from tags" in text_of(by_id(report(), "answer"))


def test_a_study_reads_emotions_and_the_lyrics_beside_them(tmp_path):
    rows = [*even_songs(1), ("both", "A", "B", "happy; sad", "some more words to be sung")]
    run(emotion_keys(tmp_path, rows))
    multi = study_on_the_page()
    assert (multi.kind, multi.classes) == ("multi", ("joy", "trust", "sadness"))
    assert multi.songs[-1].label == ("joy", "sadness")
    single = load_songs(Source(labels=RESULTS / "single.tsv"), Hashes(Path("hashes")))
    assert [song.label for song in single.songs] == ["joy", "sadness", "trust"]
    assert ["joy", "sadness", "1", "0.25", "0.50", "1.00"] in rows_of(by_id(report(), "rules"))


def test_a_study_cannot_share_a_config_with_the_build_that_it_reads(tmp_path):
    study = {"labels": str(RESULTS / "balanced.tsv")}
    with pytest.raises(InputError, match="a config of its own"):
        load_config({"builds": {"made": quadrant_keys(tmp_path, [])}, "datasets": {"s": study}})


def test_songs_are_dealt_evenly_once_and_blind(tmp_path, unreported):
    run(quadrant_keys(tmp_path, even_songs(6), listeners={"audio": ["a", "b", "c"]}))
    hands = [read_sheet(sheet) for sheet in SHEETS.iterdir()]
    assert sorted(entry.song for hand in hands for entry in hand) == list(table("balanced")["song"])
    for hand in hands:
        quadrants = [entry.song[:2] for entry in hand]
        assert Counter(quadrants) == dict.fromkeys(MOODS, 2)
        assert quadrants != sorted(quadrants)
        assert {cell for entry in hand for cell in entry}.isdisjoint(MOODS)


def test_answers_make_the_audio_lyrics_and_bimodal_sets(tmp_path):
    keys = quadrant_keys(tmp_path, even_songs(3), listeners=BOTH)
    run(keys)
    right = {song: song[:2] for song in table("complete")["song"]}
    heard = {"Q1-0": "Q4", "Q2-0": "Unclear", "Q3-0": "invalid", "Q4-0": None, "Q4-1": 4}
    fill(SHEETS / "audio-one-1.xlsx", right | heard)
    fill(SHEETS / "lyrics-two-1.xlsx", right | {"Q1-1": "q2"})
    run(keys)
    lost = {
        name: set(right) - set(table(f"{name}_complete")["song"]) for name in (*BOTH, "bimodal")
    }
    unheard = {"Q1-0", "Q2-0", "Q3-0", "Q4-0"}
    assert lost == {"audio": unheard, "lyrics": {"Q1-1"}, "bimodal": unheard | {"Q1-1"}}
    assert list(table("bimodal_balanced")["quadrant"]) == list(MOODS)
    assert ["confirmed", "2", "2", "2", "2", "8"] in rows_of(by_id(report(), "listeners"))
    assert len(study_on_the_page().songs) == 4


@pytest.mark.parametrize(("name", "delimiter"), [("copy (1).csv", ";"), ("back/copy.txt", "\t")])
def test_a_copy_is_read_as_a_spreadsheet_saves_it(tmp_path, unreported, name, delimiter):
    keys = quadrant_keys(tmp_path, ODD_SONGS, listeners={"audio": ["one"]})
    run(keys)
    titles = openpyxl.load_workbook(SHEETS / "audio-one-1.xlsx").active["C"][1:]
    assert {(cell.value, cell.data_type) for cell in titles} == {(ODD_TITLE, "s")}
    shutil.copy(SHEETS / "audio-one-1.xlsx", "copy.xlsx")
    header, *rows = fill("copy.xlsx", dict(zip(ODD, (" q1", "2", "Q3 ", "Q4"), strict=True)))
    mangled = [[{"007": "7", "1e5": "1,00E+05"}.get(song, song), *rest] for song, *rest in rows]
    saved = [["\ufeffMy answers"], [], *(row[::-1] for row in [header, *sorted(mangled)])]
    write_rows(SHEETS / name, saved, delimiter=delimiter)
    (SHEETS / "~$audio-one-1.xlsx").write_text("Excel's lock")
    run(keys)
    assert list(table("audio_complete")["song"]) == ODD


def test_the_first_format_stays_readable_and_a_later_one_is_refused():
    assert song_key("007") == "k629f4cf9337b0d0c"
    text = "song,answer,medium,key,format\n7,Q2,audio,k629f4cf9337b0d0c,merflow sheet 1\n"
    (sheet := Path("sheet.csv")).write_text(text)
    assert [(e.key, e.answer) for e in read_sheet(sheet)] == [(song_key("007"), "Q2")]
    for old, new, message in [
        ("sheet 1", "sheet 2", "line 2: its format is"),
        ("Q2", "Q2?", r"line 2: 'Q2\?' is no answer"),
        (",audio,", ",,", "line 2: the cells under"),
        (",key,", ",notes,", "lacks the columns 'key'"),
    ]:
        sheet.write_text(text.replace(old, new))
        with pytest.raises(InputError, match=message):
            read_sheet(sheet)


def test_two_answers_that_differ_keep_the_song_out(tmp_path, unreported):
    keys = quadrant_keys(tmp_path, even_songs(1), listeners={"audio": ["one"]})
    run(keys)
    sheet = SHEETS / "audio-one-1.xlsx"
    write_rows(SHEETS / "earlier.csv", fill(sheet, {"Q1-0": "Q2", "Q2-0": "Q2"}))
    fill(sheet, {"Q1-0": "Q1", "Q2-0": "Q2"})
    run(keys)
    assert list(table("audio_complete")["song"]) == ["Q2-0"]
    assert by_song(table("answers"), "outcome")["Q1-0"] == "answers differ"


def test_only_an_answer_a_lost_sheet_or_new_data_calls_for_a_run(tmp_path, unreported):
    keys = quadrant_keys(tmp_path, even_songs(1), listeners=BOTH)
    run(keys)
    Path("tags.csv").touch()
    assert job_of(keys).done
    for change in (
        lambda: fill(SHEETS / "audio-one-1.xlsx", {"Q1-0": "Q1"}),
        lambda: fill(SHEETS / "audio-one-1.xlsx", {}),
        (SHEETS / "lyrics-two-1.xlsx").unlink,
        lambda: write_rows(Path("tags.csv"), even_songs(2)),
    ):
        change()
        assert not job_of(keys).done
        run(keys)
    assert sorted(contents()) == [
        f"{m}-{n}.xlsx" for m in ("audio-one", "lyrics-two") for n in "12"
    ]


def test_a_changed_config_deals_only_new_songs_and_keeps_every_answer(tmp_path, unreported):
    run(quadrant_keys(tmp_path, even_songs(1), listeners=BOTH))
    fill(SHEETS / "audio-one-1.xlsx", {"Q1-0": "Q1", "Q2-0": "Q2"})
    before = contents()
    keys = {"listeners": {"audio": ["one", "new"]}, "ignore": ["angry"], "seed": 5}
    run(quadrant_keys(tmp_path, even_songs(2), **keys))
    assert before.items() < contents().items()
    assert {e.song for e in read_sheet(SHEETS / "audio-new-1.xlsx")} == {"Q1-1", "Q3-1", "Q4-1"}
    assert list(table("audio_complete")["song"]) == ["Q1-0"]
    assert not (RESULTS / "bimodal_complete.tsv").exists()


def test_sheets_may_not_lie_among_results(tmp_path):
    keys = quadrant_keys(tmp_path, even_songs(1), listeners=BOTH | {"folder": "results/work/x"})
    with pytest.raises(InputError, match=r"Build 'made': .*keep them out of results"):
        job_of(keys)


def test_the_workflow_reads_a_filled_sheet_and_never_touches_it(project):
    keys = quadrant_keys(project.folder, even_songs(1), listeners={"audio": ["one"]})
    run(keys)
    fill(SHEETS / "audio-one-1.xlsx", {"Q1-0": "Q1"})
    before = contents()
    Path("config.yaml").write_text(yaml.safe_dump({"builds": {"made": keys}}))
    project.snakemake()
    assert list(table("audio_complete")["song"]) == ["Q1-0"]
    project.snakemake("--forceall")
    project.snakemake("--delete-all-output")
    assert not (RESULTS / "report.html").exists()

    Path("config.yaml").write_text(yaml.safe_dump({"builds": {"made": keys | {"centre": 1}}}))
    failed = project.snakemake(check=False)
    assert failed.returncode
    assert "Lower `centre`" in failed.stdout + failed.stderr
    project.merflow("clean", "--delete")
    assert contents() == before


LISTENER = """<pre id="seen"></pre><script type="module">
const seen = {}, player = document.getElementById("player");
const songs = JSON.parse(document.getElementById("songs").textContent);
const press = (key) => document.body.dispatchEvent(
  new KeyboardEvent("keydown", { key, bubbles: true }));
// The file's text is taken at once: the page is dumped as soon as it has loaded.
window.Blob = class extends Blob { constructor(parts) { super(parts); [seen.saved] = parts; } };
HTMLAnchorElement.prototype.click = function () { seen.name = this.download; };
seen.heading = document.getElementById("song").textContent;
for (const key of ["x", "ArrowLeft", ...songs.map(({ row }) => KEYS[row.song])]) press(key);
document.getElementById("save").click();
seen.last = songs.at(-1).row.song;
addEventListener("load", () => {
  seen.seconds = player.duration;
  seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  document.getElementById("seen").textContent = JSON.stringify(seen);
});
</script></body>"""


def test_the_page_plays_marks_and_saves_a_sheet_that_is_read_back(tmp_path, unreported):
    write_audio()
    keys = quadrant_keys(tmp_path, ODD_SONGS, audio="audio", listeners={"audio": ["one"]})
    run(keys)
    page = RESULTS / table("sheets")["page"][0]
    script = LISTENER.replace("KEYS", f"({json.dumps(dict(zip(ODD, '123u', strict=True)))})")
    page.write_text(page.read_text().replace("</body>", script))
    seen = json.loads(by_id(open_in_browser(page), "seen").text)
    assert (seen["heading"], seen["overflow"]) == (ODD_TITLE, 0)
    assert seen["seconds"] == ODD.index(seen["last"]) + 1
    assert '"=cmd' not in seen["saved"]
    (SHEETS / seen["name"]).write_text(seen["saved"], newline="")
    run(keys)
    outcomes = dict.fromkeys(ODD[:3], "confirmed") | {ODD[3]: "unclear"}
    assert by_song(table("answers"), "outcome") == outcomes
