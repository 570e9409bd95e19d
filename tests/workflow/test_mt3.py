"""MT3 through the workflow, and the ways in which its environment can be wrong."""

import shutil
import sys

import pandas as pd
import pytest

from merflow.audio.midi import read_midi
from merflow.config import Mt3
from merflow.jobs.songs import environment
from mt3_calls import PYTHON, RIFF, mt3_process, needs_mt3
from tiny_demucs import write_tiny_demucs
from workflows import Project, write_songs

SONGS = 2
STUDY = {"labels": None, "separator": "demucs", "transcriber": "mt3", "feature_sets": ["midi"]}


def configure(project, **mt3):
    project.configure(STUDY, demucs={"model": "demucs"}, mt3={"model": "mt3"} | mt3)


def prepare(project):
    write_songs(project.folder / "songs", SONGS, seconds=3)
    (project.folder / "songs" / "labels.csv").unlink()
    write_tiny_demucs(project.folder / "demucs")
    (project.folder / "mt3").mkdir()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    prepare(project)
    with mt3_process(project.folder) as call:
        call("write", project.folder / "mt3", RIFF)
    configure(project, python=PYTHON)
    project.snakemake()
    return project


@pytest.fixture
def study(finished, project):
    shutil.copytree(finished.folder, project.folder, dirs_exist_ok=True)
    return project


@needs_mt3
def test_demucs_and_mt3_give_features_of_the_instruments_that_were_heard(finished):
    stored = list(finished.folder.glob("results/songs/*/notes.mt3.demucs-*.mid"))
    assert len(stored) == SONGS
    notes = read_midi(stored[0])
    assert notes.start == pytest.approx([0.1, 0.1, 1.0, 2.14, 2.14])
    assert notes.program[~notes.is_drum].tolist() == [33, 40, 33]
    features = pd.read_parquet(finished.folder / "results" / "study" / "features.parquet")
    counts = features.filter(regex=r"^midi\.timbre\.(program|drum)\..*\.notes$")
    assert counts.loc[:, counts.any()].to_dict("list") == {
        "midi.timbre.program.electric_bass_finger.notes": [2] * SONGS,
        "midi.timbre.program.violin.notes": [1] * SONGS,
        "midi.timbre.drum.bass_drum_1.notes": [2] * SONGS,
    }


@needs_mt3
def test_an_environment_in_another_place_transcribes_nothing_again(study):
    configure(study, python="elsewhere/bin/python")
    assert not any("mt3" in rule for rule in study.planned())


@needs_mt3
def test_a_junk_checkpoint_stops_the_run_with_its_name(study):
    (study.folder / "mt3" / "mt3.pth").write_text("junk")
    done = study.snakemake(check=False)
    assert done.returncode and "mt3.pth cannot be read as a PyTorch checkpoint" in done.stderr
    assert len(list(study.folder.glob("results/songs/*/notes.*"))) == SONGS


def test_with_no_environment_the_run_stops_before_any_song(project):
    prepare(project)
    configure(project)
    done = project.snakemake(check=False)
    assert done.returncode and "needs an environment of its own" in done.stderr
    assert "mt3.python" in done.stderr and "--sdm conda" in done.stderr
    assert not list(project.folder.glob("results/songs/*/*"))


@pytest.mark.parametrize(
    ("python", "reason"),
    [
        ("absent/python", "No such file"),
        (".", "Permission denied"),
        (sys.executable, "No package metadata was found for mt3-infer"),
    ],
)
def test_a_wrong_python_is_named_with_its_fault(python, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = Mt3(python=python)
    pending = [environment.environment_job(settings)]
    (problem,) = environment.problems(settings, pending, conda=True)
    assert "`mt3.python` is /" in problem and reason in problem
    assert not environment.problems(settings, [], conda=True)


def test_an_environment_with_another_transformers_is_refused(tmp_path, monkeypatch):
    (tmp_path / "mt3_infer-0.2.0.dist-info").mkdir()
    (tmp_path / "mt3_infer-0.2.0.dist-info" / "METADATA").write_text("Version: 0.2.0\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    settings = Mt3(python=sys.executable)
    (problem,) = environment.problems(settings, [environment.environment_job(settings)], conda=True)
    assert "it has transformers 5." in problem and "not 4.57.x" in problem


def test_an_environment_that_was_deleted_is_made_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python, record = tmp_path / "python", environment.environment_job(Mt3()).output
    python.touch()
    record.parent.mkdir(parents=True)
    record.write_text(f"{python}\n")
    assert environment.environment_job(Mt3()).done
    python.unlink()
    assert not environment.environment_job(Mt3()).done
