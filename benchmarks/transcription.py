"""Quality of the `contours` transcriber.

Two kinds of synthetic music have known notes: the demo's, and the MIDI arrangements of
MERFLOW_DATA/mirex played by pretty_midi's sound font (`pip install --no-deps tinysoundfont`).
The transcriber's constants were chosen on the material of `tuning=True`, which is not scored here.
"""

import os
from collections import defaultdict
from pathlib import Path

import mir_eval
import numpy as np
import pretty_midi

from merflow.audio import contours, spectral, stems
from merflow.audio.midi import read_midi
from merflow.audio.note_rows import gather, rows, select
from merflow.audio.pitch import track
from merflow.audio.pitch_track import to_hz
from merflow.audio.signal import RATE
from merflow.demo.compose import MOODS, compose
from merflow.demo.synthesis import render

SONGS = 20
SECONDS = 12.0
EXCERPT_START = 40.0
BASS_PROGRAMS = range(32, 40)
DRUMS = {
    "kick": (35, 36),
    "snare": (38, 40),
    "hi-hat": (42, 44, 46),
    "tom": (41, 43, 45, 47, 48, 50),
    "cymbal": (49, 51, 52, 53, 55, 57, 59),
}


def demo_songs(tuning=False):
    """Yields the notes without the vocals', and the stems vocals, pitched and drums."""
    first = 1000 if tuning else 2000
    for seed in range(first, first + SONGS):
        parts = compose(list(MOODS)[seed % len(MOODS)], seed, SECONDS)
        sound = render(parts, artist=seed)
        played = [note for name in ("bass", "harmony", "drums") for note in rows(parts[name])]
        pitched = sound["bass"] + sound["harmony"]
        yield gather(played, SECONDS), sound["vocals"], pitched, sound["drums"]


def sampled_songs(tuning=False):
    """As `demo_songs`, for excerpts of real arrangements, which have no vocals."""
    files = sorted((Path(os.environ["MERFLOW_DATA"]) / "mirex/midi").iterdir())
    for file in files[0 if tuning else 1 :: 2][:SONGS]:
        played = [
            note._replace(start=start, end=min(note.end - EXCERPT_START, SECONDS))
            for note in rows(read_midi(file))
            if 0 <= (start := note.start - EXCERPT_START) < SECONDS - 0.1
        ]
        notes = gather(played, SECONDS)
        pitched, drums = (play(select(notes, notes.is_drum == flag)) for flag in (False, True))
        yield notes, np.zeros_like(drums), pitched, drums


def play(notes):
    import tinysoundfont

    synth = tinysoundfont.Synth(gain=-12, samplerate=RATE)
    synth.sfload(str(Path(pretty_midi.__file__).with_name("TimGM6mb.sf2")))
    channels = {program: index % 16 for index, program in enumerate(np.unique(notes.program))}
    events = [(note.start, 1, note) for note in rows(notes)]
    events += [(note.end, 0, note) for note in rows(notes) if not note.is_drum]
    sound = np.zeros(round(notes.duration * RATE), dtype=np.float32)
    now = 0
    for seconds, on, note in [*sorted(events), (notes.duration, 0, None)]:
        until = round(seconds * RATE)
        if until > now:
            stereo = np.frombuffer(synth.generate(until - now), dtype=np.float32)
            sound[now:until], now = stereo.reshape(-1, 2).mean(axis=1), until
        if on:
            program = 0 if note.is_drum else note.program
            synth.program_change(channels[note.program], program, note.is_drum)
            synth.noteon(channels[note.program], note.pitch, note.velocity)
        elif note:
            synth.noteoff(channels[note.program], note.pitch)
    return sound


def note_matches(truth, found):
    """Matched, true and found notes: onsets within 50 ms at the same pitch, offsets aside."""
    sides = []
    for notes in (truth, found):
        # Instruments in unison play one note.
        keys = np.column_stack([notes.start.round(2), notes.pitch])
        _, once = np.unique(keys, axis=0, return_index=True)
        sides += [np.column_stack([notes.start, notes.end])[once], to_hz(notes.pitch[once])]
    pairs = mir_eval.transcription.match_notes(*sides, offset_ratio=None)
    return np.array([len(pairs), len(sides[1]), len(sides[3])])


def hit_matches(truth, found, keys):
    true, guessed = (
        np.unique(notes.start[notes.is_drum & np.isin(notes.pitch, keys)].round(2))
        for notes in (truth, found)
    )
    return np.array([len(mir_eval.util.match_events(true, guessed, 0.05)), true.size, guessed.size])


def tally(truth, found):
    pitched = [select(notes, ~notes.is_drum) for notes in (truth, found)]
    bass = [select(notes, np.isin(notes.program, BASS_PROGRAMS)) for notes in pitched]
    drums = {name: hit_matches(truth, found, keys) for name, keys in DRUMS.items()}
    counts = {"notes": note_matches(*pitched), "bass": note_matches(*bass)}
    return counts | {"drums": sum(drums.values())} | drums


def report(title, tallies):
    totals = defaultdict(int)
    for counts in tallies:
        for name, values in counts.items():
            totals[name] += values
    print(title)
    for name, (matched, true, found) in totals.items():
        print(
            f"  {name:7} F {2 * matched / max(true + found, 1):.2f}"
            f"  P {matched / max(found, 1):.2f}  R {matched / max(true, 1):.2f}  of {true}"
        )


def through_spectral(mix):
    parts = spectral.separate(mix, track(mix))
    return contours.transcribe(stems.no_vocals(mix, parts), stems.drums(parts))


def main():
    for name, source in (("demo", demo_songs), ("sound font", sampled_songs)):
        songs = list(source())
        clean = [(pitched + drums, drums) for _, _, pitched, drums in songs]
        truths = [song[0] for song in songs]
        found = [contours.transcribe(*pair) for pair in clean]
        report(f"{name}, true stems", map(tally, truths, found))
        found = [through_spectral(sum(song[1:])) for song in songs]
        report(f"{name}, through spectral", map(tally, truths, found))


if __name__ == "__main__":
    main()
