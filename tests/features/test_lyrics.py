import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from merflow.errors import InputError
from merflow.features.lyrics import extract, fetch
from merflow.features.lyrics_encoder import load
from tiny_text_models import WIDTH, WINDOW, write_tiny_encoder, write_tiny_whisper

LINE = "rain on the window"
LONG = [f"line {number} of a long song" for number in range(40)]
# bfloat16 keeps two or three digits.
ROUNDING = 0.06


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return fetch(write_tiny_encoder(tmp_path_factory.mktemp("encoder")))


def vector(text, weights):
    return np.array(list(extract(text, weights=weights, device="cpu").values()))


def last_layer(text, folder):
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        return transformers.AutoModel.from_pretrained(folder)(**tokens).last_hidden_state[0].numpy()


def test_no_lyrics_give_the_same_names_and_no_values(weights):
    sung, empty = (extract(text, weights=weights, device="cpu") for text in (LINE, ""))
    assert list(sung) == list(empty) == [f"embedding.unit_{unit}" for unit in range(WIDTH)]
    assert {type(value) for value in sung.values()} == {float}
    assert set(empty.values()) == {None}


@pytest.mark.parametrize("line", [0, 20, 39])
def test_all_of_a_long_text_counts(weights, line):
    changed = [*LONG[:line], LONG[line].replace("long", "zzzz"), *LONG[line + 1 :]]
    same, again, other = (vector("\n".join(text), weights) for text in (LONG, LONG, changed))
    assert (same == again).all()
    assert np.abs(same - other).max() > 1e-3


@pytest.mark.parametrize("letters", [1, WINDOW - 2, WINDOW - 1, 10 * WINDOW])
def test_chunks_are_equal_fit_the_window_and_hold_every_token(weights, letters):
    encoder, text = load(weights, "cpu"), " ".join(("abc" * letters)[:letters])
    first, *words, last = encoder.tokenizer(text)["input_ids"]
    chunks = encoder.chunks(text)
    assert [token for chunk in chunks for token in chunk[1:-1]] == words
    assert {(chunk[0], chunk[-1]) for chunk in chunks} == {(first, last)}
    assert max(map(len, chunks)) <= min(WINDOW, min(map(len, chunks)) + 1)


def test_a_repeated_line_is_read_once(weights):
    once, often = (vector(f"{LINE}\nstay{more}", weights) for more in ("", f"\n{LINE.upper()}" * 9))
    assert (once == often).all()


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ("mean_tokens", lambda states: states.mean(axis=0)),
        ("cls_token", lambda states: states[0]),
        ("max_tokens", lambda states: states.max(axis=0)),
        ("lasttoken", lambda states: states[-1]),
    ],
)
def test_a_sentence_encoder_is_pooled_its_own_way(tmp_path, pooling, pool):
    folder = write_tiny_encoder(tmp_path, pooling)
    assert vector(LINE, folder) == pytest.approx(pool(last_layer(LINE, folder)), abs=ROUNDING)


def test_a_sentence_encoder_is_normalised_if_it_says_so(tmp_path):
    folder = write_tiny_encoder(tmp_path, "mean_tokens", normalise=True)
    assert np.linalg.norm(vector(LINE, folder)) == pytest.approx(1)


def test_a_language_model_gives_the_mean_of_its_upper_third(tmp_path):
    folder = write_tiny_encoder(tmp_path, layers=6)
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(LINE, return_tensors="pt")
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(folder)(**tokens, output_hidden_states=True)
    expected = np.mean([output.hidden_states[layer].numpy() for layer in (4, 5, 6)], axis=(0, 1, 2))
    assert vector(LINE, folder) == pytest.approx(expected, abs=ROUNDING)


def drop_a_weight(folder):
    tensors = load_file(folder / "model.safetensors")
    del tensors["embeddings.word_embeddings.weight"]
    save_file(tensors, folder / "model.safetensors")


def drop_the_vocabulary(folder):
    for file in [*folder.glob("tokenizer*"), *folder.glob("vocab*")]:
        file.unlink()


def ask_for_another_pooling(folder):
    described = {"pooling_mode_weightedmean_tokens": True}
    (folder / "1_Pooling/config.json").write_text(json.dumps(described))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (drop_a_weight, "lack embeddings.word_embeddings"),
        (drop_the_vocabulary, "no tokenizer"),
        (ask_for_another_pooling, "pools by weightedmean"),
        (lambda folder: (folder / "model.safetensors").write_text("<html>"), "header"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (write_tiny_whisper, "not a BERT-style text encoder"),
    ],
)
def test_an_unusable_model_is_refused_with_the_way_out(tmp_path, damage, cause):
    damage(Path(write_tiny_encoder(tmp_path, "mean_tokens")))
    with pytest.raises(InputError, match=rf"{cause}.*`lyrics\.model`"):
        fetch(str(tmp_path))
