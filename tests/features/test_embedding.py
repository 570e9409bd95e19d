import numpy as np
import pytest
import soxr
import torch
import transformers

from merflow.audio.signal import RATE
from merflow.errors import InputError
from merflow.features import embedding, encoders
from tiny_encoders import FAMILIES, edit_config, write_tiny_encoder


def tone(hz, seconds):
    return np.sin(2 * np.pi * hz * np.arange(int(seconds * RATE)) / RATE, dtype=np.float32) / 2


def embed(signal, weights, **options):
    return embedding.extract(signal, weights=weights, device="cpu", **options)


def means(features):
    return np.array([value for name, value in features.items() if ".mean_" in name])


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("whisper"))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_the_same_names_at_any_length_and_hears_the_end(family, tmp_path):
    weights = encoders.fetch(write_tiny_encoder(tmp_path, family))
    short, long = embed(tone(220, 1), weights), embed(tone(220, 13), weights)
    assert list(short) == list(long)
    assert np.isfinite([*short.values(), *long.values()]).all()
    assert embed(tone(220, 13), weights) == long
    assert embed(np.concatenate([tone(220, 11), tone(3000, 2)]), weights) != long


def test_a_short_clip_is_pooled_without_its_padding_as_transformers_computes_it(whisper):
    signal = tone(440, 2)
    inputs = transformers.WhisperFeatureExtractor.from_pretrained(whisper)(
        soxr.resample(signal, RATE, 16_000), sampling_rate=16_000, return_tensors="pt"
    )
    with torch.inference_mode():
        whole = transformers.WhisperModel.from_pretrained(whisper).encoder
        frames = whole(**inputs, output_hidden_states=True).hidden_states[2][0, :100]
    expected = torch.cat([frames.mean(dim=0), frames.std(dim=0, correction=0)])
    found = embed(signal, whisper, layers=[2])
    assert list(found.values()) == pytest.approx(expected.tolist(), abs=0.01)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_window_has_the_same_frames_alone_and_in_a_batch(family, tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "precision", lambda _: torch.float32)
    encoder = encoders.load(write_tiny_encoder(tmp_path, family), "cpu", (1,))
    windows = [tone(220, 1), tone(3000, 1)]
    with torch.inference_mode():
        alone = torch.cat([encoder.frames([window])[0] for window in windows])
        assert torch.allclose(encoder.frames(windows)[0], alone, atol=1e-4)


def hiss(samples, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, samples).astype(np.float32)


def test_clap_hears_a_short_window_repeated_and_no_silence(tmp_path):
    encoder = encoders.load(write_tiny_encoder(tmp_path, "clap"), "cpu", (1,))
    short = hiss(6 * encoder.rate)
    with torch.inference_mode():
        found, expected = (
            encoder.frames([w])[0] for w in (short, np.resize(short, encoder.window))
        )
    assert torch.equal(found, expected)


def test_clap_can_pad_with_silence_as_its_publisher_does(tmp_path):
    options = {"weights": write_tiny_encoder(tmp_path, "clap"), "device": "cpu"}
    short = np.pad(hiss(5 * RATE), RATE // 2)
    padded = embedding.extract(short, **options, clap_padding="repeatpad")
    silent = embedding.extract(np.pad(short, (0, 4 * RATE)), **options)
    assert padded == pytest.approx(silent, abs=1e-3)
    assert padded != pytest.approx(embedding.extract(short, **options), abs=1e-3)


def test_ast_keeps_the_patches_that_hear_sound_and_none_of_its_padding(tmp_path):
    encoder = encoders.load(write_tiny_encoder(tmp_path, "ast"), "cpu", (0,))
    with torch.inference_mode():
        one, other = (encoder.frames([hiss(encoder.window // 2, seed)])[0] for seed in (0, 1))
    # 12 bands at 13 of 25 times. A patch of padding would be the same for any sound.
    assert len(one) == 12 * 13
    assert (one != other).any(dim=1).all()


def test_a_long_song_is_the_mean_of_its_windows(whisper):
    halves = [tone(200, 4), tone(4000, 4)]
    apart = [means(embed(half, whisper)) for half in halves]
    together = means(embed(np.concatenate(halves), whisper))
    assert np.abs(together - np.mean(apart, axis=0)).max() < np.abs(apart[0] - apart[1]).max() / 5


def test_what_cannot_serve_is_refused_with_the_cause(whisper, tmp_path):
    with pytest.raises(InputError, match="has 9, but"):
        embed(tone(440, 1), whisper, layers=[9])
    write_tiny_encoder(tmp_path, "wav2vec2")
    edit_config(tmp_path, num_hidden_layers=5)
    with pytest.raises(InputError, match=r"its weights lack encoder\.layers\.4"):
        encoders.fetch(str(tmp_path))
    edit_config(tmp_path, model_type="mert_model", num_hidden_layers=4, deepnorm=True)
    with pytest.raises(InputError, match="deepnorm"):
        encoders.fetch(str(tmp_path))
    edit_config(tmp_path, model_type="bert")
    with pytest.raises(InputError, match="'bert' model"):
        encoders.fetch(str(tmp_path))
