"""Text models in the real workflow."""

import json

import pandas as pd

from chat_server import ChatServer
from html_page import by_id, parse_page
from made_up_lyrics import sung
from workflows import QUICK


def test_a_study_of_lyrics_compares_text_models_and_keeps_the_key_to_itself(project):
    cohort, views, _ = sung(songs=32)
    labels = dict(
        zip(views["lyrics"]["text"], map(cohort.classes.__getitem__, cohort.targets), strict=True)
    )
    songs = pd.DataFrame({"song": cohort.songs, "lyrics": list(labels), "label": labels.values()})
    songs.to_csv(project.folder / "songs.csv", index=False)
    dataset = {"audio": None, "labels": "songs.csv", "feature_sets": ["lyrics"]}
    dataset |= {"columns": {"lyrics": "lyrics"}, "models": ["lda", "cnn", "endpoint"]}
    with ChatServer(lambda messages: labels[messages[-1]["content"]]) as server:
        server.key = "made-up-key-0123456789"
        endpoint = {"url": server.url, "model": "judge", "key_variable": "KEY", "export": True}
        endpoint |= {"input_price": 1, "output_price": 1}
        text = {f"endpoint_{key}": value for key, value in endpoint.items()}
        project.configure(dataset, evaluation=QUICK | {"text": text | {"trials": 1, "epochs": 2}})
        done = project.snakemake(env={"KEY": server.key})

    scores = project.table("fold_scores").groupby("model")["score"].mean()
    assert scores["endpoint"] == 1 > scores["cnn"]
    results = project.folder / "results/study"
    page = parse_page((results / "report.html").read_text())
    assert by_id(page, "curves") is not None and by_id(page, "topics") is not None
    lines = "".join(file.read_text() for file in results.glob("*.jsonl")).splitlines()
    chats = [json.loads(line)["messages"] for line in lines]
    assert {chat[1]["content"]: chat[2]["content"] for chat in chats} == labels
    written = [file.read_bytes() for file in project.folder.rglob("*") if file.is_file()]
    assert server.key.encode() not in b"".join(written) + (done.stdout + done.stderr).encode()
