import numpy as np
import pytest
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from merflow.features.catalogue import meaning
from merflow.features.lyrics import extract
from merflow.features.lyrics_feelings import SENTENCES, WORDS
from tiny_text_models import WIDTH, WINDOW, letter_tokenizer

KNOWN = ["happy", "sad", "angry"]
LYRIC = "rain on the window"


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr("merflow.checkpoints.precision", lambda _: torch.float32)


def roberta_tokenizer():
    merges = [(f"Ġ{word[:end]}", word[end]) for word in KNOWN for end in range(len(word))]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    vocabulary = {piece: index for index, piece in enumerate(pieces + list(map("".join, merges)))}
    return transformers.RobertaTokenizer(vocab=vocabulary, merges=merges, model_max_length=WINDOW)


def write_masked_model(folder, family, layers):
    tokenizer = letter_tokenizer(".", KNOWN) if family == "bert" else roberta_tokenizer()
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        hidden_size=WIDTH,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        initializer_range=0.5,
        max_position_embeddings=WINDOW + 2,
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForMaskedLM.from_config(config).eval()
    torch.nn.init.normal_(network.get_output_embeddings().bias)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network, tokenizer


def features(text, folder, kind):
    found = extract(text, weights=str(folder), device="cpu")
    return {name: value for name, value in found.items() if name.startswith(kind)}


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize("lyric", [LYRIC, "x" * (WINDOW - 2)], ids=["short", "full window"])
def test_feelings_are_what_transformers_puts_in_the_gaps(tmp_path, family, lyric):
    """In one layer, it cannot matter to a gap whether the lyric saw the sentence."""
    network, tokenizer = write_masked_model(tmp_path, family, layers=1)
    words = [tokenizer(f" {word}")["input_ids"][1] for word in KNOWN]
    answers = []
    for sentence in SENTENCES:
        asked = tokenizer("\n" + sentence.format(tokenizer.mask_token))["input_ids"][1:]
        tokens = tokenizer(lyric)["input_ids"][:-1][: WINDOW - len(asked)] + asked
        with torch.no_grad():
            scores = network(torch.tensor([tokens])).logits[0].log_softmax(dim=1)
        answers.append(scores[tokens.index(tokenizer.mask_token_id), words].numpy())
    expected = np.mean(answers, axis=0) - np.mean(answers)
    found = features(lyric, tmp_path, "feeling")
    assert list(found) == [f"feeling.{word}" for word in KNOWN]
    assert list(found.values()) == pytest.approx(expected, abs=1e-4)
    assert np.abs(expected).max() > 0.1


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_the_sentences_leave_the_embedding_as_it_is(tmp_path, family):
    network, tokenizer = write_masked_model(tmp_path, family, layers=3)
    with torch.no_grad():
        states = network(**tokenizer(LYRIC, return_tensors="pt"), output_hidden_states=True)
    expected = torch.cat(states.hidden_states[2:]).mean(dim=(0, 1)).numpy()
    assert list(features(LYRIC, tmp_path, "embedding").values()) == pytest.approx(
        expected, abs=1e-4
    )


def test_no_lyrics_give_no_feelings(tmp_path):
    write_masked_model(tmp_path, "bert", layers=1)
    assert features("", tmp_path, "feeling") == {f"feeling.{word}": None for word in KNOWN}


def test_a_masked_model_of_another_family_gives_its_embedding_alone(tmp_path):
    write_masked_model(tmp_path, "electra", layers=1)
    assert len(extract(LYRIC, weights=str(tmp_path), device="cpu")) == WIDTH


def test_each_word_is_asked_for_once_and_explained():
    assert len(set(WORDS)) == len(WORDS)
    assert "language model" in meaning("lyrics.feeling.sad")
