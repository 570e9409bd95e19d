"""Content keys: hashes that survive moving, renaming and retagging a file."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from merflow.datasets.files import stem_files
from merflow.drafts import drafting
from merflow.plaintext import LONGEST_LYRICS, TextError, read_text

KEY_DIGITS = 16  # among a million songs, two share a key with a chance of 3 in 100 million


def bytes_key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:KEY_DIGITS]


def text_key(*parts: str) -> str:
    """The key of one or more texts."""
    return bytes_key("\0".join(parts).encode())


def lyrics_key(text: str) -> str:
    """The key of lyrics, whatever their line ends and outer space."""
    return bytes_key(b"\n".join(text.encode().strip().splitlines()))


def content_key(path: Path, kind: str) -> str:
    """The key of a file of one of `MEDIA`, or of a folder of "stems". May raise OSError."""
    if kind == "stems":
        return _stems_key(path, content_key)
    if kind == "lyrics":
        return _lyrics_file_key(path)
    if kind == "audio" and (key := _stream_key(path)):
        return key
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:KEY_DIGITS]


class Hashes:
    """Content keys, cached by path, size and time. Losing the cache file costs only time."""

    def __init__(self, cache_file: Path) -> None:
        self._cache_file = cache_file
        self._known = _read_cache(cache_file)
        self._new: dict[str, str] = {}

    def key(self, path: Path, kind: str) -> str:
        """The `content_key`, from the cache where the file is unchanged."""
        if kind == "stems":
            return _stems_key(path, self.key)
        return self.remember(path, kind, lambda: content_key(path, kind))

    def remember(self, path: Path, topic: str, compute: Callable[[], str]) -> str:
        """What `compute` says about a file, asked again only once the file has changed."""
        status = path.stat()
        name = f"{topic}:{path.absolute()}"
        # The change time also notices a file replaced by a copy that keeps its dates.
        stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:"
        if not self._known.get(name, "").startswith(stamp):
            self._known[name] = self._new[name] = stamp + compute()
        return self._known[name].removeprefix(stamp)

    def save(self) -> None:
        """Add the new keys to the cache file, atomically, keeping what other runs added."""
        if not self._new:
            return
        with drafting(self._cache_file) as draft:
            draft.write_text(json.dumps(_read_cache(self._cache_file) | self._new))
        self._new = {}


def _read_cache(path: Path) -> dict[str, str]:
    try:
        entries = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    if not isinstance(entries, dict):
        return {}
    return {name: entry for name, entry in entries.items() if isinstance(entry, str)}


def _lyrics_file_key(path: Path) -> str:
    try:
        return lyrics_key(read_text(path, LONGEST_LYRICS))
    except TextError as error:
        # The song will be skipped for this reason, so the rest of a huge file need not be read.
        with path.open("rb") as file:
            return bytes_key(str(error).encode() + file.read(LONGEST_LYRICS))


def _stems_key(folder: Path, key: Callable[[Path, str], str]) -> str:
    stems = stem_files(sorted(folder.iterdir()))
    return text_key(*(f"{stem.stem.lower()}={key(stem, 'audio')}" for stem in stems))


def _stream_key(path: Path) -> str | None:
    """The key of the encoded audio stream, or None if the file does not have a readable one."""
    import av

    digest = hashlib.sha256()
    size = 0
    try:
        with av.open(
            os.fspath(path.absolute()),
            options={"protocol_whitelist": "file"},
            metadata_errors="ignore",
        ) as container:
            if not container.streams.audio:
                return None
            stream = container.streams.audio[0]
            if stream.codec_context is None:
                return None
            # The same bytes of PCM are other music at another rate or in another layout.
            digest.update(f"{stream.name}:{stream.rate}:{stream.channels}".encode())
            for packet in container.demux(stream):
                digest.update(packet)
                size += packet.size
    except av.FFmpegError:
        return None
    return digest.hexdigest()[:KEY_DIGITS] if size else None
