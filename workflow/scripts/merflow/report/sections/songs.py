"""Single songs: those that are always misjudged, and remarks on the data."""

from pathlib import Path

from merflow.report.sections.section import Section
from merflow.report.study import Row, Study, entry_of

SHOWN_AT_FIRST = 12
# Links to anything else, such as MIDI or lyrics, open the file instead.
PLAYABLE = frozenset(
    {".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".mp4", ".oga", ".ogg", ".opus", ".wav"}
)


def misjudged(study: Study) -> Section | None:
    """The songs that the best entry gets wrong in every repeat."""
    rows = study.rows("misjudged")
    if not rows:
        return None
    songs = {song["song"]: song for song in study.rows("songs")}
    rows.sort(key=lambda row: -row["share_wrong"])
    described = [row | describe_song(songs.get(row["song"], {})) for row in rows]
    context = {
        "entry": entry_of(rows[0]),
        "first": described[:SHOWN_AT_FIRST],
        "rest": described[SHOWN_AT_FIRST:],
        "columns": [name for name in ("artist", "title") if any(row[name] for row in described)],
        "linked": any(row["link"] for row in described),
    }
    return Section("misjudged", "Misjudged songs", context)


def remarks(study: Study) -> Section | None:
    """Damage, copies of a recording, and whatever else was noticed in the data."""
    rows = study.table("remarks").fillna("").to_dict("records")
    return Section("remarks", "Remarks", {"rows": rows}) if rows else None


def describe_song(song: Row) -> Row:
    """The artist, title and link of a row of the table of songs."""
    artist, title, source = (
        value if isinstance(value := song.get(name), str) else ""
        for name in ("artist", "title", "source")
    )
    # Always a `file:` address, so that no file's name can become a script or reach a network.
    link = Path(source).absolute().as_uri() if source else ""
    playable = Path(source).suffix.lower() in PLAYABLE
    return {"artist": artist, "title": title, "link": link, "playable": playable}
