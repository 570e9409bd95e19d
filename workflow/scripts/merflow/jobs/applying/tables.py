"""The rows of a user's ready tables, as the features of songs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pandas import DataFrame

from merflow.apply.answers import Analysis, Answer, predict
from merflow.apply.description import Description
from merflow.apply.model_file import SavedModel
from merflow.datasets.feature_tables import read_features
from merflow.datasets.files import examples, song_id
from merflow.datasets.keys import Hashes
from merflow.datasets.load import load_songs
from merflow.datasets.settings import Columns, Source
from merflow.datasets.songs import Song
from merflow.errors import InputError


def read_rows(
    tables: Sequence[Path], description: Description, hashes: Hashes, id_column: str | None
) -> tuple[list[Song], DataFrame]:
    """The tables' songs, and by id the columns that the model takes from them."""
    (part,) = (part for part in description.ingredients if part.extractor == "table")
    columns = Columns(id=id_column, label=[], features=description.table_columns)
    source = Source(features=list(tables), columns=columns)
    songs = load_songs(source, hashes).songs
    rows = read_features(source, [song.id for song in songs]).add_prefix(part.prefix)
    if missing := [name.removeprefix(part.prefix) for name in part.columns if name not in rows]:
        raise InputError(
            f"{examples(tables)}: the model needs the columns {examples(missing)}. Give tables "
            "like those that it was trained on, and if they were several, under the same names."
        )
    return songs, rows[list(part.columns)]


def judge_rows(
    model: SavedModel, songs: Sequence[Song], rows: DataFrame
) -> Iterator[Answer | Analysis]:
    """For a model of tables alone, whose rows are judged together."""
    values, empty = predict(model, rows), rows.isna().to_numpy().all(axis=1)
    for at, song in enumerate(songs):
        if rows.size and empty[at]:
            yield Analysis(song, "its row is empty")
        else:
            yield Answer(Analysis(song), rows, values[at : at + 1], at)


def with_rows(analyses: Iterable[Analysis], rows: DataFrame) -> Iterator[Analysis]:
    """Beside each window's features, the row whose id is the file's stem."""
    for analysis in analyses:
        if analysis.features is None:
            yield analysis
            continue
        name = song_id(Path(analysis.song.id).name)
        own = rows.reindex([name] * len(analysis.features)).reset_index(drop=True)
        remarks = [analysis.remark, "" if name in rows.index else "it has no row in a table"]
        remark = "; ".join(filter(None, remarks))
        yield replace(analysis, features=analysis.features.join(own), remark=remark)
