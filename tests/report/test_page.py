from base64 import b64decode
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

from html_page import by_id, parse_page, rows_of, text_of
from made_up_study import COLUMNS, made_up_study
from merflow.report.about import About
from merflow.report.comparison import write_comparison
from merflow.report.page import write_report
from merflow.report.sections.run import describe_choices
from merflow.report.sections.scores import describe_songs
from merflow.report.study import Study

HOSTILE = "<script>\"'&$x_1$快乐"


def written(folder, tables, about):
    write_report(folder, tables, about)
    return parse_page((folder / "report.html").read_text(encoding="utf-8"))


def figure_text(folder, name):
    root = ElementTree.parse(folder / "figures" / f"{name}.svg")
    return [text.text for text in root.iterfind(".//{*}text")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def page(folder):
    tables, about = made_up_study(synthetic=True)
    confusion = tables["confusion"]
    confusion.loc[(confusion["true"] == "Q3") & (confusion["predicted"] == "Q4"), "mean"] = 0.27
    return written(folder, tables, about)


def test_the_top_has_the_answer_the_skipped_songs_and_the_synthetic_notice(page):
    header = page.find(".//header")
    assert "weighted F1 0.700 ± 0.040" in text_of(header)
    assert "The music is synthetic" in text_of(header)
    assert ["silence", "the file is silent"] in rows_of(header)


def test_scores_are_listed_best_first_beside_chance(page):
    assert [row[:3] for row in rows_of(by_id(page, "scores"))[:4]] == [
        ["Feature set", "Weighted F1", "Macro F1"],
        ["all", "0.700 ± 0.040", "0.699 ± 0.040"],
        ["baseline", "0.600 ± 0.040", "0.599 ± 0.040"],
        ["chance", "0.250 ± 0.040", "0.249 ± 0.040"],
    ]
    sad = rows_of(by_id(page, "classes"))[3]
    assert (sad[0], sad[1], sad[-1]) == ("Q3 sad", "0.685 ± 0.040", "0.235 ± 0.040")


def test_the_songs_are_counted_by_class_and_by_label(page):
    said = "40 songs, of 20 artists or groups: Q1 happy (10), Q2 tense/angry (10), Q3 sad (10)"
    assert said in text_of(by_id(page, "scores"))
    tables, about = made_up_study(kind="multi", classes=("joy", "fear", "trust"), songs=3)
    tables["songs"]["label"] = ["joy;fear", "joy", ""]
    assert describe_songs(Study(tables, about)).endswith("joy (2), fear (1), trust (0).")


def test_published_is_never_named_without_optimistic(page):
    for element in page.find("body").iter():
        if element.tag in {"p", "li", "h3", "caption", "figcaption", "summary"}:
            text = text_of(element).lower().replace("_published", "")
            assert "published" not in text or "optimistic" in text


def test_confusion_has_true_classes_in_rows_in_percent(page, folder):
    section = by_id(page, "confusion")
    assert ["Q3 sad", "10.0 ± 4.0", "10.0 ± 4.0", "70.0 ± 4.0", "27.0 ± 4.0"] in rows_of(section)
    assert "take Q3 sad for Q4 calm: 27.0%" in text_of(section)
    assert {"27%", "70%", "Valence", "Arousal"} <= set(figure_text(folder, "quadrants"))


def test_quadrants_lie_where_russell_put_them(page, folder):
    texts = ElementTree.parse(folder / "figures" / "quadrants.svg").iterfind(".//{*}text[@x]")
    at = {text.text: (float(text.get("x")), -float(text.get("y"))) for text in texts}
    assert at["Q3 sad"][0] == at["Q2 tense/angry"][0] < at["Q1 happy"][0] == at["Q4 calm"][0]
    assert at["Q3 sad"][1] == at["Q4 calm"][1] < at["Q1 happy"][1] == at["Q2 tense/angry"][1]


def test_significance_is_given_as_a_lead_over_the_baseline(page):
    rows = rows_of(by_id(page, "significance"))
    assert rows[1] == ["all", "+0.100", "+0.070 to +0.130", "2.50", "< 0.001", "< 0.001 *"]
    assert "Paired p" not in rows[0]
    assert any("Paired p" in row for row in rows)
    assert ["baseline", "chance", "+0.350"] in [row[:3] for row in rows]


@pytest.mark.parametrize(
    ("section", "row"),
    [
        ("contributions", ["timbre", "120", "0.600 ± 0.040", "0.650 ± 0.040"]),
        ("ranking", ["1", "mix.timbre.mfcc_1.mean The shape of the spectral envelope.", "0.1000"]),
        ("top_x", ["all", "100", "0.680 ± 0.040"]),
        (
            "misjudged",
            ["Play Title 0", "0000", "Artist 0", "Title 0", "Q1 happy", "Q2 tense/angry", "100%"],
        ),
        ("remarks", ["0001", "2.1 s could not be decoded"]),
        ("timings", ["learn", "6", "5.0 min", "5.3 min", "800 MB", "75%"]),
    ],
)
def test_each_table_reaches_its_section(page, section, row):
    assert row in rows_of(by_id(page, section))


def test_settings_and_provenance_are_shown(page):
    assert "rbf (8×), linear (2×)" in text_of(by_id(page, "settings"))
    assert all(word in text_of(by_id(page, "provenance")) for word in ("spectral", "folds: 10"))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (["0.0123456"], "0.0123"),
        (["9", "1000", "10", "2", "30"], "median 10, from 2 to 1,000"),
        (["a", "b", "c", "d", "e", "e"], "e (2×), a (1×), b (1×), c (1×), …"),
    ],
)
def test_choices_are_described_by_count_or_by_range(values, words):
    assert describe_choices(values) == words


