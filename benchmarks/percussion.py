"""The percussion features beside the thesis's recipe, written plainly with librosa."""

import librosa
import numpy as np
from scipy import stats
from sklearn.metrics.pairwise import cosine_similarity

from clip_timing import cpu_seconds, describe_growth, sample_clips
from merflow.audio.signal import RATE
from merflow.features.percussion import extract

FRAME, HOP = 1024, 128


def six_statistics(values):
    values = np.ravel(values)
    measures = (np.mean, np.std, stats.skew, stats.kurtosis, np.max, np.min)
    return [measure(values) for measure in measures]


def recipe(signal):
    """Redinho (2023, 5.2.2), with one librosa call for each feature that it names."""
    framing = {"y": signal, "n_fft": FRAME, "hop_length": HOP}
    rms = librosa.feature.rms(y=signal, frame_length=FRAME, hop_length=HOP)
    mfcc = librosa.feature.mfcc(**framing, n_mfcc=13, n_mels=40)
    alike = cosine_similarity(stats.zscore(mfcc.T)) > 0.5
    runs = []
    for lag in range(FRAME // HOP, len(alike)):
        edges = np.flatnonzero(np.diff(alike.diagonal(lag), prepend=False, append=False))
        runs.append(edges[1::2] - edges[::2])
    lengths = np.concatenate(runs)
    lengths = lengths[lengths >= FRAME // HOP]
    series = (
        np.abs(signal),
        rms,
        librosa.feature.spectral_centroid(**framing),
        librosa.feature.spectral_bandwidth(**framing),
        librosa.feature.spectral_contrast(**framing),
        librosa.feature.spectral_flatness(**framing),
        librosa.feature.spectral_rolloff(**framing),
        stats.entropy(np.abs(librosa.stft(**framing)) ** 2 + 1e-20, base=2),
        lengths * HOP / RATE,
    )
    counts = [np.mean(rms > 0.025), len(lengths), len(lengths) * RATE / len(signal)]
    return counts + [six_statistics(values) for values in series]


def main():
    clips = sample_clips(6)
    ours, _ = cpu_seconds(extract, clips)
    theirs, _ = cpu_seconds(recipe, clips)
    print(f"CPU s a clip: merflow {ours:.3f}, librosa {theirs:.3f}, ratio {theirs / ours:.1f}")
    print(describe_growth(extract, clips, ours))


if __name__ == "__main__":
    main()
