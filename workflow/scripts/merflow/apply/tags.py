"""A file's artist and title, and writing its mood among its other tags."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mutagen
from mutagen.apev2 import APEv2
from mutagen.asf import ASFTags
from mutagen.id3 import ID3, TMOO, TXXX, Encoding, ID3FileType
from mutagen.mp4 import MP4Tags

from merflow.datasets.keys import content_key
from merflow.errors import UnusableError

# Each format's names for a tag: Vorbis and APE, ID3, MP4, ASF.
_ARTIST = ("artist", "TPE1", "\xa9ART", "Author")
_TITLE = ("title", "TIT2", "\xa9nam", "Title")
_ID3V1_BYTES = 128


def read_names(path: Path) -> tuple[str, str]:
    """The artist and the title, each empty where the file does not say."""
    try:
        audio = mutagen.File(path)
    except mutagen.MutagenError:
        return "", ""
    tags = {
        str(name).lower(): value for name, value in (getattr(audio, "tags", None) or {}).items()
    }
    artist, title = (
        next((_text(tags[name.lower()]) for name in names if name.lower() in tags), "")
        for names in (_ARTIST, _TITLE)
    )
    return artist, title


def write_mood(path: Path, moods: Sequence[str]) -> None:
    """Set the mood tag, or raise `UnusableError` and leave the file as it was.

    A copy is tagged, and replaces the file only if its audio is still the same.
    """
    path = path.resolve()
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise UnusableError("it is read-only")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        shutil.copy2(path, draft := Path(scratch, path.name))
        try:
            changed = _tag(draft, list(moods))
        except mutagen.MutagenError as error:
            raise UnusableError(f"its tags cannot be written ({error})") from error
        if not changed:
            return
        if content_key(draft, "audio") != content_key(path, "audio"):
            raise UnusableError("tagging it would change its audio")
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def _text(value: Any) -> str:
    several = getattr(value, "text", value)
    values = several if isinstance(several, list) else str(several).split("\0")
    return "; ".join(dict.fromkeys(map(str, values))).strip()


def _tag(path: Path, moods: list[str]) -> bool:
    """Whether the file had to change."""
    if (audio := mutagen.File(path)) is None:
        raise UnusableError("merflow cannot write the tags of its format")
    if isinstance(audio, ID3FileType) or isinstance(audio.tags, ID3):
        return _tag_id3(path, audio, moods)
    if audio.tags is None:
        audio.add_tags()
    if isinstance(audio.tags, ID3):
        return _tag_id3(path, audio, moods)
    name, values = "MOOD", list[Any](moods)
    if isinstance(audio.tags, MP4Tags):
        name, values = "----:com.apple.iTunes:MOOD", [mood.encode() for mood in moods]
    elif isinstance(audio.tags, ASFTags | APEv2):
        name = "WM/Mood" if isinstance(audio.tags, ASFTags) else "Mood"
    if list(audio.tags.get(name, [])) == values:
        return False
    audio.tags[name] = values
    audio.save()
    return True


def _tag_id3(path: Path, audio: Any, moods: list[str]) -> bool:
    """Left alone, mutagen would convert ID3v2.3 to 2.4, and mix it with any ID3v1 tag."""
    old = audio.tags is not None and audio.tags.version[:2] == (2, 3)
    at_front = isinstance(audio, ID3FileType)
    audio = type(audio)(path, translate=not old, **({"load_v1": False} if at_front else {}))
    if audio.tags is None:
        audio.add_tags()
    frame: Any = TMOO(encoding=Encoding.UTF8, text=moods)
    if old:  # Version 2.3 has no frame for a mood, no UTF-8, and one value a frame.
        frame = TXXX(encoding=Encoding.UTF16, desc="MOOD", text=["; ".join(moods)])
    if frame.HashKey in audio.tags and audio.tags[frame.HashKey].text == frame.text:
        return False
    audio.tags.add(frame)
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _ID3V1_BYTES, 0))
        ending = file.read()
    audio.save(v2_version=3 if old else 4, v23_sep=None)
    if at_front and ending.startswith(b"TAG"):
        with path.open("r+b") as file:
            file.seek(-_ID3V1_BYTES, os.SEEK_END)
            file.write(ending)
    return True
