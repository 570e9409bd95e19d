"""The workflow's stages on one song, in the calling process."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from merflow.audio.signal import RATE
from merflow.config import load_config
from merflow.datasets.files import SUFFIXES
from merflow.datasets.keys import Hashes, content_key
from merflow.errors import InputError
from merflow.features.statistics import Features
from merflow.jobs.fingerprint import code_of
from merflow.jobs.running.crew import make_here
from merflow.jobs.selection import matches
from merflow.jobs.songs.feature_sets import FeatureSets
from merflow.jobs.songs.song import Place, read_result, skip_reason
from merflow.jobs.songs.song_jobs import song_job
from merflow.jobs.songs.stages import Pretrained


def extract(
    song: str | os.PathLike[str] | ArrayLike,
    feature_set: str = "all",
    *,
    rate: int = RATE,
    separator: str = "spectral",
    transcriber: str | None = None,
    config: Mapping[str, Any] | None = None,
) -> Features:
    """A song's features by name, equal to its row in the workflow's `features.parquet`.

    `song` is an audio or MIDI file, or samples at `rate`: mono, or with the channels along the
    shorter axis. `config` holds further keys of a config, such as `extractors` or `embedding`.
    What the music leaves undefined is None. An unusable song raises `InputError`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if isinstance(song, str | os.PathLike):
            path, called = Path(song), str(song)
        else:
            path, called = _write_samples(folder / "samples.wav", song, rate), "The array"
        kind = "midi" if path.suffix.lower() in SUFFIXES["midi"] else "audio"
        dataset = {kind: path, "separator": separator, "transcriber": transcriber}
        checked = load_config({**(config or {}), "datasets": {"song": dataset}}, "the arguments")
        if checked.extractors:
            code_of.cache_clear()  # In a notebook, they are edited between calls.
        pretrained = Pretrained(checked, Hashes(folder / "hashes"), folder)
        parts = FeatureSets(pretrained, checked.datasets["song"], {kind}).parts(feature_set)
        place = Place(folder, {kind: path}, {kind: content_key(path, kind)})
        features: Features = {}
        for part in parts:
            assert part.stage
            if any(stage.interpreter for stage in part.stage.lineage()):
                raise InputError("MT3 has an environment of its own: use `merflow run`.")
            make_here(song_job(part.stage, place))
            if reason := skip_reason(result := place.result(part.stage)):
                raise InputError(f"{called} cannot be used: {reason}")
            for name, value in read_result(part.stage, result).items():
                if matches(part.prefix + name, part.patterns):
                    features[part.prefix + name] = value
        return features


def _write_samples(path: Path, song: ArrayLike, rate: int) -> Path:
    """Samples go through a file, so that they are decoded exactly as files are."""
    samples = np.asarray(song)
    if samples.ndim not in (1, 2) or samples.dtype.kind != "f":
        raise InputError(
            "Samples must be floats with full scale at 1, in one or two dimensions, "
            f"not {samples.dtype} of shape {samples.shape}."
        )
    channels_first = samples.ndim == 2 and samples.shape[0] < samples.shape[1]
    soundfile.write(path, samples.T if channels_first else samples, rate, subtype="FLOAT")
    return path
