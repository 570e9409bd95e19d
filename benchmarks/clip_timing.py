"""Real clips, and what an extractor costs on them."""

import os
import time
import tracemalloc
from pathlib import Path

import numpy as np

from merflow.audio.decode import decode
from merflow.audio.signal import RATE


def sample_clips(count):
    """Decoded clips, spread evenly over 4QAED's quadrants."""
    paths = sorted(Path(os.environ["MERFLOW_DATA"], "4qaed").glob("Q?/*"))
    return [decode(path).signal for path in paths[:: len(paths) // count][:count]]


def cpu_seconds(function, inputs):
    """The mean CPU time of a call, after one to warm up, and the results."""
    function(inputs[0])
    start = time.process_time()
    results = [function(value) for value in inputs]
    return (time.process_time() - start) / len(inputs), results


def describe_growth(extract, clips, clip_seconds):
    """The time and memory of five minutes of these clips in a row."""
    song = np.resize(np.concatenate(clips), 300 * RATE)
    seconds, _ = cpu_seconds(extract, [song])
    tracemalloc.start()
    extract(song)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"5 minutes: {seconds:.2f} s, {seconds / clip_seconds:.1f} clips, {peak / 1e6:.0f} MB"
