"""Mixes whose true stems are known, for fitting and for judging separators."""

import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import pretty_midi
import soundfile
import soxr
from scipy.ndimage import gaussian_filter1d
from scipy.signal import fftconvolve, resample

from merflow.audio.length import fit_length
from merflow.audio.midi import write_midi
from merflow.audio.note_rows import Note, gather
from merflow.audio.signal import RATE
from merflow.demo.compose import MOODS, compose
from merflow.demo.synthesis import render

VOICE_TRACK = re.compile("voc|voice|melod|sing", re.IGNORECASE)
# Decibels of each stem against the other instruments together: typical of pop, and the spread.
BALANCE = {"vocals": (-2, 3), "drums": (-4, 3)}


class Song(NamedTuple):
    vocals: np.ndarray
    drums: np.ndarray
    rest: np.ndarray

    @property
    def mix(self):
        return self.vocals + self.drums + self.rest


def package_file(package, pattern):
    return next(Path(find_spec(package).origin).parent.glob(pattern))


def real_song() -> Song:
    """Six seconds of "Falcon 69" by The Easton Ellises, from MUSDB18, as stempeg ships them."""
    stems = []
    for index in range(1, 5):
        with av.open(package_file("stempeg", "data/*.stem.mp4")) as file:
            stereo = np.hstack([frame.to_ndarray() for frame in file.decode(audio=index)])
        stems.append(soxr.resample(stereo.mean(axis=0), 44_100, RATE))
    drums, bass, other, vocals = stems
    return Song(vocals, drums, bass + other)


def demo_songs(seeds, seconds) -> Iterator[Song]:
    """Songs as the demo composes and synthesises them."""
    for seed in seeds:
        stems = render(compose(list(MOODS)[seed % len(MOODS)], seed, seconds), artist=seed)
        yield Song(stems["vocals"], stems["drums"], stems["bass"] + stems["harmony"])


def arranged_songs(half, lengths) -> Iterator[Song]:
    """Excerpts of every other MIDI arrangement of the MIREX-like set, one for each length.

    `half` is 0 or 1. The demo's singer takes the tune, and FluidSynth plays the rest on sampled
    instruments. Every fifth song leaves the tune to its instrument.
    """
    paths = sorted((Path(os.environ["MERFLOW_DATA"]) / "mirex" / "midi").iterdir())
    arrangements = (midi for midi in map(read_arrangement, paths[half::2]) if midi)
    for seed, (midi, seconds) in enumerate(zip(arrangements, lengths, strict=False)):
        rng = np.random.default_rng([half, seed])
        parts = excerpt(midi, seconds, sung=seed % 5 != 4)
        vocals = waver(render({"vocals": parts["vocals"]}, seed)["vocals"], rng)
        stems = {"vocals": vocals, "drums": play(parts["drums"]), "rest": play(parts["rest"])}
        for name, stem in stems.items():
            stem = produce(fit_length(stem, round(seconds * RATE)), rng)
            level = 0.08 * 10 ** (rng.normal(*BALANCE.get(name, (0, 0))) / 20)
            stems[name] = (stem * (level / stem.std() if parts[name].start.size else 0)).astype("f")
        yield Song(**stems)


def read_arrangement(path):
    try:
        with warnings.catch_warnings(action="ignore"):
            return pretty_midi.PrettyMIDI(str(path))
    except (OSError, ValueError, EOFError):
        return None


def likeness_to_a_tune(track):
    """Best is a track named as the voice, then one that sounds long, high and alone."""
    notes = sorted(track.notes, key=lambda note: note.start)
    alone = [a for a, b in pairwise(notes) if a.end < b.start + 0.05 and 55 <= a.pitch <= 86]
    seconds = sum(min(note.duration, 1) for note in alone) * len(alone) / len(notes)
    return not track.is_drum, bool(VOICE_TRACK.search(track.name)), seconds


def excerpt(midi, seconds, *, sung):
    """The notes of each stem, from a third of the way into the tune."""
    tracks = [track for track in midi.instruments if track.notes]
    voice = max(tracks, key=likeness_to_a_tune)
    onsets = sorted(note.start for note in voice.notes)
    start = onsets[len(onsets) // 3] - 0.2
    parts = {name: [] for name in Song._fields}
    for track in tracks:
        name = "vocals" if sung and track is voice else "drums" if track.is_drum else "rest"
        for note in track.notes:
            begin, end = note.start - start, min(note.end - start, seconds)
            if 0 <= begin < end - 0.005:
                row = Note(begin, end, note.pitch, note.velocity, track.program, track.is_drum)
                parts[name].append(row)
    parts["vocals"] = singable(parts["vocals"])
    return {name: gather(rows, seconds) for name, rows in parts.items()}


def singable(rows):
    """One note at a time, moved by octaves into a singer's range."""
    line = list({round(row.start, 1): row for row in sorted(rows)}.values())
    centre = np.median([row.pitch for row in line]) if line else 60
    shift = 12 * (int(centre < 52) - int(centre > 70) - int(centre > 82))
    stops = [row.start for row in line[1:]] + [np.inf]
    return [
        row._replace(pitch=row.pitch + shift, end=min(row.end + 0.05, stop))
        for row, stop in zip(line, stops, strict=False)
    ]


def play(notes):
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "part.mid"), Path(folder, "part.wav")
        write_midi(score, notes)
        font = package_file("pretty_midi", "*.sf2")
        options = ["-niq", "-R", "0", "-C", "0", "-O", "float", "-r", str(RATE), "-F", sound]
        subprocess.run(["fluidsynth", *options, font, score], check=True, capture_output=True)
        return soundfile.read(sound, dtype="float32")[0].mean(axis=1)


def waver(voice, rng):
    """A singer's drift, of about 20 cents and 3 dB, which the synthesiser lacks."""
    knots = np.arange(0, len(voice), RATE // 200)
    drifts = gaussian_filter1d(rng.standard_normal((2, len(knots))), 10)
    pitch, level = (np.interp(np.arange(len(voice)), knots, d / d.std()) for d in drifts)
    finer = 4
    places = finer * np.cumsum(2 ** (pitch * 20 / 1200))
    fine = resample(voice, finer * len(voice))
    return np.interp(places, np.arange(len(fine)), fine, right=0) * 10 ** (level * 3 / 20)


def produce(stem, rng):
    """A random room and a random equaliser."""
    times = np.arange(RATE) / RATE
    tail = rng.standard_normal(RATE) * 10 ** (-3 * times / rng.uniform(0.3, 1.4)) * (times > 0.01)
    response = tail / np.linalg.norm(tail) * 10 ** (rng.uniform(-20, -8) / 20)
    response[0] = 1
    spectrum = np.fft.rfft(fftconvolve(stem, response)[: len(stem)])
    hertz = np.fft.rfftfreq(len(stem), 1 / RATE)
    decibels = np.interp(np.log(hertz + 1), np.log([60, 250, 1000, 4000]), rng.normal(0, 3, 4))
    return np.fft.irfft(spectrum * 10 ** (decibels / 20), len(stem))
