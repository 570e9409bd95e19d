"""The job that writes a long song's windows as songs of their own."""

import json
from pathlib import Path

import soundfile

from merflow.apply.excerpts import between
from merflow.audio.midi import read_midi, write_midi
from merflow.audio.reader import read_audio
from merflow.audio.signal import RATE
from merflow.datasets.files import stem_files
from merflow.datasets.keys import content_key
from merflow.errors import UnusableError

# What Demucs takes from the original file.
_FULL_RATE, _STEREO = 44_100, 2


def cut(target: Path, files: dict[str, Path], spans: list[tuple[float, float]], full: bool) -> None:
    """Write `<window>/<medium>` beside `target`, and into it each window's paths and keys.

    `full` keeps stereo and the highest frequencies, for a stage that reads the file itself.
    """
    folders = [target.parent / f"window-{index}" for index in range(len(spans))]
    names = {"audio": "audio.wav", "midi": "midi.mid", "stems": "stems"}
    for folder in folders:
        (folder / "stems").mkdir(parents=True, exist_ok=True)
    if "midi" in files:
        notes = read_midi(files["midi"])
        for folder, span in zip(folders, spans, strict=True):
            write_midi(folder / names["midi"], between(notes, *span))
    if "audio" in files:
        form = (_FULL_RATE, _STEREO) if full else (RATE, 1)
        _cut_audio(files["audio"], [folder / names["audio"] for folder in folders], spans, *form)
    for stem in stem_files(files["stems"].iterdir()) if "stems" in files else ():
        targets = [folder / "stems" / f"{stem.stem}.wav" for folder in folders]
        try:
            _cut_audio(stem, targets, spans, RATE, 1)
        except UnusableError:
            continue  # The stage that reads stems then skips the song for the lack of this one.
    windows = [
        {m: (str(folder / names[m]), content_key(folder / names[m], m)) for m in files}
        for folder in folders
    ]
    target.write_text(json.dumps(windows))


def _cut_audio(
    source: Path, targets: list[Path], spans: list[tuple[float, float]], rate: int, channels: int
) -> None:
    samples, _ = read_audio(source, rate=rate, channels=channels)
    for target, (start, end) in zip(targets, spans, strict=True):
        excerpt = samples[:, round(start * rate) : round(end * rate)]
        soundfile.write(target, excerpt.T, rate, subtype="FLOAT")
