"""MT3 checkpoints with random weights, and probes of the real code. Runs in MT3's environment."""

import json
import pickle
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from huggingface_hub import constants
from mt3_infer.adapters.mr_mt3 import MRMT3Adapter
from mt3_infer.models.mt3_pytorch.contrib import metrics_utils, note_sequences, vocabularies
from mt3_infer.models.mt3_pytorch.t5 import T5ForConditionalGeneration
from transformers import T5Config

from merflow.audio import mt3, mt3_decoding, mt3_weights
from merflow.audio.mt3_notes import END

SIZES = {"d_ff": 16, "d_kv": 8, "num_heads": 2, "num_layers": 1, "num_decoder_layers": 2}

fetch, transcribe = mt3.fetch, mt3.transcribe


def answer(target, name, arguments, options):
    """What a worker calls: any function of this file, with its result pickled."""
    target.write_bytes(pickle.dumps(globals()[name](*arguments, **options)))


def random_network(sizes, seed=1):
    """Of the class that saved the published checkpoint, so it has that file's names."""
    torch.manual_seed(seed)
    return T5ForConditionalGeneration(T5Config(**MRMT3Adapter().model_config | sizes)).eval()


@torch.no_grad()
def write(folder, script=None, sizes=SIZES):
    """Writes a checkpoint and its sizes. With a `script`, it says that in every segment."""
    network = random_network(sizes)
    if script is None:
        # Segments then end, each at a length of its own.
        network.lm_head.weight[END] *= 1.5
    else:
        # The decoder keeps little but its position, from which the last layer reads the token.
        for weight in (*network.decoder.block.parameters(), network.decoder.embed_tokens.weight):
            weight *= 1e-3
        readers = torch.linalg.pinv(network.decoder.pos_emb(len(script) + 1)[0]).T
        network.lm_head.weight.zero_().index_add_(0, torch.tensor([*script, END]), readers)
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), folder / "mt3.pth")
    (folder / "config.json").write_text(json.dumps(sizes))
    return str(folder)


def edit(folder, changes):
    """Replaces tensors of a checkpoint with arrays, or removes those that are given as None."""
    path = Path(folder, "mt3.pth")
    state = torch.load(path) | changes
    torch.save({k: torch.as_tensor(v) for k, v in state.items() if v is not None}, path)


def save(path, value):
    torch.save(value, path)


def save_call(path, function, argument):
    """A checkpoint that calls a function if it is unpickled."""

    class Call:
        def __reduce__(self):
            return function, (argument,)

    torch.save({"proj.weight": Call()}, path)


def fetch_offline(model, cache):
    with mock.patch.multiple(constants, HF_HUB_CACHE=str(cache), HF_HUB_OFFLINE=True):
        return fetch(model)


def spectrograms_heard(signal, weights):
    """What the network is given."""
    with mock.patch.object(mt3, "decode", wraps=mt3.decode) as decode:
        transcribe(signal, weights=weights, device="cpu")
    return np.concatenate([call.args[1].numpy() for call in decode.call_args_list])


def tokens_said(signal, weights):
    """What the network answers."""
    with mock.patch.object(mt3, "to_notes", lambda tokens, *_: tokens):
        return transcribe(signal, weights=weights, device="cpu")


def transcribe_within(room, signal, weights):
    """The notes when memory holds `room` segments, and the size of each batch that was tried."""
    tried = []

    def decode(network, heard):
        tried.append(len(heard))
        if len(heard) > room:
            raise torch.OutOfMemoryError
        return mt3_decoding.decode(network, heard)

    with mock.patch.object(mt3, "decode", decode):
        return transcribe(signal, weights=weights, device="cpu"), tried


def decode_both_ways(weights, audio, limit):
    """Our tokens, and those of the library's other adapter, which takes one segment at a time."""
    heard = mt3.spectrograms(audio)
    ours = mt3_decoding.decode(mt3_weights.load(Path(weights)), heard, limit)
    network = random_network(SIZES, seed=0)
    network.load_state_dict(torch.load(Path(weights, "mt3.pth")))
    theirs = [network.generate(one[None], max_length=limit)[0, 1:].tolist() for one in heard]
    return ours, [[token for token in tokens if token != END] for tokens in theirs]


def reference_notes(segments, starts):
    """Start and end in steps, pitch, program and drum, by the decoder of MT3's authors."""
    # With a step of one second, no rounding moves an event past the end of its segment.
    config = vocabularies.VocabularyConfig(1, max_shift_seconds=1000, num_velocity_bins=1)
    codec = vocabularies.build_codec(config)
    vocabulary = vocabularies.vocabulary_from_codec(codec)
    predictions = [
        {"est_tokens": vocabulary.decode(tokens), "start_time": start, "raw_inputs": []}
        for tokens, start in zip(segments, starts, strict=True)
    ]
    found = metrics_utils.event_predictions_to_ns(
        predictions, codec, note_sequences.NoteEncodingWithTiesSpec
    )
    return [
        (note.start_time, np.ceil(note.end_time), note.pitch, note.program, note.is_drum)
        for note in found["est_ns"].notes
    ]
