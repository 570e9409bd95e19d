"""The jobs that write what users read."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from merflow.datasets.songs import Song, SongTable
from merflow.features.catalogue import meaning
from merflow.jobs.job import SONGS
from merflow.jobs.learning.frames import read_frames
from merflow.jobs.publishing.products import remove_stamps
from merflow.jobs.running import timings
from merflow.jobs.songs.stage import Stage
from merflow.report.about import About
from merflow.report.comparison import write_comparison
from merflow.report.page import write_report
from merflow.report.sheets import read_tsv, write_tsv

_LISTING = ".files"
_ONLY_WITH_ROWS = ("curves", "topics")
_EXPLAINED = ("cluster_features", "cluster_lime", "cluster_importance")
_COMPARED = ("songs", "skipped", "scores", "significance", "folds", "fold_scores")


def publish(
    target: Path,
    about: About,
    table: SongTable,
    features: Path,
    bundles: list[Path],
    copies: dict[str, Path],
    stages: list[Stage],
    work: list[Path],
) -> None:
    """Write a study's tables and report beside `target`, its stamp."""
    folder = target.parent
    tables = {name: frame for bundle in bundles for name, frame in read_frames(bundle).items()}
    tables["songs"] = _songs(table, tables["songs"])
    tables["skipped"] = _with_rows(table.skipped, tables["skipped"])
    tables["remarks"] = _with_rows([("", remark) for remark in table.remarks], tables["remarks"])
    tables["timings"] = _timings(table, stages, work)
    ranked = set(tables["ranking"].query("rank <= 100")["feature"]) if "ranking" in tables else ()
    explained = [tables[name]["feature"] for name in _EXPLAINED if name in tables]
    named = set(ranked).union(*explained)
    about = replace(about, meanings={name: text for name in named if (text := meaning(name))})
    about = _with_label_source(about, tables)

    remove_stamps(folder)
    _remove_outdated(folder)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".", suffix=".part") as scratch:
        draft = Path(scratch)
        _copy_features(features, draft / "features.parquet", list(tables["songs"]["song"]))
        for name, frame in tables.items():
            if name == "predictions":
                frame.to_parquet(draft / "predictions.parquet", index=False)
            elif len(frame) or name not in _ONLY_WITH_ROWS:
                write_tsv(draft / f"{name}.tsv", frame)
        for name, file in copies.items():
            shutil.copyfile(file, draft / name)
        (folder / _LISTING).write_text("".join(f"{file.name}\n" for file in draft.iterdir()))
        for file in draft.iterdir():
            file.replace(folder / file.name)
    if about.kind == "none":
        tables["features"] = pd.read_parquet(folder / "features.parquet")
    write_report(folder, tables, about)
    target.touch()


def compare(target: Path, studies: list[About]) -> None:
    """Write the page that sets several studies side by side."""
    results = target.parent
    remove_stamps(results)
    read = {}
    for about in studies:
        names = (*_COMPARED, "labels") if about.labels_from else _COMPARED
        tables = {name: read_tsv(results / about.dataset / f"{name}.tsv") for name in names}
        read[about.dataset] = tables, _with_label_source(about, tables)
    write_comparison(results / "comparison.html", read)
    target.touch()


def _with_label_source(about: About, tables: dict[str, pd.DataFrame]) -> About:
    """How accurate a labelling model is becomes known only in the run."""
    if not about.labels_from:
        return about
    return replace(about, label_sources=tuple(tables["labels"]["label_source"].unique()))


def _remove_outdated(folder: Path) -> None:
    """The last publication's tables would pass for this one's. A user's own files stay."""
    if (folder / _LISTING).exists():
        for name in (folder / _LISTING).read_text().splitlines():
            if name.endswith((".tsv", ".parquet")):
                (folder / name).unlink(missing_ok=True)


def _songs(table: SongTable, screened: pd.DataFrame) -> pd.DataFrame:
    songs = {song.id: song for song in table.songs}
    rows = [
        (song.id, song.key, row.label, row.group, _source(song), song.artist, song.title)
        for row in screened.itertuples()
        for song in [songs[row.song]]
    ]
    columns = ["song", "key", "label", "group", "source", "artist", "title"]
    return pd.DataFrame(rows, columns=columns)


def _source(song: Song) -> str:
    path = next((str(path.absolute()) for path in song.files.values()), "")
    return path.encode(errors="backslashreplace").decode()


def _with_rows(rows: list[tuple[str, str]], frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame([*rows, *frame.itertuples(index=False)], columns=frame.columns)


def _copy_features(source: Path, target: Path, songs: list[str]) -> None:
    """Leaves out skipped songs, and the lyrics themselves, which are no feature."""
    file = pq.ParquetFile(source)
    names = [name for name in file.schema.names if name != "lyrics.text"]
    if (file.metadata.num_rows, file.metadata.num_columns) == (len(songs), len(names)):
        shutil.copyfile(source, target)
    else:
        table = file.read(names)
        kept = table.filter(pc.is_in(table["song"], pa.array(songs)))
        pq.write_table(kept, target, use_dictionary=False, write_statistics=False)


def _timings(table: SongTable, stages: list[Stage], work: list[Path]) -> pd.DataFrame:
    """What each of the study's results cost when it was made, in this run or an earlier one."""
    rules = {str(path): path.parent.name for path in work} | {
        f"{SONGS}/{stage.key(song.keys)}/{stage.file_name}": stage.name
        for stage in stages
        for song in table.songs
    }
    latest = {str(row.output): row for row in timings.recorded() if str(row.output) in rules}
    rows = [(rules[path], 1, *row[1:]) for path, row in latest.items()]
    totals = {"jobs": "sum", "cpu_seconds": "sum", "wall_seconds": "sum", "peak_mb": "max"}
    frame = pd.DataFrame(rows, columns=["stage", *totals])
    return frame.groupby("stage", as_index=False).agg(totals).round(2)
