"""Finding columns by their usual names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from merflow.datasets.files import examples
from merflow.datasets.settings import Source
from merflow.errors import InputError


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


CERTAIN_IDS = _names(
    "audiosong songid trackid clipid id musicid filename file clipname audiofile filepath "
    "audiopath path lyricsong"
)
DOUBTFUL_IDS = _names("song track clip audio index name songname trackname title")
"""Names that hold ids in some tables, and titles or row numbers in others."""

USUAL = {
    "label": _names(
        "label quadrant 4q cluster mood emotion class category target moodlabel emotionlabel"
    ),
    "title": _names("title songtitle tracktitle songname trackname song track name"),
    "lyrics": _names("lyrics lyric text"),
    "lyrics_id": _names("lyricsong lyricssong lyricid lyricsid"),
}
_ARTISTS = re.compile(
    r"(main|primary|lead|second|featured|feat|guest|other|track|song|album|original|spotify)?"
    r"(artist|artista|artiste|performer|singer|band|interprete?|kunstler)s?"
    r"(names?|credits?|ids?|mbid)?\d*|featuring"
)
_MAKERS = _names("composer composers composername author authors creator")
DIMENSIONS = re.compile(r"(mean|avg)?(valence|arousal)(mean|avg)?")


def plain(name: str) -> str:
    """A column's name without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def folded(word: str) -> str:
    """A class or a keyword without what typing adds: case, spaces, letter widths, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")


def expected_names(source: Source | None = None) -> set[str]:
    """The plain names by which a header can be told from the title above it."""
    names = {*CERTAIN_IDS, *DOUBTFUL_IDS, "artist", "artists", "valence", "arousal"}
    names.update(*USUAL.values())
    for given in source.columns.model_dump().values() if source else ():
        names.update(map(plain, [given] if isinstance(given, str) else given or ()))
    return names - {""}


def with_names(header: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of the plain `names`, in the order of `names`."""
    found = [column for column in header if plain(column) in names]
    return sorted(found, key=lambda column: names.index(plain(column)))


def artist_columns(header: Sequence[str]) -> list[str]:
    """Every column that names artists, the plainest first; or else those that name composers."""
    found = [name for name in header if _ARTISTS.fullmatch(plain(name))]
    return sorted(found, key=lambda name: len(plain(name))) or with_names(header, _MAKERS)


def named(header: Sequence[str], name: str) -> str | None:
    """The column that the user means by `name`: the same, or the same but for case and spaces."""
    if name in header:
        return name
    alike = with_names(header, [plain(name)]) if plain(name) else []
    return alike[0] if len(alike) == 1 else None


def no_such_column(where: str, header: Sequence[str], role: str, name: str) -> InputError:
    """The error for a column that the config names and the tables lack."""
    nearest = get_close_matches(name, header, n=len(header) or 1, cutoff=0)
    return InputError(
        f"{where}: no column is named '{name}'. Set `columns.{role}` to one that exists"
        + (f": {examples(nearest)}." if nearest else ".")
    )
