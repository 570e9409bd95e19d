"""Audio encoders of each family with random weights, saved as their publishers save them."""

import json
from functools import partial

import torch
import transformers as hf

_SMALL = {
    "hidden_size": 16,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
_WAVEFORM = _SMALL | {
    "conv_dim": [8] * 7,
    "num_conv_pos_embeddings": 8,
    "num_conv_pos_embedding_groups": 2,
}


def _whisper():
    sizes = {"layers": 4, "attention_heads": 2, "ffn_dim": 16}
    both = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()}
    config = hf.WhisperConfig(d_model=16, max_source_positions=200, **both)
    return hf.WhisperForConditionalGeneration(config), hf.WhisperFeatureExtractor(chunk_length=4)


def _wav2vec2():
    return hf.Wav2Vec2ForCTC(hf.Wav2Vec2Config(**_WAVEFORM)), hf.Wav2Vec2FeatureExtractor()


def _mert():
    preprocessor = hf.Wav2Vec2FeatureExtractor(sampling_rate=24_000)
    return hf.HubertModel(hf.HubertConfig(**_WAVEFORM)), preprocessor


def _ast():
    network = hf.ASTForAudioClassification(hf.ASTConfig(max_length=256, **_SMALL))
    return network, hf.ASTFeatureExtractor(max_length=256)


def _clap(fused=False):
    audio = {"patch_embeds_hidden_size": 4, "hidden_size": 32, "depths": [1] * 4}
    audio |= {"enable_fusion": fused, "fusion_type": "aff_2d"}
    config = hf.ClapConfig(
        audio_config=audio | {"num_attention_heads": [1] * 4},
        text_config=_SMALL | {"vocab_size": 9},
    )
    return hf.ClapModel(config), hf.ClapFeatureExtractor(truncation="rand_trunc")


FAMILIES = {
    "whisper": _whisper,
    "wav2vec2": _wav2vec2,
    "mert": _mert,
    "ast": _ast,
    "clap": _clap,
    "fused_clap": partial(_clap, fused=True),
}


def write_tiny_encoder(folder, family="whisper"):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        for part in FAMILIES[family]():
            part.save_pretrained(folder)
    if family == "mert":
        code = {
            "AutoConfig": "configuration_MERT.MERTConfig",
            "AutoModel": "modeling_MERT.MERTModel",
        }
        edit_config(folder, model_type="mert_model", auto_map=code)
    return str(folder)


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))
