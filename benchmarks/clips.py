"""Real clips."""

import os
from pathlib import Path

from merflow.audio.decode import decode


def sample_clips(count):
    """Decoded clips, spread evenly over 4QAED's quadrants."""
    paths = sorted(Path(os.environ["MERFLOW_DATA"], "4qaed").glob("Q?/*"))
    return [decode(path).signal for path in paths[:: len(paths) // count][:count]]
