"""The wheel is all that an installed merflow has."""

import subprocess
import sys
import zipfile

import pytest

from dataset_files import write
from merflow.config import WORKFLOW
from merflow.jobs.fingerprint import PACKAGE


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {file for file in files if "__pycache__" not in file.parts}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The package's folder, unpacked from a new wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=WORKFLOW, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder / "merflow"


def test_the_wheel_has_the_package_with_its_templates_and_the_whole_workflow(installed):
    assert files_in(PACKAGE) <= files_in(installed)
    for part in ("config", "envs", "profiles", "rules"):
        assert files_in(installed / "workflow" / part) == files_in(WORKFLOW / part)


def test_the_wheel_plans_a_run_with_its_own_snakefile_and_profile(installed, project):
    write(project.folder / "songs" / "a.mid")
    write(project.folder / "config.yaml", text="datasets: {mine: {midi: songs}}")
    done = project.merflow("run", "--dry-run", env={"PYTHONPATH": str(installed.parent)})
    assert "report_mine" in done.stdout
    assert str(installed / "workflow" / "profiles" / "default") in done.stdout + done.stderr
