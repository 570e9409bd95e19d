"""SDR and CPU time of the `spectral` separator beside librosa's, and of decoding.

`--demucs MODEL` adds Demucs, by hub name or folder.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import librosa
import numpy as np
import soundfile

from known_stems import arranged_songs, demo_songs, real_song
from merflow.audio import spectral
from merflow.audio.decode import decode
from merflow.audio.pitch import track
from merflow.audio.signal import RATE

SECONDS = 10
# Window, kernel, and the margin by which percussion must win. The defaults are 2048, 31 and 1.
HPSS_SETTINGS = list(product([1024, 2048, 4096], [17, 31], [1, 2, 3]))
# Least seconds between similar frames, the voice's margin, and its lowest Hz. librosa's example
# of vocal separation has 2, 10 and 0.
FILTER_SETTINGS = list(product([1, 2], [1, 2, 5, 10], [0, 100, 200]))


def sdr(truth, estimate):
    """Signal to distortion in dB, with no filter or gain allowed. Silence scores 0."""
    return 10 * np.log10(np.sum(truth**2) / np.sum((truth - estimate) ** 2))


def hpss(mix, settings=HPSS_SETTINGS):
    """The percussive part for each setting. The medians are shared between margins."""
    parts = {}
    for window, kernel, margin in settings:
        spectra = librosa.stft(mix, n_fft=window)
        if (window, kernel) not in parts:
            masks = librosa.decompose.hpss(np.abs(spectra), kernel_size=kernel, mask=True)
            parts[window, kernel] = [np.sqrt(mask) for mask in masks]
        harmonic, percussive = parts[window, kernel]
        mask = librosa.util.softmask(percussive, margin * harmonic, power=2)
        yield (window, kernel, margin), librosa.istft(spectra * mask, length=len(mix))


def neighbour_filter(mix, settings=FILTER_SETTINGS):
    """What does not repeat, for each setting."""
    spectra = librosa.stft(mix)
    magnitude, backgrounds = np.abs(spectra), {}
    for seconds, margin, lowest in settings:
        if seconds not in backgrounds:
            width = int(librosa.time_to_frames(seconds))
            similar = librosa.decompose.nn_filter(
                magnitude, aggregate=np.median, metric="cosine", width=width
            )
            backgrounds[seconds] = np.minimum(magnitude, similar)
        background = backgrounds[seconds]
        mask = librosa.util.softmask(magnitude - background, margin * background, power=2)
        mask[librosa.fft_frequencies() < lowest] = 0
        yield (seconds, margin, lowest), librosa.istft(spectra * mask, length=len(mix))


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
        for stem, peer in (("vocals", neighbour_filter), ("drums", hpss)):
            truth = getattr(song, stem)
            found = {name: getattr(stems, stem) for name, stems in ours.items()}
            if not truth.any():
                leaks[stem].append(10 * np.log10(found["spectral"].var() / song.mix.var()))
                continue
            for name, estimate in {"the mix": song.mix, **found}.items():
                scores[stem, name][""].append(sdr(truth, estimate))
            for setting, estimate in peer(song.mix):
                scores[stem, peer.__name__][setting].append(sdr(truth, estimate))
    print(title)
    for (stem, name), by_setting in sorted(scores.items()):
        setting, values = max(by_setting.items(), key=lambda item: np.mean(item[1]))
        print(f"  {stem:7}{name:17}{np.mean(values):6.2f} dB on {len(values)} songs {setting}")
    for stem, values in leaks.items():
        print(
            f"  no {stem} in {len(values)} songs: the stem is {np.mean(values):.1f} dB of the mix"
        )


def cpu_seconds(work, cases):
    work(*cases[0])
    start = time.process_time()
    for case in cases:
        work(*case)
    return (time.process_time() - start) / len(cases)


def report_speed():
    paths = sorted((Path(os.environ["MERFLOW_DATA"]) / "4qaed").glob("Q*/*"))[::300]
    clips = [(path, mix := decode(path).signal, track(mix)) for path in paths]
    races = {
        "decoding": (lambda path, *_: decode(path), lambda path, *_: librosa.load(path)),
        "separation": (
            lambda _, mix, pitch: spectral.separate(mix, pitch),
            lambda _, mix, __: [*hpss(mix, [(2048, 31, 1)]), *neighbour_filter(mix, [(2, 10, 0)])],
        ),
    }
    for name, works in races.items():
        ours, peer = (cpu_seconds(work, clips) for work in works)
        print(f"{name}: {ours:.3f} s a clip, librosa {peer:.3f} s, ratio {peer / ours:.1f}")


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
    report_speed()


if __name__ == "__main__":
    main()
