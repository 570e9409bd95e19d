"""How far the probe song's features may move before a model is refused."""

import numpy as np
import pytest

from merflow.apply.description import Column, Ingredient
from merflow.apply.probe import fault

NAMES = [f"unit_{number}" for number in range(500)]


def ingredient(*, dense):
    return Ingredient(
        name="a", extractor="a", separator="", transcriber="", prefix="", view="", fingerprint="",
        dense=dense, weights={"owner/model": "1"},
        columns={name: Column(sd=2, probe=1.0) for name in NAMES},
    )  # fmt: skip


def moved(sds):
    return dict(zip(NAMES, np.random.default_rng(0).normal(1, 2 * sds, len(NAMES)), strict=True))


@pytest.mark.parametrize(
    ("dense", "sds", "refused"),
    [(False, 0.001, False), (False, 0.02, True), (True, 0.08, False), (True, 0.12, True)],
)
def test_only_an_encoder_may_move_as_far_as_half_precision_moves_it(dense, sds, refused):
    assert bool(fault(ingredient(dense=dense), moved(sds))) == refused


def test_an_encoder_may_not_lose_a_column():
    assert "unit_0" in fault(ingredient(dense=True), moved(0) | {"unit_0": None})
