"""The encoder on a lyric and on ten joined, and each model of text on a sample of MoodyLyrics."""

from functools import cache, partial

from merflow.features.lyrics_feelings import SENTENCES
from merflow.hub import local_folder
from merflow.learn.final import fit_final
from merflow.learn.settings import WORD_NETWORKS, Evaluation, Text
from merflow.lyrics.prepare import prepare
from merflow.lyrics.settings import Lyrics
from speed.inputs import TIMES, labelled_lyrics, lyrics
from speed.table import Case

SONGS, TUNED_SONGS = 100, 12
ONE_PASS = Text(epochs=1, trials=1, tuning_epochs=1)


@cache
def _encoder():
    from merflow.features.lyrics import fetch

    return fetch(Lyrics().model)


def encode(text):
    from merflow.features.lyrics import extract

    return extract(text, weights=_encoder(), device="cpu")


@cache
def _plain_encoder():
    """In the precision that merflow chooses for this processor."""
    from transformers import AutoModelForMaskedLM

    from merflow.checkpoints import load_network, load_tokenizer

    return load_network(AutoModelForMaskedLM, _encoder(), "cpu"), load_tokenizer(_encoder())


def encode_by_transformers(text):
    """The distinct lines in windows: a pass for the embedding, and one for each cloze sentence."""
    import torch

    network, tokenizer = _plain_encoder()
    distinct = "\n".join({line.lower(): line for line in text.splitlines()}.values())
    windows = tokenizer(distinct, truncation=True, max_length=480, return_overflowing_tokens=True)
    sentences = tokenizer([f"\n{each.format(tokenizer.mask_token)}" for each in SENTENCES])
    with torch.inference_mode():
        for ids in windows["input_ids"]:
            states = network.base_model(torch.tensor([ids]), output_hidden_states=True)
            torch.cat(states.hidden_states[-9:]).mean(dim=(0, 1))
            for sentence in sentences["input_ids"]:
                asked = torch.tensor([ids[:-1] + sentence[1:]])
                network.lm_head(network.base_model(asked)[0][asked == tokenizer.mask_token_id])


def corpora(large):
    return [labelled_lyrics(SONGS * TIMES**large)]


def lengthened(songs, large):
    """The same number of songs, each joined from ten lyrics at the large size."""
    cohort, frame = labelled_lyrics(songs)
    texts = frame["text"].tolist() * 2
    joined = ["\n".join(texts[song : song + TIMES**large]) for song in range(songs)]
    return [(cohort, frame.assign(text=joined))]


def train(model, study):
    cohort, frame = study
    text = ONE_PASS
    if (key := f"{model}_model") in Text.model_fields:
        text = text.model_copy(update={key: _base(getattr(text, key))})
    evaluation = Evaluation(text=text)
    fit_final(cohort, {"lyrics": frame}, model=model, evaluation=evaluation, dense={"lyrics"})


_base = cache(local_folder)


def tfidf_by_scikit_learn(study):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline

    cohort, frame = study
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, max_features=ONE_PASS.vocabulary)
    make_pipeline(words, RidgeClassifierCV()).fit(frame["text"], cohort.targets)


def lda_by_scikit_learn(study):
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    cohort, frame = study
    counts = CountVectorizer(min_df=2, stop_words="english").fit_transform(frame["text"])
    shares = LatentDirichletAllocation(ONE_PASS.topics, random_state=0).fit_transform(counts)
    GridSearchCV(LogisticRegression(), {"C": [0.1, 1, 10]}).fit(shares, cohort.targets)


CASES = [
    Case("clean", lyrics, partial(prepare, preprocessing="plain")),
    Case("encode", lyrics, encode, {"transformers": encode_by_transformers}, large_peer=False),
    Case("tfidf", corpora, partial(train, "tfidf"), {"scikit-learn": tfidf_by_scikit_learn}),
    Case("lda", corpora, partial(train, "lda"), {"scikit-learn": lda_by_scikit_learn}),
    *(Case(name, partial(lengthened, SONGS), partial(train, name)) for name in WORD_NETWORKS),
    *(
        Case(name, partial(lengthened, TUNED_SONGS), partial(train, name))
        for name in ("finetuned", "lora")
    ),
]
