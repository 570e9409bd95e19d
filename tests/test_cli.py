"""What the commands say before any workflow starts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from dataset_files import write
from merflow.cli import main
from merflow.config import read_yaml
from merflow.jobs.running.lock import lock_results


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "execve", lambda *_: pytest.fail("Snakemake was started"))


def test_run_has_a_short_help_of_its_own(capsys):
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    assert "--configfile" in capsys.readouterr().out


def test_run_names_a_missing_config(capsys):
    assert main(["run", "--cores", "2", "--configfile", "absent.yaml"]) == 1
    assert "absent.yaml cannot be read" in capsys.readouterr().err


def test_init_spells_a_name_without_accents_and_prints_in_any_locale():
    Path("Mi Música").mkdir()
    Path("Mi Música/a.mid").touch()
    command = [sys.executable, "-m", "merflow", "init", "Mi Música"]
    subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True)
    assert read_yaml(Path("config.yaml"))["datasets"] == {"Mi-Musica": {"midi": "Mi Música"}}


def test_results_inside_the_folder_of_songs_are_no_songs():
    write("happy/a.wav", "sad/b.wav", "results/songs/0a/notes.mid")
    lock_results().close()
    assert main(["init", "."]) == 0
    assert list(read_yaml(Path("config.yaml"))["datasets"].values()) == [{"audio": "."}]


def test_init_names_a_table_that_it_could_not_place(capsys):
    write("music/a.wav", "music/b.wav")
    write("music/mine.csv", text="Song,Feeling\na,glad\nb,blue\n")
    assert main(["init", "music"]) == 0
    assert "Not used: 'music/mine.csv'" in capsys.readouterr().out
