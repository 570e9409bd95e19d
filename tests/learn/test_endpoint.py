"""The endpoint model, against a server of the test's own."""

import json
import multiprocessing
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from chat_server import ChatServer, error
from cohorts import QUICK, score, study
from made_up_lyrics import lyrics, sung, with_text
from merflow.config import load_config
from merflow.errors import InputError
from merflow.learn.final import fit_final
from merflow.learn.fitted import restore
from merflow.learn.settings import Text
from merflow.learn.text import client
from merflow.learn.text.client import Client
from merflow.learn.text.prompts import Task, fine_tuning_files

KEY = "made-up-key-0123456789"
HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture
def server():
    with ChatServer(lambda messages: "a") as running:
        yield running


@pytest.fixture
def settings(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", KEY)
    server.key = KEY
    return {
        "endpoint_url": server.url,
        "endpoint_model": "judge",
        "endpoint_key_variable": "MADE_UP_KEY",
        "endpoint_input_price": 2,
        "endpoint_output_price": 8,
        "endpoint_cache": str(tmp_path / "cache"),
    }


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(client.time, "sleep", slept.append)
    return slept


def ask(settings, messages=HELLO, **changes):
    return Client(Text(**settings | changes)).ask("judge", messages)


def billed(server):
    return float(np.reshape(server.usage, (-1, 2)).sum(axis=0) @ [2e-6, 8e-6])


def booked(tmp_path):
    return float((tmp_path / "cache/spent").read_text())


def knowing(cohort, views):
    """A judge that knows every song's targets, and words its answer in its own way."""
    truth = dict(zip(views["lyrics"]["text"], cohort.truth, strict=True))

    def judge(messages):
        pairs = list(zip(cohort.classes, truth[messages[-1]["content"]], strict=True))
        if cohort.kind == "continuous":
            return json.dumps(dict(pairs))
        return " and ".join(f"**{name.upper()}**" for name, value in pairs if value) or "None."

    return judge


@pytest.mark.parametrize("kind", ["single", "multi", "continuous"])
def test_right_answers_give_a_perfect_score(kind, server, settings):
    cohort, views, _ = sung(kind)
    server.judge = knowing(cohort, views)
    tables = study(cohort, views, model="endpoint", evaluation=with_text(**settings))
    assert score(tables) > 0.97


def test_examples_are_training_songs_of_every_class_with_their_labels(server, settings):
    cohort, views, _ = sung()
    cohort = replace(cohort, split=["train"] * 40 + ["test"] * 20)
    server.judge = knowing(cohort, views)
    study(cohort, views, "split", "endpoint", with_text(**settings))
    texts = views["lyrics"]["text"].tolist()
    for _, body in server.requests:
        *shown, asked = (texts.index(message["content"]) for message in body["messages"][1::2])
        answers = [message["content"] for message in body["messages"][2::2]]
        assert max(shown) < 40 and asked not in shown
        assert answers == [cohort.classes[cohort.targets[row]] for row in shown]
        assert sorted(answers) == list(cohort.classes)
    assert set(texts[40:]) <= {body["messages"][-1]["content"] for _, body in server.requests}


@pytest.mark.parametrize("key", ["url", "model", "input_price", "output_price"])
def test_nothing_is_sent_unless_configured(key, server, settings):
    assert getattr(Text(), f"endpoint_{key}") is None
    cohort, views, _ = sung()
    evaluation = with_text(**settings | {f"endpoint_{key}": None})
    with pytest.raises(InputError, match=f"endpoint_{key}"):
        fit_final(cohort, views, model="endpoint", evaluation=evaluation)
    assert not server.requests


def test_a_saved_model_holds_neither_key_nor_address(server, settings, tmp_path):
    cohort, views, _ = sung()
    server.judge = knowing(cohort, views)
    fitted = fit_final(cohort, views, model="endpoint", evaluation=with_text(**settings))
    description, arrays = fitted.state()
    saved = json.dumps(description)
    assert not any(secret in saved for secret in (KEY, "MADE_UP_KEY", "127.0.0.1"))
    assert not any(KEY in file.read_text() for file in tmp_path.rglob("*") if file.is_file())

    restored, before = restore(json.loads(saved), arrays), len(server.requests)
    with pytest.raises(InputError, match="endpoint_url"):
        restored.predict(views)
    assert len(server.requests) == before
    predicted = restored.connected(Text(**settings)).predict(views)
    assert (predicted.argmax(axis=1) == cohort.targets).all()


def test_a_song_without_lyrics_is_not_sent_and_a_refusal_is_no_label(server, settings):
    cohort, views, _ = sung()
    server.judge = knowing(cohort, views)
    fitted = fit_final(cohort, views, model="endpoint", evaluation=with_text(**settings))
    server.judge, before = lambda messages: None, len(server.requests)
    predicted = fitted.predict(lyrics([None, "something rude"]))
    assert len(server.requests) == before + 1
    np.testing.assert_array_equal(predicted[0], predicted[1])


def test_a_model_that_never_answers_the_question_is_refused(server, settings):
    cohort, views, _ = sung()
    server.judge = lambda messages: "Lovely song!"
    with pytest.raises(InputError, match="could be read as labels"):
        fit_final(cohort, views, model="endpoint", evaluation=with_text(**settings))


def test_a_question_is_asked_and_paid_once(server, settings, tmp_path):
    assert [ask(settings), ask(settings, endpoint_cap=0)] == ["a", "a"]
    assert len(server.requests) == 1
    assert booked(tmp_path) == pytest.approx(billed(server))
    Client(Text(**settings)).ask("another model", HELLO)
    assert len(server.requests) == 2


def test_passing_errors_are_retried_ever_more_slowly(server, settings, waits, tmp_path):
    busy = error("Busy", None)
    server.scripted += [(500, {}, busy), (503, {}, busy), (429, {"Retry-After": "30"}, busy)]
    assert ask(settings) == "a"
    assert 1 <= waits[0] < 2 <= waits[1] < 4 and waits[2] == 30
    assert booked(tmp_path) == pytest.approx(billed(server))


def test_a_proxys_error_is_retried_after_the_milliseconds_that_it_asks(server, settings, waits):
    server.scripted.append((529, {"retry-after-ms": "2500", "Retry-After": "3"}, {}))
    assert ask(settings) == "a" and waits == [2.5]


def test_a_reasoning_model_gets_its_effort_and_no_temperature(server, settings):
    ask(settings)
    for typed in (
        "endpoint_temperature: 0",
        "{endpoint_temperature: default, endpoint_reasoning_effort: low}",
    ):
        config = load_config({"evaluation": {"text": settings | yaml.safe_load(typed)}})
        Client(config.evaluation.text).ask("judge", HELLO)
    usual, reasoning = (body for _, body in server.requests)
    assert usual["temperature"] == 0 and "reasoning_effort" not in usual
    assert reasoning["reasoning_effort"] == "low" and "temperature" not in reasoning


def test_a_models_thoughts_are_not_its_answer():
    task = Task.of("single", ["sad", "calm"], np.eye(2))
    for answer in ("<think>Sad?\nNo.</think> Calm", "Sad?\nNo.</think>\n\ncalm"):
        assert task.read(answer).tolist() == [0, 1]
    assert task.read("<think>It may be sad, or") is None


@pytest.mark.parametrize("loss", [(None, {}, {}), (200, {"Content-Length": 99}, {}), (504, {}, {})])
def test_a_lost_reply_is_retried_and_stays_on_the_account(loss, server, settings, waits, tmp_path):
    server.scripted.append(loss)
    assert ask(settings) == "a"
    assert booked(tmp_path) > 2 * billed(server)


@pytest.mark.parametrize(
    ("reply", "requests", "message"),
    [
        ((503, {}, error("Busy", None)), client.ATTEMPTS, "503 on attempt 7"),
        ((429, {}, error("No credit", "insufficient_quota")), 1, "No credit"),
        ((400, {}, error("Too long", "context_length_exceeded")), 1, "Too long"),
        ((200, {}, {"choices": []}), 1, "not answer with a chat completion"),
    ],
)
def test_lasting_errors_stop_the_run(reply, requests, message, server, settings, waits):
    server.scripted += [reply] * 10
    with pytest.raises(InputError, match=message):
        ask(settings)
    assert len(server.requests) == requests
    server.scripted.clear()
    assert ask(settings) == "a"


def spend(settings, job):
    with pytest.raises(InputError, match="endpoint_cap"):
        for number in range(1000):
            ask(settings, [{"role": "user", "content": f"{job} {number} " + "la " * 100}])


def test_the_cap_holds_across_jobs(server, settings, tmp_path):
    settings["endpoint_cap"] = 0.02
    context = multiprocessing.get_context("fork")
    jobs = [context.Process(target=spend, args=(settings, job)) for job in range(3)]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    assert [job.exitcode for job in jobs] == [0, 0, 0]
    assert 0.01 < billed(server) <= 0.02
    assert booked(tmp_path) == pytest.approx(billed(server))


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(status, server, settings):
    with ChatServer(lambda messages: "a") as other:
        server.scripted.append((status, {"Location": f"{other.url}/chat/completions"}, {}))
        with pytest.raises(InputError, match="redirect"):
            ask(settings)
        assert not other.requests


@pytest.mark.parametrize("key", ["wrong-0123456789", "two\nlines-0123456789", ""])
def test_a_bad_key_is_not_quoted(key, settings, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", key)
    with pytest.raises(InputError, match="key") as raised:
        ask(settings)
    assert "0123456789" not in str(raised.value)


def test_a_key_goes_unencrypted_only_to_this_machine(server, settings, monkeypatch):
    monkeypatch.setattr(client, "THIS_MACHINE", ())
    with pytest.raises(InputError, match="unencrypted"):
        ask(settings)
    assert not server.requests


def test_a_url_holds_no_secret(server):
    for url in (f"{server.url}?key=1", server.url.replace("//", "//me:secret@"), server.url[7:]):
        with pytest.raises(ValidationError):
            Text(endpoint_url=url)


@given(st.lists(st.booleans(), min_size=4, max_size=4))
def test_an_answer_is_read_back_whatever_the_labels_are_called(present):
    task = Task.of("multi", ["sad", "very sad", "calm, warm", "q1 (+)"], np.eye(4))
    assert task.read(task.answer(np.array(present))).tolist() == present


def test_the_fine_tuning_files_keep_artists_apart_and_leave_out_test_songs():
    cohort, views, _ = sung()
    cohort = replace(cohort, split=["train"] * 40 + ["test"] * 20)
    texts = ["", *views["lyrics"]["text"][1:]]
    rows = {}
    for name, content in fine_tuning_files(cohort, texts, QUICK).items():
        chats = [json.loads(line)["messages"] for line in content.splitlines()]
        assert {tuple(m["role"] for m in chat) for chat in chats} == {
            ("system", "user", "assistant")
        }
        rows[name] = [texts.index(chat[1]["content"]) for chat in chats]
        labels = [cohort.classes[target] for target in cohort.targets[rows[name]]]
        assert [chat[2]["content"] for chat in chats] == labels
    assert sorted(rows["train.jsonl"] + rows["validate.jsonl"]) == list(range(1, 40))
    assert not set(cohort.groups[rows["train.jsonl"]]) & set(cohort.groups[rows["validate.jsonl"]])
