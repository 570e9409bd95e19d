"""A decoded song, as FLAC with its remark."""

from pathlib import Path

from merflow.audio import flac
from merflow.audio.decode import Recording
from merflow.audio.signal import Signal


def write(path: Path, recording: Recording) -> None:
    flac.write(path, [recording.signal], recording.remark)


def read(path: Path) -> Signal:
    return flac.read(path)[0][0]
