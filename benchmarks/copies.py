"""The copies in 4QAED, how many made ones are found, and what the search costs at 35,000 clips."""

import os
import resource
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import soundfile

from merflow.audio.decode import decode
from merflow.audio.signal import RATE, Signal
from merflow.audio.signature import Signature, find_copies, signature

EVERY = 9  # clips, of which one gets a made copy
FIRST_SECONDS, OVERLAP_SECONDS = 18, 8


def is_made_copy_found(signal: Signal, folder: Path) -> bool:
    """Whether the start of a clip matches its end as a quieter, poor MP3 that overlaps it."""
    path = folder / "copy.mp3"
    late = 0.3 * signal[(FIRST_SECONDS - OVERLAP_SECONDS) * RATE + 131 :]
    soundfile.write(path, late, RATE, compression_level=0.9, bitrate_mode="CONSTANT")
    parts = signal[: FIRST_SECONDS * RATE], decode(path).signal
    return bool(find_copies([signature(part) for part in parts]))


def transposed(peaks: Signature, semitones: int, stretch: float) -> Signature:
    """The signature of the same music in another key and tempo."""
    frames, bins = np.divmod(peaks, 256)
    bins = np.round(bins * 2 ** (semitones / 12))
    return np.unique((np.round(frames * stretch) * 256 + bins)[bins < 256]).astype(np.uint32)


def main() -> None:
    paths = sorted(Path(os.environ["MERFLOW_DATA"], "4qaed").rglob("*.opus"))
    signatures, found = [], []
    with tempfile.TemporaryDirectory() as folder:
        for number, path in enumerate(paths):
            signal = decode(path).signal
            signatures.append(signature(signal))
            if number % EVERY == 0 and len(signal) > FIRST_SECONDS * RATE:
                found.append(is_made_copy_found(signal, Path(folder)))
    size = np.mean([peaks.nbytes for peaks in signatures])
    print(f"a signature: {size:.0f} bytes")
    print(f"made copies found: {sum(found)} of {len(found)}")
    for one, other in find_copies(signatures):
        print("copies:", paths[one].stem, paths[other].stem)

    changes = product(range(-6, 7), (0.8, 1.0, 1.25))
    many = [transposed(peaks, *change) for change in changes for peaks in signatures]
    start = time.process_time()
    find_copies(many)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(many):,} clips: {time.process_time() - start:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
