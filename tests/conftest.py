import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The workflow's tests take longest and often wait, so the others run beside them."""
    items.sort(
        key=lambda item: (item.path.name != "test_slurm.py", "workflow" not in item.path.parts[-2:])
    )


@pytest.fixture(scope="session")
def data():
    """The folder of real datasets."""
    if "MERFLOW_DATA" not in os.environ:
        pytest.skip("MERFLOW_DATA is not set")
    return Path(os.environ["MERFLOW_DATA"]).resolve()


@pytest.fixture
def project(tmp_path):
    """An empty working folder."""
    from workflows import Project

    return Project(tmp_path)
