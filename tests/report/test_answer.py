import pandas as pd
import pytest

from dataset_files import load, write
from made_up_study import made_up_study
from merflow.report.answer import find_answer
from merflow.report.study import Entry, Study


def said(*args, **kwargs):
    answer = find_answer(Study(*made_up_study(*args, **kwargs)))
    return " ".join([answer.sentence, *answer.qualifications]).replace("\xa0", " ")


def test_the_answer_is_the_nested_score_although_the_published_one_is_higher():
    text = said(models=("svm", "boosting"), protocols=("published", "split", "nested"))
    assert text.startswith(
        "The best feature set is “all” with an SVM: it reaches weighted F1 0.700 ± 0.040 under "
        "nested cross-validation, where chance gets 0.250."
    )
    assert "optimistic published protocol it gets 0.750" in text
    assert "best of 4 candidates, its score is slightly flattered" in text


def test_without_nested_the_split_gives_the_answer_with_no_sd():
    assert "F1 0.700 on the given test split" in said(protocols=("published", "split"))


def test_a_published_answer_is_called_optimistic():
    text = said(protocols=("published",))
    assert "0.750 ± 0.040 under the optimistic published protocol" in text
    assert "Add the nested protocol" in text


@pytest.mark.parametrize(
    ("score", "words"),
    [(0.2, "does not beat chance (0.250)."), (0.27, "does not beat chance (0.250) by a signif")],
)
def test_a_score_at_chance_is_admitted(score, words):
    assert words in said({"noise": score})


def test_the_lead_over_the_baseline_is_judged_by_the_adjusted_p():
    tables, about = made_up_study()
    tables["significance"]["p_holm"] = 0.06
    lead = find_answer(Study(tables, about)).qualifications[0].replace("\xa0", " ")
    assert lead == (
        "Its lead of 0.100 over the baseline is not significant "
        "(95% interval +0.070 to +0.130, adjusted p = 0.060)."
    )
    assert "over the baseline is significant" in said()


def test_a_close_runner_up_is_named():
    text = said({"baseline": 0.5, "all": 0.7, "fusion": 0.71})
    assert "0.010 over the next set (“all”) is not significant" in text


def test_a_winning_baseline_claims_no_lead_over_itself():
    text = said({"baseline": 0.7, "midi": 0.5})
    assert "No other feature set beats the baseline." in text
    assert "over the baseline" not in text


def test_a_lone_candidate_was_not_picked():
    text = said({"table": 0.7}, protocols=("nested",))
    assert text.startswith("The feature set “table” with an SVM reaches")
    assert "best" not in text


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("multi", ("micro F1 0.700", "guessing the commonest labels gets 0.250")),
        ("continuous", ("R² 0.700", "guessing the mean gets 0.250")),
    ],
)
def test_each_kind_of_target_has_its_metric_and_its_chance(kind, words):
    text = said(kind=kind, classes=("a", "b"))
    assert all(part in text for part in words)


def test_a_test_seen_from_its_other_side_is_mirrored():
    study = Study(*made_up_study())
    a, b = Entry("baseline", "svm"), Entry("all", "svm")
    assert study.difference("nested", a, b)[2:6] == pytest.approx((-0.1, -0.13, -0.07, -2.5))
    assert study.difference("nested", b, a)[2:6] == pytest.approx((0.1, 0.07, 0.13, 2.5))


@pytest.mark.parametrize(("keys", "warned"), [({}, True), ({"group": "."}, False)])
def test_the_answer_warns_where_nothing_kept_artists_apart(keys, warned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("songs/sad/a.mid", "songs/glad/b.mid")
    tables, about = made_up_study()
    tables["remarks"] = pd.DataFrame({"song": "", "remark": load(midi="songs", **keys).remarks})
    qualifications = find_answer(Study(tables, about)).qualifications
    assert any("not kept apart" in text for text in qualifications) == warned
