"""Words, TF-IDF and topics, and how the engine treats any text model."""

import json
import subprocess
import sys
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfVectorizer

from cohorts import QUICK, run, score, study, table
from made_up_lyrics import lyrics, relabelled, sung, with_text
from merflow.errors import InputError
from merflow.jobs.fingerprint import code_of
from merflow.learn.final import fit_final
from merflow.learn.fitted import restore
from merflow.learn.settings import LEARNER_OF, TEXT_MODELS, Text
from merflow.learn.text import lda, tfidf
from merflow.learn.text.words import count_terms, words, words_and_pairs

DENSE = {"lyrics"}


def test_words_keep_negations_and_any_script():
    assert words("I can't cry, NEVER alone!") == ["i", "ca", "n't", "cry", "never", "alone"]
    assert words("Coração… नमस्ते 愛情") == ["coração", "नमस्ते", "愛", "情"]
    assert words_and_pairs("not happy\nnow") == ["not", "happy", "not happy", "now"]
    assert not lda.GRAMMAR & {"not", "n't", "no", "never", "cry", "alone"}


@given(st.text())
def test_punctuation_around_a_text_changes_no_word(text):
    assert words(f"({text})!") == words(text)


def test_weights_agree_with_scikit_learn():
    texts = [*sung()[1]["lyrics"]["text"], ""]
    peer = TfidfVectorizer(analyzer=words_and_pairs, sublinear_tf=True)
    expected = peer.fit_transform(texts).toarray()
    counts = count_terms(list(map(words_and_pairs, texts)), list(peer.get_feature_names_out()))
    found = tfidf.weigh(counts, tfidf.inverse_frequency(counts)).toarray()
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_planted_topics_are_found_and_read_as_scikit_learn_reads_them():
    random = np.random.default_rng(0)
    planted = np.kron(np.eye(3), np.full(10, 0.1))
    counts = csr_array(random.multinomial(80, random.dirichlet([0.3] * 3, 100) @ planted))
    topics = lda.fit_topics(counts, 3, seed=0)
    overlap = (topics / topics.sum(axis=1, keepdims=True)) @ (planted > 0).T
    assert (overlap.max(axis=0) > 0.95).all()
    peer = LatentDirichletAllocation(3, max_iter=1).fit(counts)
    peer.components_ = topics
    peer.exp_dirichlet_component_ = np.exp(digamma(topics) - digamma(topics.sum(axis=1))[:, None])
    np.testing.assert_allclose(lda.topic_shares(counts, topics), peer.transform(counts), atol=1e-3)


@pytest.mark.parametrize("kind", ["single", "multi", "continuous"])
@pytest.mark.parametrize("model", ["tfidf", "lda"])
def test_a_restored_model_predicts_new_lyrics(model, kind):
    (cohort, views, _), (new, new_views, _) = sung(kind, 150), sung(kind, seed=7)
    description, arrays = fit_final(
        cohort, views, model=model, evaluation=QUICK, dense=DENSE
    ).state()
    restored = restore(json.loads(json.dumps(description)), arrays)
    predicted = restored.decide(restored.predict(new_views))
    assert (((predicted - new.truth) ** 2).mean(axis=0) / new.truth.var(axis=0)).mean() < 0.4
    assert np.isfinite(restored.predict(lyrics([None, "unheard words"]))).all()


def test_shuffled_labels_score_at_chance():
    cohort, views, _ = sung(songs=200)
    assert score(study(relabelled(cohort), views, model="tfidf", dense=DENSE)) < 0.35


@pytest.mark.parametrize("model", ["tfidf", "lda", "bilstm"])
def test_one_test_song_has_no_say_in_the_prediction_of_another(model):
    cohort, views, _ = sung("continuous", songs=40)
    cohort = replace(cohort, split=["train"] * 30 + ["test"] * 10)
    altered = lyrics([*views["lyrics"]["text"][:35], *["brand new words cry"] * 5])
    evaluation = with_text(trials=1, epochs=1)
    first, second = (
        run(cohort, each, "split", model, evaluation, DENSE)[0]["predictions"]["predicted"]
        for each in (views, altered)
    )
    assert (first[:10] == second[:10]).all() and (first[10:] != second[10:]).all()


def test_numbers_are_fused_with_lyrics_and_stand_in_where_there_are_none():
    cohort, _, hidden = sung(songs=120)
    texts = [f"la {'smile' if value > 0 else 'cry'}" for value in hidden[:, 0]]
    views = lyrics([None] * 6 + texts[6:]) | {"music": table(hidden[:, 1:])}
    assert score(study(cohort, {"lyrics": views["lyrics"]}, model="tfidf", dense=DENSE)) < 0.6
    assert score(study(cohort, views, model="tfidf", dense=DENSE)) > 0.9


@pytest.mark.parametrize("texts", [[None] * 24, ["la"] * 24, ["!", "?"] * 12, ["the", "a"] * 12])
@pytest.mark.parametrize("model", ["tfidf", "lda", "cnn"])
def test_lyrics_that_say_nothing_do_no_harm(model, texts):
    cohort, evaluation = sung(songs=24)[0], with_text(trials=1, epochs=1)
    fitted = fit_final(cohort, lyrics(texts), model=model, evaluation=evaluation, dense=DENSE)
    np.testing.assert_allclose(fitted.predict(lyrics(texts)), 0.25, atol=0.25)


def test_topics_are_tabled_by_emotion():
    cohort, _, _ = sung()
    texts = [["cry tears", "smile sun", "rage fire", "calm sea"][index] for index in cohort.targets]
    topics = study(cohort, lyrics(texts), model="lda", dense=DENSE)["topics"]
    np.testing.assert_allclose(topics.groupby("class")["share"].sum(), 1)
    chief = topics.loc[topics.groupby("class")["share"].idxmax()].set_index("class")["words"]
    assert chief["a"].split()[0] in ("cry", "tears") and chief["d"].split()[0] in ("calm", "sea")


def test_a_text_model_without_lyrics_is_refused():
    cohort, _, hidden = sung()
    with pytest.raises(InputError, match="reads lyrics"):
        fit_final(cohort, {"music": table(hidden)}, model="tfidf", evaluation=QUICK)


def test_every_text_model_has_a_learner_and_every_setting_a_model():
    assert all(callable(resolve_name(LEARNER_OF[model])) for model in TEXT_MODELS)
    deciding = {key for model in TEXT_MODELS for key in Text().deciding(model)}
    operating = ("key_variable", "input_price", "output_price", "cap", "cache", "export")
    assert set(Text.model_fields) - deciding == {f"endpoint_{key}" for key in operating}


def test_numeric_searches_know_nothing_of_text_models():
    code = code_of("merflow.learn.engine:run_unit")
    assert "torch" not in code.libraries and all(path.parent.name != "text" for path in code.files)
    check = "import sys, merflow.learn.text.tfidf; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
