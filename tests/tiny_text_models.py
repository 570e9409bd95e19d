"""A text encoder and a Whisper with random weights, small enough to run in tests."""

import json
import string

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

WIDTH = 16
WINDOW = 64
WHISPER_SPECIALS = [
    "<|endoftext|>", "<|startoftranscript|>", "<|en|>", "<|es|>", "<|translate|>",
    "<|transcribe|>", "<|nospeech|>", "<|notimestamps|>",
]  # fmt: skip


def letter_tokenizer(signs, words=()):
    """BERT's, with a token for each letter, each of the `signs` and each of the `words`."""
    letters = [*string.ascii_lowercase, *signs]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    vocabulary = {piece: index for index, piece in enumerate([*pieces, *words])}
    return transformers.BertTokenizer(vocab=vocabulary, model_max_length=WINDOW)


def write_tiny_encoder(folder, pooling=None, normalise=False, layers=2) -> str:
    """A BERT that reads a letter a token. `pooling` is a mode of sentence-transformers."""
    tokenizer = letter_tokenizer(string.digits)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=WIDTH,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        initializer_range=0.3,
    )
    transformers.BertModel(config).save_pretrained(folder)
    if pooling:
        steps = ["Transformer", "Pooling", *["Normalize"] * normalise]
        modules = [
            {"type": f"sentence_transformers.models.{step}", "path": f"{index}_{step}"}
            for index, step in enumerate(steps)
        ]
        (folder / "modules.json").write_text(json.dumps(modules))
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    return str(folder)


def write_tiny_whisper(folder) -> str:
    """A multilingual Whisper that writes a byte a token, and hears 30 s at once."""
    pieces = [*sorted(ByteLevel.alphabet()), *WHISPER_SPECIALS]
    ids = {piece: index for index, piece in enumerate(pieces)}
    tokenizer = transformers.WhisperTokenizer(vocab=ids, merges=[])
    tokenizer.add_special_tokens({"additional_special_tokens": WHISPER_SPECIALS})
    tokenizer.save_pretrained(folder)
    transformers.WhisperFeatureExtractor().save_pretrained(folder)
    end, start = ids["<|endoftext|>"], ids["<|startoftranscript|>"]
    torch.manual_seed(0)
    config = transformers.WhisperConfig(
        vocab_size=len(pieces),
        d_model=WIDTH,
        encoder_layers=1,
        decoder_layers=1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=2 * WIDTH,
        decoder_ffn_dim=2 * WIDTH,
        pad_token_id=end,
        bos_token_id=end,
        eos_token_id=end,
        decoder_start_token_id=start,
        begin_suppress_tokens=None,
    )
    network = transformers.WhisperForConditionalGeneration(config)
    network.generation_config = transformers.GenerationConfig(
        decoder_start_token_id=start,
        eos_token_id=end,
        is_multilingual=True,
        lang_to_id={code: ids[code] for code in ("<|en|>", "<|es|>")},
        task_to_id={task: ids[f"<|{task}|>"] for task in ("translate", "transcribe")},
        no_timestamps_token_id=ids["<|notimestamps|>"],
    )
    network.save_pretrained(folder)
    return str(folder)
