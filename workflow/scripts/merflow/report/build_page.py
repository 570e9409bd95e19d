"""The pages of a dataset that was built from tags: its report, and those for its listeners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from merflow.report.figures.build import draw_emotions, draw_funnel, draw_tagged_plane, draw_variety
from merflow.report.figures.canvas import write_charts
from merflow.report.rendering import write_page
from merflow.report.wording import QUADRANTS

ROWS_SHOWN = 30  # of a table whose file holds the rest
WORDS_SHOWN = 12  # for each class


@dataclass(frozen=True)
class AboutBuild:
    """What the page needs to know beside the tables."""

    name: str
    label_tables: list[str]
    media: dict[str, str]
    """The folders of audio and lyrics, where given."""
    centre: float
    centre_shape: str
    min_songs: int
    min_support: float
    min_confidence: float
    sheets_folder: str
    version: str
    config: str


def write_build_report(folder: Path, tables: Mapping[str, pd.DataFrame], about: AboutBuild) -> None:
    """Write `report.html` and `figures/*.svg` into `folder`."""
    has_quadrants = "complete" in tables
    charts = {"funnel": draw_funnel(tables["funnel"])}
    if has_quadrants:
        charts["plane"] = draw_tagged_plane(tables["plane"], about.centre, about.centre_shape)
        if tables["variety"]["entropy"].any():
            charts["variety"] = draw_variety(tables["variety"])
    else:
        charts["emotions"] = draw_emotions(tables["emotions"])
    write_charts(folder / "figures", charts)
    words = tables["words"]
    counted = words[words["ignored"] == ""].groupby("quadrant" if has_quadrants else "emotion")
    write_page(
        folder / "report.html",
        "build/quadrants.html" if has_quadrants else "build/emotions.html",
        about=about,
        tables=tables,
        charts=charts,
        words={name: own.head(WORDS_SHOWN) for name, own in counted},
        ignored=words[words["ignored"] != ""],
        study=_study_config(folder, tables, about),
        QUADRANTS=QUADRANTS,
        ROWS_SHOWN=ROWS_SHOWN,
    )


def write_listening_page(
    path: Path, build: str, sheet: str, sheets_folder: Path, songs: Sequence[Mapping[str, object]]
) -> None:
    """Each song has `row`, its cells on the sheet, and a `link` to its audio or its `lyrics`."""
    write_page(
        path,
        "build/listen.html",
        build=build,
        sheet=sheet,
        folder=sheets_folder,
        songs=songs,
        QUADRANTS=QUADRANTS,
    )


def _study_config(folder: Path, tables: Mapping[str, pd.DataFrame], about: AboutBuild) -> str:
    """A config for a study of the most exacting set that has songs."""
    name = [name for name in about.label_tables if len(tables[name])][-1]
    dataset: dict[str, object] = {**about.media, "labels": str(folder / f"{name}.tsv")}
    if not about.media and "lyrics" not in tables[name]:
        dataset = {"audio": "your/audio/folder"} | dataset
    if name == "multi":
        emotions = tables["emotions"]
        common = emotions.loc[emotions["multi"] >= about.min_songs, "emotion"]
        dataset["columns"] = {"label": list(common)}
    config = {"datasets": {f"{about.name[:50]}-study": dataset}}
    return str(yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
