"""The standard form of audio, which every stage reads."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

RATE = 22_050

Signal: TypeAlias = NDArray[np.float32]
"""Mono samples at `RATE`, with full scale at 1. A stem may exceed it."""
