"""A table of songs as the numbers that `learn` works on."""

import numpy as np

from merflow.datasets.songs import SongTable
from merflow.learn.study import Cohort


def cohort_of(table: SongTable) -> Cohort:
    labels = [song.label for song in table.songs]
    if table.kind == "single":
        index = {name: number for number, name in enumerate(table.classes)}
        targets = np.array([index[str(label)] for label in labels], np.int64)
    elif table.kind == "multi":
        targets = np.array([[name in (own or ()) for name in table.classes] for own in labels], int)
    else:
        targets = np.array(labels, np.float64)
    return Cohort(
        songs=[song.id for song in table.songs],
        kind=table.kind,
        classes=table.classes,
        targets=targets,
        groups=np.unique([song.group for song in table.songs], return_inverse=True)[1],
        split=[song.split for song in table.songs],
    )
