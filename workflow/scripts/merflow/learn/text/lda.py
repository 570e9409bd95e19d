"""Latent Dirichlet allocation (Quaranta, 5.1), and logistic regression on its topics' shares."""

from dataclasses import dataclass, replace

import numpy as np
from pandas import DataFrame
from scipy.sparse import csr_array
from scipy.special import digamma

from merflow.learn.logistic import search_logistic
from merflow.learn.predictors import Predictor
from merflow.learn.settings import TEXT
from merflow.learn.study import Array
from merflow.learn.text.words import choose_vocabulary, count_terms, texts_of, words
from merflow.learn.training import Outcome, TopicShare, Training

# Words that would head every topic. None of them negates or names a feeling.
_GRAMMAR = """a an the and or but so as if than then that this these those there of to in on at by
for with from into i me my you your he him his she her it its we us our they them their am is are
was were be been do does did have has had will would can could ca wo ai 's 'm 'd 're 've 'll what
when where who how"""
GRAMMAR = frozenset(_GRAMMAR.split())
ROUNDS, STEPS_A_ROUND, READING_STEPS = 40, 3, 40
# The shape of the gamma distribution from which Hoffman, Blei and Bach (2010) start.
START_SHAPE = 100
TOP_WORDS = 10


@dataclass(frozen=True)
class TopicModel:
    vocabulary: list[str]
    topics: Array
    """Topics × vocabulary: the parameters of each topic's Dirichlet distribution."""
    head: Predictor

    @property
    def columns(self) -> list[str]:
        return [TEXT]

    def scores(self, frame: DataFrame) -> Array:
        counts = _damped(count_terms([words(text) for text in texts_of(frame)], self.vocabulary))
        return self.head.scores(_table(topic_shares(counts, self.topics)))


def fit_topics(counts: csr_array, count: int, seed: int) -> Array:
    """Topics × words by batch variational Bayes, with both priors at 1 / `count`."""
    random = np.random.default_rng(seed)
    topics = random.gamma(START_SHAPE, 1 / START_SHAPE, (count, counts.shape[1]))
    for _ in range(ROUNDS):
        # Songs start afresh, or each would stay with the topic that it first leant to.
        weights = _expected(topics)
        mixes = _expected(_mixtures(counts, weights, STEPS_A_ROUND))
        topics = 1 / count + weights * (_surprise(counts, mixes, weights).T @ mixes).T
    return topics


def topic_shares(counts: csr_array, topics: Array) -> Array:
    """Songs × topics. Each row sums to 1."""
    mixtures = _mixtures(counts, _expected(topics), READING_STEPS)
    return np.asarray(mixtures / mixtures.sum(axis=1, keepdims=True))


def _mixtures(counts: csr_array, weights: Array, steps: int) -> Array:
    mixtures = np.ones((counts.shape[0], len(weights)))
    for _ in range(steps):
        mixes = _expected(mixtures)
        mixtures = 1 / len(weights) + mixes * (_surprise(counts, mixes, weights) @ weights.T)
    return mixtures


def _expected(parameters: Array) -> Array:
    """exp(E log p) under the Dirichlet distribution of each row."""
    return np.asarray(np.exp(digamma(parameters) - digamma(parameters.sum(axis=1, keepdims=True))))


def _surprise(counts: csr_array, mixes: Array, weights: Array) -> csr_array:
    """Each count over the probability of that word in that song."""
    of_songs = np.repeat(mixes, np.diff(counts.indptr), axis=0)
    likelihood = np.einsum("nk,nk->n", of_songs, weights.T.take(counts.indices, axis=0))
    ratios = counts.data / (likelihood + 1e-100)
    return csr_array((ratios, counts.indices, counts.indptr), counts.shape)


def _damped(counts: csr_array) -> csr_array:
    """Otherwise one song's chant makes a topic, as in the thesis's Table IV."""
    return csr_array((1 + np.log(counts.data), counts.indices, counts.indptr), counts.shape)


def _table(shares: Array) -> DataFrame:
    return DataFrame(shares).add_prefix("topic_")


def search_lda(training: Training, top_x: tuple[int, ...]) -> Outcome:
    """Finds topics without the labels, then tunes the regression on the folds."""
    text = training.evaluation.text
    songs = [words(lyric) for lyric in texts_of(training.frame)]
    telling = ([word for word in song if word not in GRAMMAR] for song in songs)
    vocabulary = choose_vocabulary(telling, text.vocabulary)
    counts = _damped(count_terms(songs, vocabulary))
    topics = fit_topics(counts, text.topics, training.evaluation.seed)
    shares = topic_shares(counts, topics)
    head = search_logistic(replace(training, frame=_table(shares), dense=True), top_x)
    return Outcome(
        TopicModel(vocabulary, topics, head.predictor),
        head.held_out,
        {"cost": head.chosen["cost"], "words": len(vocabulary)},
        topics=_describe(training, vocabulary, topics, shares),
    )


def _describe(
    training: Training, vocabulary: list[str], topics: Array, shares: Array
) -> list[TopicShare]:
    """A word tells of a topic if it is both frequent there and found mostly there."""
    telling = topics * topics / topics.sum(axis=0)
    members = dict(zip(training.classes, training.truth.T > 0, strict=True))
    if training.kind == "continuous":
        members = {
            f"{side} {name}": above == (side == "high")
            for name, above in members.items()
            for side in ("low", "high")
        }
    tops = [[vocabulary[word] for word in np.argsort(-row)[:TOP_WORDS]] for row in telling]
    return [
        TopicShare(topic + 1, " ".join(top), name, float(shares[songs, topic].mean()))
        for topic, top in enumerate(tops)
        for name, songs in members.items()
        if songs.any()
    ]
