"""Finding the files of a dataset, and the ids that name them."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from merflow.errors import InputError

SUFFIXES = {
    "audio": frozenset(
        {".aac", ".aif", ".aifc", ".aiff", ".ape", ".au", ".caf", ".flac", ".m4a", ".mka", ".mp2"}
        | {".mp3", ".mp4", ".oga", ".ogg", ".opus", ".wav", ".webm", ".wma", ".wv"}
    ),
    "midi": frozenset({".kar", ".mid", ".midi"}),
    "lyrics": frozenset({".lrc", ".txt"}),
}
_ALL_SUFFIXES = frozenset().union(*SUFFIXES.values())
# Made by macOS's zip, Synology's indexer and Windows, and hidden there without a dot.
_SYSTEM_NAMES = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
_NOTICES = ("readme.txt", "license.txt", "licence.txt", "copying.txt")
_EXAMPLES = 5
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0+)?")
# Every run leaves this in its folder of results, whose audio is not the user's.
_LOCK = Path("work", "lock")


def song_id(name: str) -> str:
    """The id that a file name or a table's cell stands for: `Q1/a.mp3` and `a` are both `a`."""
    # merflow's own tables put an apostrophe before an id that a spreadsheet would run or eat.
    name = re.sub(r"^'(?=['=+\-@])", "", name)
    stem, dot, suffix = name.strip().rpartition(".")
    if dot + suffix.lower() in _ALL_SUFFIXES:
        name = re.split(r"[/\\]", stem)[-1]
    printable = name.encode(errors="backslashreplace").decode()
    return unicodedata.normalize("NFC", printable).strip()


def restore_numbers(ids: Sequence[str], known: Collection[str]) -> list[str]:
    """The ids, with `8` or `8.0` as the known `008` where that is all that it can mean."""
    strangers = _by_number(song for song in set(ids) if song not in known)
    unlisted = _by_number(set(known).difference(ids)) if strangers else {}
    meant = {
        written[0]: unlisted[value][0]
        for value, written in strangers.items()
        if len(written) == len(unlisted.get(value, ())) == 1
    }
    return [meant.get(song, song) for song in ids]


def _by_number(ids: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for song in ids:
        if whole := _WHOLE_NUMBER.fullmatch(song):
            found.setdefault(whole[1].lstrip("0"), []).append(song)
    return found


def examples(names: Iterable[object]) -> str:
    """The first few names, for a message."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - _EXAMPLES} more" if len(quoted) > _EXAMPLES else ""
    return ", ".join(quoted[:_EXAMPLES]) + rest


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file under a folder, in order, but for hidden ones and merflow's own results.

    Links are followed, and loops are not.
    """
    real = folder.resolve()
    if real in above:
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(
            f"{folder}: cannot be read as a folder ({error.strerror}). Correct the path in the "
            "config; a relative one starts at the working directory."
        ) from error
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name in _SYSTEM_NAMES:
            continue
        if not entry.is_dir():
            yield folder / entry.name
        elif not os.path.lexists(folder / entry.name / _LOCK):
            yield from walk(folder / entry.name, above | {real})


def of_medium(paths: Iterable[Path], medium: str) -> list[Path]:
    """The paths that have a suffix of "audio", "midi" or "lyrics"."""
    found = (path for path in paths if path.suffix.lower() in SUFFIXES[medium])
    return [path for path in found if path.name.lower() not in _NOTICES]


def stem_files(paths: Iterable[Path]) -> list[Path]:
    """The paths of `vocals` and `drums`, the only stems that are read."""
    return [path for path in of_medium(paths, "audio") if path.stem.lower() in ("vocals", "drums")]


def find_files(folder: Path, medium: str, without: Iterable[Path] = ()) -> dict[str, Path]:
    """Absolute paths by id. For "stems" they are folders. Files in `without` are left out."""
    paths = walk(folder.absolute())
    if medium == "stems":
        found = sorted({path.parent for path in stem_files(paths)})
        wanted = "folders with a `vocals` or `drums` audio file"
    else:
        left_out = set(without)
        found = [p for p in of_medium(paths, medium) if not (left_out and p.parent in left_out)]
        wanted = f"{medium} files ({' '.join(sorted(SUFFIXES[medium]))})"
    if not found:
        raise InputError(f"{folder}: holds no {wanted}. Point `{medium}` at the folder that does.")
    return _by_id(found, medium)


def _by_id(paths: list[Path], medium: str) -> dict[str, Path]:
    by_id: dict[str, Path] = {}
    clashes = []
    for path in paths:
        first = by_id.setdefault(song_id(path.name), path)
        if first is not path:
            clashes.append(f"{first}' and '{path}")
    if clashes:
        raise InputError(
            f"Two files have one id: {examples(clashes)}. A file's stem is its id, so rename or "
            f"remove one of each pair, or point `{medium}` at a folder with only one of them."
        )
    return by_id


def damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: cannot be read ({error}). Download or save the file again.")
