import numpy as np
import pytest
import torch

from merflow.audio.signal import RATE
from merflow.errors import InputError
from merflow.lyrics.transcribe import fetch, transcribe, windows
from merflow.lyrics.whisper import load, looping
from plain_sounds import noise, silence
from tiny_text_models import write_tiny_encoder, write_tiny_whisper

END = "<|endoftext|>"


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return fetch(write_tiny_whisper(tmp_path_factory.mktemp("whisper")))


@pytest.fixture
def dictate(weights):
    """Transcribes with a network that is made to say the given tokens, in every window."""
    whisper = load(weights, "cpu")

    def run(sound, said, opening=("<|es|>",), certainty=20.0):
        script = iter(())

        def begin(*_):
            nonlocal script
            script = iter([opening, *([token] for token in said)])

        def answer(_module, _inputs, scores):
            tokens = whisper.tokenizer.convert_tokens_to_ids(list(next(script)))
            return torch.zeros_like(scores).index_fill(0, torch.tensor(tokens), certainty)

        with (
            whisper.network.model.encoder.register_forward_hook(begin),
            whisper.network.proj_out.register_forward_hook(answer),
        ):
            return transcribe(sound, weights=weights, device="cpu")

    return run


def test_every_window_of_a_long_song_is_heard_unless_it_is_silent(dictate):
    song = np.concatenate([noise(20), silence(70), noise(5)])
    assert dictate(song, [*"rain", END]) == "rain\nrain"


@pytest.mark.parametrize("sound", [silence(5), noise(5, sd=1e-3), noise(0.2), silence(0)])
def test_silence_faint_residue_and_blips_have_no_lyrics(dictate, sound):
    assert dictate(sound, [*"rain", END]) == ""


def test_words_are_dropped_where_whisper_hears_no_speech(dictate):
    assert dictate(noise(), [*"rain", END], opening=["<|nospeech|>"]) == ""


def test_words_are_dropped_where_whisper_guesses(dictate):
    assert dictate(noise(), [*"rain", END], certainty=3.0) == ""


def test_a_description_of_the_sound_is_no_lyric(dictate):
    assert dictate(noise(), [*"[Music]", END]) == ""


def test_a_loop_is_cut_to_one_phrase(dictate):
    assert dictate(noise(30), [*"oh", *"rain" * 100]) == "ohrain"


def test_words_without_end_stop_at_what_could_be_sung(dictate):
    letters = "abcdefghijklmnopq" * 20
    assert len(dictate(noise(3), letters)) == 3 * 8


@pytest.mark.parametrize(
    ("tokens", "repeated"),
    [([1] * 8, 0), ([9, *[1] * 24], 23), ([*range(10)] * 3, 0), ([99, *[*range(10)] * 4], 30)],
)
def test_a_chorus_is_not_a_loop(tokens, repeated):
    assert looping(tokens) == repeated


def test_decoding_is_repeatable_and_agrees_with_transformers(weights):
    whisper, sound = load(weights, "cpu"), noise(2)
    heard = whisper.hear(sound)
    assert heard == whisper.hear(sound)
    bands = whisper.preprocessor(sound, sampling_rate=whisper.rate, return_tensors="pt")
    end = whisper.network.config.eos_token_id
    tokens = whisper.network.generate(
        bands.input_features.to(whisper.network.dtype),
        task="transcribe",
        max_new_tokens=8,
        suppress_tokens=list(range(end + 1, whisper.network.config.vocab_size)),
    )
    expected = whisper.tokenizer.decode(tokens[0], skip_special_tokens=True)
    assert heard.text[:6] == expected[:6] != ""


def test_windows_cover_the_song_and_end_in_its_pauses():
    song = np.concatenate([noise(26), silence(0.4), noise(28), silence(0.4), noise(10)])
    parts = list(windows(song, RATE, 30 * RATE))
    assert np.array_equal(np.concatenate(parts), song)
    ends = np.cumsum([len(part) for part in parts]) / RATE
    assert ends == pytest.approx([26.2, 54.6, 64.8], abs=0.2)


def test_a_clip_just_over_thirty_seconds_is_one_window():
    assert [len(part) for part in windows(noise(30.06), RATE, 30 * RATE)] == [30 * RATE]


def test_another_kind_of_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'bert' is not Whisper.*`lyrics\.whisper`"):
        fetch(write_tiny_encoder(tmp_path))


def test_a_whisper_without_its_decoding_rules_is_refused(tmp_path):
    write_tiny_whisper(tmp_path)
    (tmp_path / "generation_config.json").unlink()
    with pytest.raises(InputError, match=r"generation_config\.json"):
        fetch(str(tmp_path))
