"""Accuracy of the pitch tracker, beside Essentia's MELODIA. Needs FluidSynth."""

import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import essentia.standard as essentia
import librosa
import mir_eval
import numpy as np
import soxr

from known_stems import excerpt, play, read_arrangement, real_song
from merflow.audio.length import fit_length
from merflow.audio.pitch import track
from merflow.audio.pitch_track import FRAME_RATE, HOP, to_hz
from merflow.audio.signal import RATE
from merflow.demo.compose import MOODS, compose
from merflow.demo.synthesis import render
from speed.audio_peers import HIGHEST_HZ, LOWEST_HZ, melodia

SONGS = 12
SECONDS = 15
MELODY_SCORES = ("Overall Accuracy", "Raw Pitch Accuracy", "Voicing Recall", "Voicing False Alarm")


class Case(NamedTuple):
    signal: np.ndarray
    melody: np.ndarray
    """Hz in each frame, 0 in rests."""
    pitches: list | None = None
    """All frequencies of each frame."""


def frame_times(signal):
    return np.arange(0, signal.size, HOP) / RATE


def sounding(parts, signal):
    """For each frame, the distinct frequencies of the parts' notes that trackers may report."""
    start, end, pitch = np.hstack([[notes.start, notes.end, notes.pitch] for notes in parts])
    hz = to_hz(pitch)
    within = (hz >= LOWEST_HZ) & (hz <= HIGHEST_HZ)
    return [np.unique(hz[within & (start <= at) & (at < end)]) for at in frame_times(signal)]


def case_of(signal, tune, others):
    melody = np.array([frame.max(initial=0) for frame in sounding([tune], signal)])
    return Case(signal.astype(np.float32), melody, sounding([tune, *others], signal))


def demo_cases(alone):
    """The tracker's constants were chosen on other seeds."""
    for seed in range(SONGS):
        parts = compose(list(MOODS)[seed % len(MOODS)], seed, SECONDS)
        stems = render(parts, artist=seed)
        if alone:
            yield case_of(stems["vocals"], parts["vocals"], [])
        else:
            yield case_of(sum(stems.values()), parts["vocals"], [parts["bass"], parts["harmony"]])


def arranged_cases(sung):
    """MIDI arrangements on sampled instruments, with the tune 2 dB under all the rest.

    These are the last of the MIREX-like set. The tracker's constants were chosen on its first.
    """
    paths = sorted((Path(os.environ["MERFLOW_DATA"]) / "mirex" / "midi").iterdir(), reverse=True)
    for seed, midi in enumerate(islice(filter(None, map(read_arrangement, paths)), SONGS)):
        parts = excerpt(midi, SECONDS, sung=True)
        tune = parts["vocals"]
        lead = render({"vocals": tune}, seed)["vocals"] if sung else play(tune)
        lead, rest, drums = (
            fit_length(stem, SECONDS * RATE)
            for stem in (lead, play(parts["rest"]), play(parts["drums"]))
        )
        band = rest + drums
        yield case_of(0.056 * lead / lead.std() + 0.07 * band / band.std(), tune, [parts["rest"]])


def real_case():
    """The reference is pYIN on the true vocals, where they are within 20 dB of their loud parts."""
    song = real_song()
    options = {"frame_length": 1024, "hop_length": HOP}
    hz = librosa.pyin(song.vocals, fmin=LOWEST_HZ, fmax=1000, sr=RATE, fill_na=0, **options)[0]
    level = librosa.feature.rms(y=song.vocals, **options)[0]
    hz[level < 0.1 * np.percentile(level, 90)] = 0
    return Case(song.mix, hz[: frame_times(song.mix).size])


def ours(signal):
    pitch = track(signal)
    pitches = [[] for _ in pitch.times]
    for contour in pitch.contours():
        for frame, hz in enumerate(contour.hz, contour.start):
            pitches[frame].append(hz)
    return pitch.melody, pitches


def equal_loudness(signal):
    """MELODIA's first step, which Essentia refuses at our rate."""
    filtered = essentia.EqualLoudness()(soxr.resample(signal, RATE, 2 * RATE))
    return soxr.resample(filtered, 2 * RATE, RATE)


def score(case, melody, pitches):
    times, own_times = frame_times(case.signal), np.arange(len(melody)) / FRAME_RATE
    scores = mir_eval.melody.evaluate(times, case.melody, own_times, np.array(melody, float))
    row = [scores[name] for name in MELODY_SCORES]
    if case.pitches is not None:
        found = [np.array([hz for hz in frame if hz > 0], float) for frame in pitches]
        found += [np.zeros(0)] * (times.size - len(found))
        row += mir_eval.multipitch.metrics(times, case.pitches, times, found[: times.size])[:2]
    return row


def main():
    sets = {
        "demo, voice alone": demo_cases(alone=True),
        "demo, mix": demo_cases(alone=False),
        "arrangements, sung": arranged_cases(sung=True),
        "arrangements, played": arranged_cases(sung=False),
        "real song, 6 s": [real_case()],
    }
    print("music", "tracker", *MELODY_SCORES, "Multi-F0 Precision", "Multi-F0 Recall", sep="\t")
    for name, cases in sets.items():
        rows = {}
        for case in cases:
            results, filtered = {"merflow": ours(case.signal)}, equal_loudness(case.signal)
            results |= {f"Essentia, hop {hop}": melodia(filtered, hop) for hop in (HOP, HOP // 2)}
            for tracker, result in results.items():
                rows.setdefault(tracker, []).append(score(case, *result))
        for tracker, scores in rows.items():
            print(name, tracker, *(f"{mean:.2f}" for mean in np.mean(scores, axis=0)), sep="\t")


if __name__ == "__main__":
    main()
