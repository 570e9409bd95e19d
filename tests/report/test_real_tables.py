"""The report of tables that the learning stage really made."""

import numpy as np
import pandas as pd
import pytest

from html_page import by_id, parse_page, text_of
from merflow.learn.engine import run_unit
from merflow.learn.settings import Evaluation, units
from merflow.learn.study import Cohort
from merflow.learn.summary import best_experiment, summarise
from merflow.report.about import About
from merflow.report.page import write_report
from merflow.report.sheets import read_tsv, write_tsv

SONGS = 72
COMMON = {"scores", "significance", "classes", "ranking", "top_x", "settings"}


@pytest.mark.parametrize(
    ("kind", "classes", "protocol", "sections"),
    [
        ("single", ("Q1", "Q2", "Q3", "Q4"), "nested", {"confusion", "misjudged"}),
        ("multi", ("joy", "anger"), "split", set()),
        ("continuous", ("valence", "arousal"), "published", {"predictions"}),
    ],
)
def test_the_report_names_the_winner_that_learning_found(
    tmp_path, kind, classes, protocol, sections
):
    random = np.random.default_rng(0)
    mood = random.uniform(-1, 1, (SONGS, 2))
    targets = {"single": (mood > 0) @ [1, 2], "multi": (mood > 0) * 1, "continuous": mood}[kind]
    songs = [f"{index:03}" for index in range(SONGS)]
    split = ["train", "train", "test"] * (SONGS // 3)
    cohort = Cohort(songs, kind, classes, targets, np.arange(SONGS), split)
    evaluation = Evaluation(
        protocols=[protocol], folds=3, repeats=2, inner_folds=2, trials=2, top_x=[2, 4]
    )
    outcomes = {}
    for name, strength in (("baseline", 0), ("all", 5)):
        values = random.normal(size=(SONGS, 4)) + strength * np.tile(mood, 2)
        views = {name: pd.DataFrame(values, columns=list("abcd"))}
        common = {"protocol": protocol, "model": "logistic", "evaluation": evaluation}
        outcomes[name, "logistic", protocol] = [
            run_unit(cohort, views, unit=unit, **common)
            for unit in units(protocol, "logistic", evaluation)
        ]
    tables = summarise(cohort, outcomes, evaluation)
    for name in tables.keys() - {"predictions"}:
        write_tsv(tmp_path / f"{name}.tsv", tables[name])
        tables[name] = read_tsv(tmp_path / f"{name}.tsv")

    write_report(tmp_path, tables, About("study", kind, classes, baseline="baseline"))

    page = parse_page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert best_experiment(tables["scores"])[0] == "all"
    assert "The best feature set is “all”" in text_of(page.find(".//header"))
    (test,) = tables["significance"].query("set_a == 'baseline' and set_b == 'all'").itertuples()
    verdict = "significant" if test.p_holm < 0.05 else "not significant"
    lead = f"lead of {-test.difference:.3f} over the baseline is {verdict}"
    assert lead in text_of(page.find(".//header"))
    assert {section.get("id") for section in page.iter("section")} == COMMON | sections
    tested = (
        "The test set has 24 songs."
        if protocol == "split"
        else "3 folds of about 24 songs, dealt 2"
    )
    assert tested in text_of(by_id(page, "scores"))
    assert "nan" not in text_of(page.find(".//main")).split()
    assert "top_x" in text_of(by_id(page, "settings"))
