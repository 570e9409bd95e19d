"""How far the standard features agree with Essentia's, and emobase with openSMILE's."""

import re

import librosa
import numpy as np
import pandas as pd

from clips import sample_clips
from merflow.features.emobase import extractor as emobase
from merflow.features.standard import extractor as standard
from speed import audio_peers

TEMPO_TOLERANCE = 0.04


def same_key(features, pool, profile):
    tonic = librosa.note_to_midi(pool[f"tonal.key_{profile}.key"]) % 12
    major = pool[f"tonal.key_{profile}.scale"] == "major"
    return (features["harmony.key.tonic"], features["harmony.key.major"]) == (tonic, major)


def same_tempo(features, pool, factors):
    ratio = features["rhythm.tempo"] / pool["rhythm.bpm"]
    return np.isclose(ratio, factors, rtol=TEMPO_TOLERANCE).any()


def with_essentia(clips):
    pairs = [(standard.extract(clip), audio_peers.music_extractor(clip)) for clip in clips]
    for profile in ("temperley", "krumhansl", "edma"):
        print(f"The same key as by {profile}: {sum(same_key(*pair, profile) for pair in pairs)}")
    print(
        f"Of {len(clips)} clips, the same tempo: {sum(same_tempo(*pair, [1]) for pair in pairs)}, "
        f"or half or double: {sum(same_tempo(*pair, [0.5, 1, 2]) for pair in pairs)}"
    )


def with_opensmile(clips):
    # openSMILE takes 16-bit samples, and decoded clips may exceed full scale.
    ours, theirs = ([f(clip / 2) for clip in clips] for f in (emobase.extract, audio_peers.emobase))
    # Both list the same contours and functionals in the same order.
    ours = pd.DataFrame(ours, dtype=float)
    theirs = pd.DataFrame(theirs, columns=ours.columns)
    varying = (ours.nunique() > 1) & (theirs.nunique() > 1)
    agreement = ours.loc[:, varying].corrwith(theirs, drop=True, method="spearman")
    print(f"Spearman's correlation over {len(clips)} clips: median {agreement.median():.2f}")
    by_contour = agreement.groupby(lambda name: re.match(r"\w+\.\w+", name)[0], sort=False)
    print(by_contour.quantile([0.1, 0.5]).unstack().round(2))


if __name__ == "__main__":
    with_essentia(sample_clips(30))
    with_opensmile(sample_clips(40))