def test_the_page_is_self_contained_and_accessible(page, folder):
    files = [path.read_bytes() for path in (folder / "figures").iterdir()]
    images = list(page.iter("img"))
    assert len(images) == len(files) > 5
    for image in images:
        drawn = b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,"))
        assert any(file.startswith(drawn) for file in files)
        assert image.get("alt")
    ids = [element.get("id") for element in page.iterfind(".//*[@id]")]
    assert len(ids) == len(set(ids))
    for element in page.iterfind(".//*[@href]"):
        href = element.get("href")
        assert href[1:] in ids or href.startswith(("data:", "file:///music/"))
    assert all(table.find("caption") is not None for table in page.iter("table"))


def test_the_same_tables_give_the_same_bytes_whatever_the_users_style(tmp_path):
    study = made_up_study(protocols=("nested",))
    write_report(tmp_path / "a", *study)
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "axes.facecolor": "red"}):
        write_report(tmp_path / "b", *study)
    a, b = ({p.name: p.read_bytes() for p in (tmp_path / side).rglob("*.*")} for side in "ab")
    assert a == b


def test_only_our_own_stale_figures_are_removed(tmp_path):
    tables, about = made_up_study(protocols=("nested",))
    write_report(tmp_path, tables, about)
    figures = tmp_path / "figures"
    (figures / "paper.svg").write_bytes((figures / "quadrants.svg").read_bytes())
    write_report(tmp_path, {"scores": tables["scores"]}, about)
    assert {path.stem for path in figures.iterdir()} == {"paper", "scores", "classes"}


def test_users_text_stays_text(tmp_path):
    classes = (HOSTILE, "_bell\x07")
    facts = {"dataset": HOSTILE, "config": HOSTILE, "versions": {HOSTILE: HOSTILE}}
    tables, about = made_up_study({"_a": 0.5, HOSTILE: 0.7}, classes=classes, **facts)
    tables["songs"][["artist", "title"]] = HOSTILE
    tables["songs"]["source"] = 'javascript:alert("x")#?.mp3'
    for name, column in (("skipped", "reason"), ("remarks", "remark"), ("ranking", "feature")):
        tables[name][column] = HOSTILE
    page = written(tmp_path, tables, about)
    assert len(list(page.iter("script"))) == 1
    assert text_of(page.find(".//h1")) == HOSTILE
    assert rows_of(by_id(page, "misjudged"))[1][2:4] == [HOSTILE, HOSTILE]
    link = by_id(page, "misjudged").find(".//a").get("href")
    assert link.startswith("file:///")
    assert link.endswith("/javascript%3Aalert%28%22x%22%29%23%3F.mp3")
    for name in ("scores", "classes", "confusion_nested", "top_x_nested"):
        assert HOSTILE in figure_text(tmp_path, name)


def test_a_big_study_shows_each_sets_best_model_first_and_keeps_the_rest(tmp_path):
    sets = {f"set_{index}": 0.4 + index / 40 for index in range(12)}
    study = made_up_study(sets, models=("svm", "logistic", "boosting"), protocols=("nested",))
    page = written(tmp_path, *study)
    leaders, everything = (rows_of(table)[1:-1] for table in by_id(page, "scores").iter("table"))
    assert [row[0] for row in leaders] == [f"{name} · svm" for name in reversed(sets)]
    assert len(everything) == 36
    assert len(page.findall(".//tr[@data-pair]")) == 37 * 36 // 2


def test_a_set_whose_best_model_searches_no_x_still_has_a_curve(tmp_path):
    tables, about = made_up_study(models=("boosting", "svm"), protocols=("nested",))
    kept = {"scores": tables["scores"], "top_x": tables["top_x"].query("model == 'svm'")}
    written(tmp_path, kept, about)
    assert "all · svm" in figure_text(tmp_path, "top_x_nested")


def test_thirty_long_class_names_are_whole_in_tables_and_distinct_in_figures(tmp_path):
    classes = [f"a mood whose name goes on and on and on, number {index}" for index in range(30)]
    page = written(tmp_path, *made_up_study({"all": 0.7}, classes=classes, protocols=("split",)))
    assert [row[0] for row in rows_of(by_id(page, "confusion"))[1:]] == classes
    assert len({text for text in figure_text(tmp_path, "classes") if "mood" in text}) == 30
    assert not (tmp_path / "figures" / "quadrants.svg").exists()


