"""The job that fits a study's model on all its songs, and saves it with its recipe."""

import json
import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from merflow import __version__
from merflow.apply.description import Column, Description
from merflow.apply.model_file import SavedModel, write_model
from merflow.apply.probe import probe_files
from merflow.config import Limits
from merflow.datasets.songs import Song
from merflow.jobs.applying.bench import main_stage, read_outline
from merflow.jobs.applying.probing import probe_features
from merflow.jobs.applying.recipe import ingredient, with_base
from merflow.jobs.learning.frames import read_frames
from merflow.jobs.learning.inputs import read_cohort, read_views
from merflow.jobs.learning.search import with_local_weights
from merflow.jobs.running.crew import Crew
from merflow.jobs.selection import Inputs
from merflow.jobs.songs.feature_sets import Part
from merflow.jobs.songs.song_jobs import place_of, song_job
from merflow.jobs.songs.stage import Stage
from merflow.jobs.songs.weights import Weights
from merflow.learn.final import fit_final
from merflow.learn.metrics import HEADLINE
from merflow.learn.scaling import quantiles
from merflow.learn.settings import LYRICS, Evaluation
from merflow.learn.study import Views
from merflow.learn.summary import best_experiment

# Enough for the median length.
_SONGS_TIMED = 100
# The interquartile range of a normal distribution.
_QUARTILES_IN_SD = 1.349


def save(
    target: Path,
    inputs: Inputs,
    summary: Path,
    candidates: dict[tuple[str, str], list[Part]],
    back_ends: tuple[str, str],
    songs: list[Song],
    evaluation: Evaluation,
    limits: Limits,
    weights: dict[str, Weights],
    facts: dict[str, Any],
) -> None:
    """Save the best of `candidates`, each a feature set and a model. `facts` describe the study."""
    scores = read_frames(summary)["scores"]
    scores = scores[
        pd.MultiIndex.from_frame(scores[["feature_set", "model"]]).isin(list(candidates))
    ]
    name, model, protocol = best_experiment(scores)
    metric = HEADLINE[inputs.kind]
    by_name = scores.set_index(["feature_set", "model", "protocol", "metric", "class"])
    score = by_name.loc[name, model, protocol, metric, "all"]

    cohort, offered = read_cohort(inputs), candidates[name, model]
    views = read_views(inputs, tuple(part.selection for part in offered))
    dense = {part.view for part in offered if part.dense}
    local = with_local_weights(evaluation, weights)
    fitted = fit_final(cohort, views, model=model, evaluation=local, dense=dense)
    fitted = with_base(fitted, evaluation.text.lora_model)
    columns_of = json.loads(pq.read_schema(inputs.features).metadata[b"parts"])
    needed = {name for names in fitted.columns.values() for name in names}
    # A text model reads the one column of its view, under another name.
    if LYRICS in fitted.columns:
        needed |= {name for p in offered if p.view == LYRICS for name in columns_of[p.name]}
    # An extractor may serve several views. The first is the widest.
    distinct = {part.name: part for part in reversed(offered)}
    used = {
        part.name: (part, names)
        for part in reversed(distinct.values())
        if (names := [own for own in columns_of[part.name] if own in needed])
    }
    # A model of features that never vary uses none, and still says what kind of song it is for.
    used = used or {offered[0].name: (offered[0], [])}
    parts = [part for part, _ in used.values()]
    stages = [stage for part in parts for stage in part.stages]
    probe = probe_files({medium for part in parts if part.stage for medium in part.stage.sources})
    with Crew(limits) as crew:
        probed = probe_features(parts, probe, crew)
        studied = set(cohort.songs)
        seconds = _usual_length(stages, [song for song in songs if song.id in studied], crew)
    ingredients = [
        ingredient(part, *back_ends, _columns(views, part.view, names, probed))
        for part, names in used.values()
    ]
    description = Description(
        **facts,
        merflow=__version__,
        songs=len(cohort.songs),
        feature_set=name,
        model=model,
        protocol=protocol,
        metric=metric,
        score=_finite(score["mean"]),
        score_sd=_finite(score["sd"]),
        seconds=seconds,
        ingredients=ingredients,
    )
    write_model(target, SavedModel(description, fitted, probe))


def _columns(
    views: Views, view: str, names: list[str], probed: dict[str, float | str | None]
) -> dict[str, Column]:
    numbers = views[view].filter(names)
    # From the quartiles, so that one outlier cannot widen what passes for the same feature.
    low, median, high = quantiles(numbers.to_numpy(float), (0.25, 0.5, 0.75))
    usual = {
        name: {"median": _finite(middle), "sd": _finite(spread / _QUARTILES_IN_SD)}
        for name, middle, spread in zip(numbers.columns, median, high - low, strict=True)
    }
    return {name: Column(**usual.get(name, {}), probe=probed.get(name)) for name in names}


def _usual_length(stages: Sequence[Stage], songs: Sequence[Song], crew: Crew) -> float | None:
    if not (main := main_stage(stages)):
        return None
    songs = [song for song in songs if main.key(song.keys)]
    step = math.ceil(len(songs) / _SONGS_TIMED)
    jobs = [song_job(main, place_of(song)) for song in songs[::step]]
    crew.make([jobs])
    return max(statistics.median(read_outline(main, job.output).seconds for job in jobs), 1.0)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
