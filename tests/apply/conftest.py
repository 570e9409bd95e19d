from types import SimpleNamespace

import pytest

from trained_models import train
from workflows import write_songs


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """No test touches the user's cache, or leaves files in the checkout."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A model of every feature, trained on happy (Q1) and sad (Q3) clips of 3 s."""
    folder = tmp_path_factory.mktemp("study")
    write_songs(folder / "songs", count=12, seconds=3)
    dataset = {
        "audio": "songs", "labels": "songs/labels.csv", "separator": "spectral",
        "feature_sets": ["all"], "models": ["kernel"],
    }  # fmt: skip
    model, features = train(folder, dataset)
    return SimpleNamespace(
        model=model, features=features, songs=folder / "songs", results=folder / "results"
    )
