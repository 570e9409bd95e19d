"""MT3's decoding beside mt3-infer's, on the full-size network with random weights.

Run with MT3's Python, and PYTHONPATH=workflow/scripts. Random weights never end a segment, so both
decode a fixed number of tokens. mt3-infer's cost grows with the square of that number.
"""

import argparse
import time

import soxr
import torch
from mt3_infer.adapters.mr_mt3 import MRMT3Adapter
from mt3_infer.models.mr_mt3.t5 import T5ForConditionalGeneration
from transformers import T5Config, logging

from clips import sample_clips
from merflow.audio.mt3 import spectrograms
from merflow.audio.mt3_decoding import decode
from merflow.audio.signal import RATE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=128, help="for each segment")
    parser.add_argument("--segments", type=int, default=2, help="that are compared")
    options = parser.parse_args()
    logging.set_verbosity_error()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network = T5ForConditionalGeneration(T5Config(**MRMT3Adapter().model_config)).eval()
    heard = spectrograms(soxr.resample(sample_clips(1)[0], RATE, 16_000))
    part = heard[: options.segments]
    ours, our_seconds = timed(lambda: decode(network, part, options.tokens))
    theirs, their_seconds = timed(lambda: network.generate(part, max_length=options.tokens))
    print(f"{len(part)} segments of {options.tokens} tokens, in CPU seconds")
    print(f"merflow {our_seconds:.1f}, mt3-infer {their_seconds:.1f}")
    print(f"ratio {their_seconds / our_seconds:.1f}, same tokens: {ours == theirs[:, 1:].tolist()}")
    tokens, seconds = timed(lambda: decode(network, heard, options.tokens))
    print(f"a clip of {len(heard)} segments and {sum(map(len, tokens))} tokens: {seconds:.1f}")


def timed(function):
    start = time.process_time()
    with torch.inference_mode():
        return function(), time.process_time() - start


if __name__ == "__main__":
    main()
