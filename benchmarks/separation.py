"""SDR of the `spectral` separator beside librosa's.

`--demucs MODEL` adds Demucs, by hub name or folder.
"""

import argparse
import tempfile
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import soundfile

from known_stems import arranged_songs, demo_songs, real_song
from merflow.audio import spectral
from merflow.audio.pitch import track
from merflow.audio.signal import RATE
from speed.librosa_recipes import hpss, neighbour_filter

SECONDS = 10
PEERS = {
    "vocals": (neighbour_filter, list(product([1, 2], [1, 2, 5, 10], [0, 100, 200]))),
    "drums": (hpss, list(product([1024, 2048, 4096], [17, 31], [1, 2, 3]))),
}


def sdr(truth, estimate):
    """Signal to distortion in dB, with no filter or gain allowed. Silence scores 0."""
    return 10 * np.log10(np.sum(truth**2) / np.sum((truth - estimate) ** 2))


def by_demucs(mix, model):
    from merflow.audio import demucs

    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(Path(folder, "mix.wav"), mix, RATE, "FLOAT")
        return demucs.separate(
            Path(folder, "mix.wav"), mix, weights=demucs.fetch(model), device="cpu"
        )


def report_quality(title, songs, separators):
    """Mean SDR. Each peer gets the setting that is best on these very songs."""
    scores, leaks = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for song in songs:
        ours = {name: separator(song.mix) for name, separator in separators.items()}
        for stem, (peer, settings) in PEERS.items():
            truth = getattr(song, stem)
            found = {name: getattr(stems, stem) for name, stems in ours.items()}
            if not truth.any():
                leaks[stem].append(10 * np.log10(found["spectral"].var() / song.mix.var()))
                continue
            for name, estimate in {"the mix": song.mix, **found}.items():
                scores[stem, name][""].append(sdr(truth, estimate))
            for setting, estimate in peer(song.mix, settings):
                scores[stem, peer.__name__][setting].append(sdr(truth, estimate))
    print(title)
    for (stem, name), by_setting in sorted(scores.items()):
        setting, values = max(by_setting.items(), key=lambda item: np.mean(item[1]))
        print(f"  {stem:7}{name:17}{np.mean(values):6.2f} dB on {len(values)} songs {setting}")
    for stem, values in leaks.items():
        print(
            f"  no {stem} in {len(values)} songs: the stem is {np.mean(values):.1f} dB of the mix"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demucs", metavar="MODEL")
    model = parser.parse_args().demucs
    separators = {"spectral": lambda mix: spectral.separate(mix, track(mix))}
    if model:
        separators["demucs"] = partial(by_demucs, model=model)
    report_quality("A real song", [real_song()], separators)
    report_quality("Arrangements", arranged_songs(1, [SECONDS] * 15), separators)
    report_quality("Demo songs", demo_songs(range(4), SECONDS), separators)


if __name__ == "__main__":
    main()
