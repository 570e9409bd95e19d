"""The networks that read lyrics. The pretrained ones are tiny and random."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from sklearn.metrics import log_loss
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from cohorts import score, study, table
from made_up_lyrics import CUES, FILLER, lyrics, relabelled, sung, with_text
from merflow.errors import InputError
from merflow.learn.final import fit_final
from merflow.learn.fitted import restore
from merflow.learn.folds import Fold
from merflow.learn.models import Trainer
from merflow.learn.text import finetuned, lora
from merflow.learn.text.first_vectors import latent_vectors
from merflow.learn.text.glove import read_glove
from merflow.learn.text.pretrained import Windows
from merflow.learn.text.word_networks import BiLstm

WORDS = [*FILLER, *np.ravel(CUES).tolist()]
DENSE = {"lyrics"}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    """The settings that name a BERT and a Llama, which read 32 tokens at once."""
    vocabulary = {word: index for index, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *WORDS])}
    sizes = {"vocab_size": len(vocabulary), "hidden_size": 32, "intermediate_size": 64}
    sizes |= {"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 32}
    torch.manual_seed(0)
    networks = {
        "finetuned_model": transformers.BertModel(transformers.BertConfig(**sizes)),
        "lora_model": transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes)),
    }
    folders = {key: str(tmp_path_factory.mktemp(key)) for key in networks}
    for key, network in networks.items():
        tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        if key == "finetuned_model":
            tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(
            folders[key]
        )
        network.save_pretrained(folders[key])
    return folders


def memorise(cohort, views, model, evaluation):
    """Trains with the training songs as the held-out ones, so that nothing stops it early."""
    rows = np.arange(len(cohort.songs))
    options = {"model": model, "evaluation": evaluation, "dense": DENSE}
    return Trainer(cohort, views, rows, [Fold(rows, rows)], **options).fit(())


def saved_and_read(fitted, folder):
    description, arrays = fitted.state()
    np.savez(folder / "arrays.npz", allow_pickle=False, **arrays)
    return restore(json.loads(json.dumps(description)), dict(np.load(folder / "arrays.npz")))


@pytest.mark.parametrize(
    ("model", "kind", "pooling"),
    [
        ("cnn", "continuous", "before"),
        ("bilstm", "multi", "before"),
        ("crnn", "single", "before"),
        ("branches", "multi", "before"),
        ("branches", "single", "after"),
        ("finetuned", "multi", "before"),
        ("lora", "single", "before"),
    ],
)
def test_a_network_overfits_random_labels(model, kind, pooling, bases, tmp_path, monkeypatch):
    # Random weights have further to go than pretrained ones.
    for module in (finetuned, lora):
        monkeypatch.setattr(module, "RATES", (1e-2,))
    cohort, views, _ = sung(kind, songs=8)
    cohort, epochs = relabelled(cohort), {"cnn": 80, "branches": 40}.get(model, 100)
    evaluation = with_text(
        **bases,
        epochs=epochs,
        tuning_epochs=epochs,
        patience=99,
        trials=1,
        branches_pooling=pooling,
    )
    tuned = memorise(cohort, views, model, evaluation)
    (curve,) = tuned.curves
    assert min(epoch.validation_loss for epoch in curve) < 0.3 * curve[0].validation_loss
    restored = saved_and_read(tuned.fitted, tmp_path)
    predicted = restored.predict(views)
    np.testing.assert_allclose(predicted, tuned.held_out[0], rtol=1e-3, atol=1e-3)
    error = ((restored.decide(predicted) - cohort.truth) ** 2).mean(axis=0)
    assert (error <= 0.05 * cohort.truth.var(axis=0)).all()

    # The end of a long lyric counts, and a song's result does not depend on the others.
    long = "road " * 600
    others = lyrics(
        [long + "cry " * 30, long + "sun " * 30, None, "?!", views["lyrics"]["text"][0]]
    )
    scores = restored.members[0].predictor.scores(others["lyrics"])
    assert np.isfinite(scores).all() and np.abs(scores[0] - scores[1]).max() > 0.02
    np.testing.assert_allclose(restored.predict(others)[-1], predicted[0], rtol=0.02, atol=0.02)


def test_a_network_learns_what_holds_for_new_songs_and_reports_its_curves():
    cohort, views, _ = sung(songs=90)
    cohort = replace(cohort, split=["train"] * 70 + ["test"] * 20)
    tables = study(cohort, views, "split", "cnn", with_text(trials=1, epochs=12), DENSE)
    assert score(tables) > 0.9
    assert tables["curves"]["epoch"].tolist() == list(range(1, 13))
    assert tables["curves"]["training_loss"].iloc[-1] < tables["curves"]["training_loss"][0] / 2


def test_training_stops_early_and_keeps_the_best_epoch():
    cohort, views, _ = sung(songs=48)
    cohort, rows = relabelled(cohort), np.arange(48)
    options = {"model": "cnn", "evaluation": with_text(trials=1, epochs=50), "dense": DENSE}
    tuned = Trainer(cohort, views, rows, [Fold(rows[:32], rows[32:])], **options).fit(())
    losses = [epoch.validation_loss for epoch in tuned.curves[0]]
    assert len(losses) == np.argmin(losses) + 1 + 3 < 50
    probabilities = tuned.fitted.predict({"lyrics": views["lyrics"][32:]})
    assert log_loss(cohort.truth[32:], probabilities) == pytest.approx(min(losses), rel=1e-4)


def test_words_of_the_same_songs_start_close_together():
    songs = [["sun", "smile"], ["smile", "dance"], ["sun", "dance"], ["rain", "cry"], ["cry"]]
    sun, smile, rain, cry = latent_vectors(songs, ["sun", "smile", "rain", "cry"], 2, seed=0)
    np.testing.assert_allclose([sun @ smile, rain @ cry, sun @ cry], [2, 2, 0], atol=1e-5)


def test_a_network_trains_on_lyrics_without_a_word():
    cohort, _, _ = sung(songs=8)
    views = lyrics(["?" * length for length in range(1, 9)])
    tuned = memorise(cohort, views, "cnn", with_text(trials=1, epochs=1))
    np.testing.assert_allclose(tuned.held_out[0][0], cohort.truth.mean(axis=0), atol=0.03)


def test_the_seed_decides_the_search():
    cohort, views, _ = sung(songs=16)
    evaluation = with_text(trials=3, epochs=2)
    seeded = (evaluation.model_copy(update={"seed": seed}) for seed in (0, 0, 1))
    first, again, other = (memorise(cohort, views, "crnn", each).held_out[0] for each in seeded)
    assert (first == again).all() and not np.allclose(first, other)


def test_the_search_tries_both_pooling_orders_and_keeps_the_better():
    cohort, views, _ = sung(songs=16)
    losses = {}
    for pooling, trials in {"before": 1, "after": 1, "both": 2}.items():
        evaluation = with_text(trials=trials, epochs=2, branches_pooling=pooling)
        tuned = memorise(cohort, views, "branches", evaluation)
        losses[pooling] = min(epoch.validation_loss for epoch in tuned.curves[0])
    assert losses["before"] != losses["after"]
    assert (
        losses["both"] == min(losses["before"], losses["after"]) == losses[tuned.chosen["pooling"]]
    )


def test_published_gives_every_fold_a_network():
    cohort, views, _ = sung(songs=24)
    tables = study(cohort, views, "published", "bilstm", with_text(trials=1, epochs=1), DENSE)
    assert tables["curves"]["fold"].tolist() == [0, 1, 2] and len(tables["predictions"]) == 24


@pytest.mark.parametrize("form", ["clusters", "features"])
def test_branches_learns_from_audio_what_lyrics_do_not_say(form, tmp_path):
    def dataset(seed):
        cohort, _, hidden = sung(songs=96, seed=seed)
        audio = table(np.tile(hidden + 3 * np.sign(hidden), 2))
        return cohort, lyrics(["la"] * 95 + [None]) | {"music": audio[["f0", "f1"]], "own": audio}

    evaluation = with_text(trials=1, epochs=25, patience=25, branches_audio=form)
    fitted = fit_final(*dataset(0), model="branches", evaluation=evaluation, dense=DENSE)
    restored, (new, views) = saved_and_read(fitted, tmp_path), dataset(1)
    assert restored.columns == {name: list(view) for name, view in views.items()}
    assert len(restored.members) == 1
    assert (restored.predict(views).argmax(axis=1) == new.targets).mean() > 0.7


def test_glove_vectors_carry_over_to_words_that_training_never_saw(tmp_path):
    vectors = dict(zip(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 12)), strict=True))
    vectors |= {f"{word}ish": vector for word, vector in vectors.items()}
    file = tmp_path / "vectors.txt"
    file.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in vectors.items()))
    cohort, views, _ = sung(songs=32)
    fitted = memorise(cohort, views, "cnn", with_text(glove=file, trials=1, epochs=30)).fitted
    file.unlink()
    synonyms = lyrics([text.replace(" ", "ish ") + "ish" for text in views["lyrics"]["text"]])
    predicted = saved_and_read(fitted, tmp_path).predict(synonyms)
    np.testing.assert_array_equal(predicted, fitted.predict(views))
    assert (predicted.argmax(axis=1) == cohort.targets).mean() > 0.9


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_glove_files_in_their_published_forms_are_read(end, tmp_path):
    lines = [b"5 2", b"the 1 2 ", b". . . 0 0", b"of 3 4", b"in 0 0", b"cry 5 6e-1", b""]
    (tmp_path / "v").write_bytes(end.join(lines))
    found = read_glove(tmp_path / "v", {"cry"}, most=3)
    assert list(found) == ["the", "of", "cry"]
    np.testing.assert_allclose(found["cry"], [5, 0.6])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"the 1 2\ncry 1", "line 2"),
        (b"the 1 2\ncry 1 nan", "line 2"),
        (b"<html> <body>", "line 1"),
        (b"PK\x03\x04\xff\xfe", "unpacked"),
        (b"le 1 2", "no word"),
        (b"", "no word"),
    ],
)
def test_a_bad_glove_file_is_named(content, message, tmp_path):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(InputError, match=rf"vectors\.txt.*{message}"):
        read_glove(tmp_path / "vectors.txt", {"cry"}, most=10)


def test_the_bilstm_agrees_with_torchs_on_padded_songs():
    ours, peer = BiLstm(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": part for name, part in ours.backwards.state_dict().items()}
    peer.load_state_dict(ours.forwards.state_dict() | backwards)
    steps = torch.linspace(-2, 2, 21).reshape(1, 7, 3)
    found, _ = ours(steps, torch.arange(7)[None] < 5)
    torch.testing.assert_close(found[:, :5], peer(steps[:, :5])[0])


@pytest.mark.parametrize("length", [1, 30, 31, 61, 500])
def test_windows_hold_every_token_once(length, bases):
    numbers = np.random.default_rng(0).integers(len(WORDS), size=length)
    frame = lyrics([" ".join(WORDS[number] for number in numbers)])["lyrics"]
    (pieces,) = Windows.of(bases["finetuned_model"]).read(frame).tokens
    assert all(piece[0] == 1 and piece[-1] == 2 and len(piece) <= 32 for piece in pieces)
    assert [token - 3 for piece in pieces for token in piece[1:-1]] == numbers.tolist()


def test_a_tuned_encoder_needs_its_base_no_more_and_adapters_check_theirs(bases, tmp_path):
    own = {key: shutil.copytree(folder, str(tmp_path / key)) for key, folder in bases.items()}
    cohort, views, _ = sung(songs=8)
    tuned, adapted = (
        saved_and_read(memorise(cohort, views, model, with_text(**own)).fitted, tmp_path)
        for model in ("finetuned", "lora")
    )
    shutil.rmtree(own["finetuned_model"])
    assert tuned.predict(views).shape == (8, 4)
    arrays = adapted.members[0].predictor.weights.arrays
    assert all("lora_" in name for name in arrays if name.startswith("pooled"))
    assert all(array.any() for array in arrays.values())
    config = transformers.AutoConfig.from_pretrained(own["lora_model"])
    transformers.LlamaForCausalLM(config).save_pretrained(own["lora_model"])
    with pytest.raises(InputError, match="no longer holds"):
        adapted.predict(views)


@pytest.mark.parametrize("model", ["finetuned", "lora"])
def test_a_folder_without_a_model_is_named(model, tmp_path):
    cohort, views, _ = sung(songs=8)
    with pytest.raises(InputError, match=f"{model}_model"):
        memorise(cohort, views, model, with_text(**{f"{model}_model": str(tmp_path)}))


def test_lora_names_its_extra(bases, monkeypatch):
    monkeypatch.setattr(lora, "find_spec", lambda library: None)
    with pytest.raises(InputError, match=r"merflow\[lora\]"):
        lora.adapted(bases["lora_model"], 8, four_bit=False)