def test_a_class_without_test_songs_is_a_gap_and_hides_no_other(tmp_path):
    tables, about = made_up_study(protocols=("split",))
    kept = {
        "scores": tables["scores"][tables["scores"]["class"] != "Q1"],
        "confusion": tables["confusion"].query("true != 'Q1'"),
    }
    page = written(tmp_path, kept, about)
    rows = rows_of(by_id(page, "classes"))
    assert [row[:2] for row in rows[1:3]] == [["Q1 happy", "–"], ["Q2 tense/angry", "0.690"]]
    assert "take Q2 tense/angry for Q1 happy" in text_of(page)
    assert "no test songs" in figure_text(tmp_path, "quadrants")


def test_each_label_stands_beside_guessing_the_commonest(tmp_path):
    study = made_up_study(kind="multi", classes=("joy", "fear"), protocols=("nested",))
    page = written(tmp_path, *study)
    assert rows_of(by_id(page, "classes"))[:2] == [
        ["Label", "F1", "F1 of guessing the commonest labels"],
        ["joy", "0.695 ± 0.040", "0.245 ± 0.040"],
    ]
    assert "Hamming loss" in rows_of(by_id(page, "scores"))[0]


@pytest.mark.parametrize(
    ("start", "width", "scale"), [(0, 1, "0 to 1"), (-1, 2, "−1 to 1"), (1, 8, "1 to 9")]
)
def test_continuous_predictions_are_drawn_on_a_stated_scale(tmp_path, start, width, scale):
    tables, about = made_up_study(kind="continuous", classes=("Arousal", "valence_mean"))
    predictions = tables["predictions"]
    predictions[["true", "predicted"]] = start + width * predictions[["true", "predicted"]]
    page = written(tmp_path, {"scores": tables["scores"], "predictions": predictions}, about)
    assert {f"Valence ({scale})", f"Arousal ({scale})"} <= set(figure_text(tmp_path, "plane"))
    assert rows_of(by_id(page, "scores"))[0] == ["Feature set", "R²", "RMSE"]


def test_other_dimensions_get_no_plane(tmp_path):
    tables, about = made_up_study(kind="continuous", classes=("tension",), protocols=("nested",))
    written(tmp_path, {name: tables[name] for name in ("scores", "predictions")}, about)
    assert "tension" in figure_text(tmp_path, "agreement")
    assert not (tmp_path / "figures" / "plane.svg").exists()


def test_a_dataset_without_labels_gets_a_page_about_its_features(tmp_path):
    features = pd.DataFrame(
        {"song": ["a", "b"], "mix.rhythm.tempo": [90, np.nan], "mix.rhythm.pulse.mean": [1, 2]}
    )
    page = written(tmp_path, {"features": features}, About("library", "none"))
    assert "has no labels" in text_of(page.find(".//header"))
    assert rows_of(page)[1:] == [["mix.rhythm", "2", "25.0%"]]
    assert "synthetic" not in text_of(page)


@pytest.mark.parametrize("name", list(COLUMNS))
def test_any_table_may_be_the_only_one_with_rows(tmp_path, name):
    tables, about = made_up_study(protocols=("nested",))
    alone = {other: frame if other == name else frame[:0] for other, frame in tables.items()}
    page = written(tmp_path, alone, about)
    assert ("Nothing was scored" in text_of(page)) == (name != "scores")
    assert by_id(page, "confusion") is None


def test_datasets_are_compared_only_on_a_shared_metric_and_protocol(tmp_path):
    studies = {
        "a": made_up_study({"baseline": 0.6, "all": 0.7}, protocols=("nested",)),
        "b #1": made_up_study({"baseline": 0.5, "midi": 0.4}, protocols=("nested",)),
        "old": made_up_study(protocols=("published",), synthetic=True),
        "va": made_up_study(kind="continuous", classes=("valence",), protocols=("nested",)),
        "bare": ({}, About("bare", "none")),
    }
    write_comparison(tmp_path / "comparison.html", studies)
    page = parse_page((tmp_path / "comparison.html").read_text(encoding="utf-8"))
    best, nested, published, continuous = map(rows_of, page.iter("table"))
    assert best[3][:3] == ["old (synthetic music)", "all · svm", "Published (optimistic)"]
    assert best[5][:2] == ["bare", "No labels"]
    assert nested[:4] == [
        ["Feature set", "a", "b #1"],
        ["all", "0.700 ± 0.040", "–"],
        ["baseline", "0.600 ± 0.040", "0.500 ± 0.040"],
        ["midi", "–", "0.400 ± 0.040"],
    ]
    assert (published[0][1:], continuous[0][1:]) == (["old"], ["va"])
    assert "./b%20%231/report.html" in [link.get("href") for link in page.iter("a")]
