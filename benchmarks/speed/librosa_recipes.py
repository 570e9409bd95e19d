"""What merflow's audio stages do, written plainly with librosa."""

from itertools import pairwise

import librosa
import numpy as np
from scipy import stats
from scipy.ndimage import uniform_filter1d
from sklearn.metrics.pairwise import cosine_similarity

from merflow.audio.signal import RATE
from merflow.features.blocks.patterns import TEMPI

FRAME, HOP = 1024, 128


def hpss(mix, settings=((2048, 31, 1),)):
    """The percussive part for each window, kernel and margin by which percussion must win."""
    parts = {}
    for window, kernel, margin in settings:
        spectra = librosa.stft(mix, n_fft=window)
        if (window, kernel) not in parts:
            masks = librosa.decompose.hpss(np.abs(spectra), kernel_size=kernel, mask=True)
            parts[window, kernel] = [np.sqrt(mask) for mask in masks]
        harmonic, percussive = parts[window, kernel]
        mask = librosa.util.softmask(percussive, margin * harmonic, power=2)
        yield (window, kernel, margin), librosa.istft(spectra * mask, length=len(mix))


def neighbour_filter(mix, settings=((2, 10, 0),)):
    """What does not repeat. The default is librosa's example of vocal separation.

    A setting is the least seconds between similar frames, the voice's margin, and its lowest Hz.
    """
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


def _six_statistics(values):
    values = np.ravel(values)
    measures = (np.mean, np.std, stats.skew, stats.kurtosis, np.max, np.min)
    return [measure(values) for measure in measures]


def percussion(signal):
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
    return counts + [_six_statistics(values) for values in series]


def block_patterns(signal):
    """The six patterns, written plainly with librosa and a loop over blocks."""

    def blocks(values, size, hop):
        return [values[:, i : i + size] for i in range(0, values.shape[1] - size + 1, hop)]

    def pooled(values, edges):
        return np.array([values[a : max(b, a + 1)].mean(0) for a, b in pairwise(np.int_(edges))])

    edges = librosa.midi_to_hz(np.arange(27, 126) - 0.5) * 2048 / RATE
    levels = librosa.amplitude_to_db(pooled(np.abs(librosa.stft(signal)), edges))
    levels -= uniform_filter1d(levels.mean(axis=0), 201)
    rises = [np.sort(b) for b in blocks(np.maximum(levels[:, 3:] - levels[:, :-3], 0), 14, 5)]
    rates = np.append(TEMPI, 648) / 60 * 512 * 512 / RATE
    swings = [pooled(np.abs(np.fft.rfft(b)).T, rates) for b in blocks(levels, 512, 128)]
    wide = pooled(levels, np.linspace(0, 98, 53))
    pairs = [np.corrcoef(b)[np.triu_indices(52, 1)] for b in blocks(wide, 256, 128)]
    contrast = np.array([np.ptp(band, axis=0) for band in np.array_split(levels, 20)])
    return [
        np.percentile([np.sort(b) for b in blocks(levels, 10, 5)], 90, axis=0),
        np.percentile(rises, 90, axis=0),
        np.var(rises, axis=0),
        np.percentile(swings, 60, axis=0),
        np.median(pairs, axis=0),
        np.percentile([np.sort(b) for b in blocks(contrast, 40, 20)], 10, axis=0),
    ]
