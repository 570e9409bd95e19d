"""Stems that were separated elsewhere, in Demucs's or Spleeter's layout."""

from pathlib import Path

from merflow.audio.length import fit_length
from merflow.audio.reader import read_audio
from merflow.audio.signal import RATE, Signal
from merflow.audio.stems import Stems
from merflow.errors import InputError, UnusableError

# Lossy encoders pad by less than this. A greater difference means another excerpt or song.
_LENGTH_TOLERANCE_SECONDS = 0.5
# What each tool writes beside one stem when it is asked for two.
_REMAINDERS = {"accompaniment", "no_vocals", "no_drums", "minus_vocals", "minus_drums"}
# Files that editors and players leave beside audio, under the same name.
_SIDE_FILES = {".asd", ".json", ".lrc", ".mid", ".pkf", ".png", ".reapeaks", ".sfk", ".txt"}


def read_stems(folder: Path, mix: Signal) -> Stems:
    """The files `vocals` and `drums`, in any audio format, from one song's folder.

    Other stems are not read, and a silent stem is valid. A two-stem layout, which every song will
    share, raises `InputError`. A missing or bad file raises `UnusableError`.
    """
    files: dict[str, list[Path]] = {}
    for file in sorted(folder.iterdir()):
        if file.is_file() and file.suffix.lower() not in _SIDE_FILES:
            files.setdefault(file.stem.lower(), []).append(file)
    missing = [name for name in ("vocals", "drums") if name not in files]
    if missing and _REMAINDERS & files.keys():
        raise InputError(
            f"{folder} holds a two-stem separation, which has no {missing[0]}. Separate into four "
            "or more stems (Demucs without --two-stems, or spleeter:4stems), or remove `stems` "
            "from the config to let merflow separate."
        )
    if missing:
        raise UnusableError(f"its folder of stems has no file named {' or '.join(missing)}")
    return Stems(_read(files["vocals"], len(mix)), _read(files["drums"], len(mix)))


def _read(candidates: list[Path], length: int) -> Signal:
    if len(candidates) > 1:
        names = " and ".join(file.name for file in candidates)
        raise UnusableError(f"its folder of stems has both {names}: keep one")
    (file,) = candidates
    try:
        (stem,), loss = read_audio(file, rate=RATE)
    except UnusableError as error:
        raise UnusableError(f"its stem {file.name} is unusable: {error}") from error
    # What follows a lost frame comes too early, and could not be subtracted from the mix.
    if loss:
        raise UnusableError(f"its stem {file.name} is damaged: {loss}")
    if abs(len(stem) - length) > _LENGTH_TOLERANCE_SECONDS * RATE:
        raise UnusableError(
            f"its stem {file.name} lasts {len(stem) / RATE:.1f} s, "
            f"but the song lasts {length / RATE:.1f} s"
        )
    return fit_length(stem, length)
