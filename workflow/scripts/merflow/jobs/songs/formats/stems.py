"""Stems, as FLAC with the vocals on the left and the drums on the right."""

from pathlib import Path

from merflow.audio import flac
from merflow.audio.stems import Stems


def write(path: Path, stems: Stems) -> None:
    flac.write(path, [stems.vocals, stems.drums])


def read(path: Path) -> Stems:
    return Stems(*flac.read(path)[0])
