"""Notes, as a standard MIDI file. A transcription may have none."""

from pathlib import Path

from merflow.audio.midi import read_midi, write_midi
from merflow.audio.notes import Notes


def write(path: Path, notes: Notes) -> None:
    write_midi(path, notes)


def read(path: Path) -> Notes:
    return read_midi(path, allow_empty=True)
