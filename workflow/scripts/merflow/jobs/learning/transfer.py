"""The job that labels one dataset with another's model."""

from pathlib import Path

import numpy as np
import pandas as pd

from merflow.apply.model_file import read_model
from merflow.apply.provenance import label_source
from merflow.datasets.files import examples
from merflow.errors import InputError
from merflow.jobs.learning.frames import write_frames
from merflow.jobs.learning.inputs import views_of
from merflow.jobs.selection import Selection
from merflow.learn.fitted import has_view
from merflow.learn.settings import Text
from merflow.learn.study import Views


def label(
    target: Path,
    model: Path,
    features: Path,
    selections: tuple[Selection, ...],
    songs: list[tuple[str, str, str]],
    text: Text,
) -> None:
    """Write the table `labels`, without the songs that have nothing that the model reads."""
    saved = read_model(model)
    fitted = saved.fitted.connected(text)
    table = pd.DataFrame(songs, columns=["song", "artist", "title"])
    found = views_of(features, selections, list(table["song"]))
    _check_features(fitted.columns, found, saved.description.dataset)
    views = {
        view: found.get(view, table[[]]).reindex(columns=names)
        for view, names in fitted.columns.items()
    }
    known = np.any([has_view(frame) for frame in views.values()], axis=0)
    table = table[known].reset_index(drop=True)
    predicted = fitted.predict({view: frame[known] for view, frame in views.items()})
    if fitted.kind == "single":
        table["label"] = np.array(fitted.classes)[predicted.argmax(axis=1)]
    elif fitted.kind == "multi":
        table[fitted.classes] = fitted.decide(predicted).astype(int)
    prefix = "" if fitted.kind == "continuous" else "p_"
    table[[prefix + name for name in fitted.classes]] = predicted.round(4)
    write_frames(target, {"labels": table.assign(label_source=label_source(saved.description))})


def _check_features(needed: dict[str, list[str]], found: Views, teacher: str) -> None:
    """Songs may lack a whole view. A table with other columns would be filled in without a word."""
    if not needed:
        raise InputError(
            f"No feature of '{teacher}' varies, so its model cannot label songs. Check its data."
        )
    wanted = needed.get("table", []) if "table" in found else []
    if lacking := [name for name in wanted if name not in found["table"]]:
        raise InputError(
            f"The model of '{teacher}' reads features that the songs to label lack: "
            f"{examples(lacking)}. Name them alike, or choose the shared ones with the "
            f"`columns.features` of '{teacher}'."
        )
