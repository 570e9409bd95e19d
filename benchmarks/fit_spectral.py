"""Fits the weights of the `spectral` separator, and rewrites merflow/audio/masks/weights.py.

It uses none of the songs on which separation.py reports.
"""

from itertools import cycle
from pathlib import Path

import numpy as np
from scipy.special import expit

from known_stems import arranged_songs, demo_songs
from merflow.audio import masks
from merflow.audio.masks.cues import Melody, cues
from merflow.audio.masks.mask import ANCHORS_HZ, Mask, anchor_shares, apply_mask
from merflow.audio.masks.stft import stft
from merflow.audio.pitch import track

# A long window tells a kick from a bass note, and a short one keeps the attacks sharp.
STEPS = (("drums", 4096), ("vocals", 2048), ("drums", 1024))
CELLS_A_SONG = 4000
# Cells drawn by power (2) would maximise SDR and neglect the cymbals, which features need.
EMPHASIS = 1.6
RIDGE = 3e-5
DAMPING = 1e-5
ITERATIONS = 15

HEADER = '''\
"""The masks of the `spectral` separator, in order. Written by benchmarks/fit_spectral.py."""

from merflow.audio.masks.mask import Mask

MASKS = (
'''


def examples(song, melody, estimates, stem, window, rng):
    """The cues' names, their values by anchor in random cells, and the best mask for each cell."""
    spectra = stft(song.mix, window)
    chance = np.abs(spectra).astype(float).ravel() ** EMPHASIS
    drawn = rng.choice(chance.size, CELLS_A_SONG, p=chance / chance.sum())
    cells = np.unravel_index(drawn, spectra.shape)
    values = {
        name: np.broadcast_to(cue, spectra.shape)[cells]
        for name, cue in cues(spectra, melody, estimates)
    }
    design = np.einsum("cn,an->nca", list(values.values()), anchor_shares(window)[:, cells[1]])
    best = (stft(getattr(song, stem), window)[cells] / spectra[cells]).real.clip(0, 1)
    return list(values), design.reshape(CELLS_A_SONG, -1), best


def least_squares(design, target):
    """Weights for which the logistic function is nearest the target, by Gauss-Newton steps."""
    weights = np.zeros(design.shape[1], np.float32)
    for _ in range(ITERATIONS):
        mask = expit(design @ weights)
        slopes = design * (mask * (1 - mask))[:, None]
        curvature = slopes.T @ slopes / len(target) + (RIDGE + DAMPING) * np.eye(len(weights))
        descent = slopes.T @ (target - mask) / len(target) - RIDGE * weights
        weights += np.linalg.solve(curvature, descent)
    return weights


def source(mask):
    rows = "".join(f'            "{name}": {row},\n' for name, row in mask.weights.items())
    head = f'    Mask(\n        "{mask.stem}",\n        {mask.window},\n'
    return f"{head}        {{\n{rows}        }},\n    ),\n"


def main():
    songs = [*arranged_songs(0, cycle([7, 7, 20])), *demo_songs(range(1000, 1004), 7)]
    pitches = [track(song.mix) for song in songs]
    cases = [(song, Melody(p.times, p.melody), {}) for song, p in zip(songs, pitches, strict=True)]
    rng = np.random.default_rng(0)
    text = HEADER
    for stem, window in STEPS:
        drawn = [examples(*case, stem, window, rng) for case in cases]
        names, designs, targets = zip(*drawn, strict=True)
        weights = least_squares(np.vstack(designs), np.hstack(targets)).astype(float).round(2) + 0
        rows = map(tuple, weights.reshape(-1, len(ANCHORS_HZ)).tolist())
        mask = Mask(stem, window, dict(zip(names[0], rows, strict=True)))
        for song, melody, estimates in cases:
            estimates[stem] = apply_mask(mask, song.mix, melody, estimates)
        text += source(mask)
    Path(masks.__file__).with_name("weights.py").write_text(text + ")\n", encoding="utf-8")
    print(f"Fitted {len(STEPS)} masks on {len(songs)} songs.")


if __name__ == "__main__":
    main()
