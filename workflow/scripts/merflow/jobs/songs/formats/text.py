"""Lyrics, as UTF-8 text. An empty file means that the song has none."""

from pathlib import Path


def write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8")


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
