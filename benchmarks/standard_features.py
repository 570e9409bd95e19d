"""The standard features beside Essentia's MusicExtractor: time, and agreement on key and tempo."""

import tempfile
from pathlib import Path

import essentia
import librosa
import numpy as np
import soundfile
from essentia.standard import MusicExtractor

from clip_timing import cpu_seconds, describe_growth, sample_clips
from merflow.audio.signal import RATE
from merflow.features.standard.extractor import extract

CLIPS = 30
TEMPO_TOLERANCE = 0.04


def from_file(path):
    return extract(soundfile.read(path, dtype="float32")[0])


def same_key(features, pool, profile):
    tonic = librosa.note_to_midi(pool[f"tonal.key_{profile}.key"]) % 12
    major = pool[f"tonal.key_{profile}.scale"] == "major"
    return (features["harmony.key.tonic"], features["harmony.key.major"]) == (tonic, major)


def same_tempo(features, pool, factors):
    ratio = features["rhythm.tempo"] / pool["rhythm.bpm"]
    return np.isclose(ratio, factors, rtol=TEMPO_TOLERANCE).any()


def main():
    essentia.log.infoActive = essentia.log.warningActive = False
    clips = sample_clips(CLIPS)
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, f"{index}.wav")) for index in range(CLIPS)]
        for path, clip in zip(paths, clips, strict=True):
            soundfile.write(path, clip, RATE, "FLOAT")
        ours, features = cpu_seconds(from_file, paths)
        theirs, pools = cpu_seconds(lambda path: MusicExtractor()(path)[0], paths)
    pairs = list(zip(features, pools, strict=True))
    print(f"CPU s a clip: merflow {ours:.3f}, Essentia {theirs:.3f}, ratio {theirs / ours:.1f}")
    print(describe_growth(extract, clips, ours))
    for profile in ("temperley", "krumhansl", "edma"):
        print(f"The same key as by {profile}: {sum(same_key(*pair, profile) for pair in pairs)}")
    print(
        f"Of {CLIPS} clips, the same tempo: {sum(same_tempo(*pair, [1]) for pair in pairs)}, "
        f"or half or double: {sum(same_tempo(*pair, [0.5, 1, 2]) for pair in pairs)}"
    )


if __name__ == "__main__":
    main()
