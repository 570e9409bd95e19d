"""The sections on training curves and topics."""

import pandas as pd

from html_page import by_id, parse_page, rows_of, text_of
from made_up_study import made_up_study
from merflow.learn.summary import COLUMNS
from merflow.report.page import write_report


def test_curves_and_topics_are_shown_and_words_stay_text(tmp_path):
    tables, about = made_up_study({"lyrics": 0.6}, classes=("sad", "glad"), models=("cnn", "lda"))
    curves = [
        ("lyrics", "cnn", protocol, 0, fold, epoch, 1 / epoch, abs(epoch - 2), 0.5)
        for protocol in ("nested", "published")
        for fold in (0, 1)
        for epoch in (1, 2, 3)
    ]
    topics = [
        ("lyrics", 1, "cry alone", "sad", 0.9),
        ("lyrics", 1, "cry alone", "glad", 0.25),
        ("lyrics", 2, "<b> $sun$", "sad", 0.1),
        ("lyrics", 2, "<b> $sun$", "glad", 0.75),
    ]
    tables["curves"] = pd.DataFrame(curves, columns=COLUMNS["curves"])
    tables["topics"] = pd.DataFrame(topics, columns=COLUMNS["topics"])
    write_report(tmp_path, tables, about)
    page = parse_page((tmp_path / "report.html").read_text())
    assert len(list(by_id(page, "curves").iter("img"))) == 1
    assert "not test songs" in text_of(by_id(page, "curves"))
    assert rows_of(by_id(page, "topics")) == [
        ["Topic", "Most telling words", "sad", "glad"],
        ["1", "cry alone", "90.0", "25.0"],
        ["2", "<b> $sun$", "10.0", "75.0"],
    ]
