"""What the commands say before any workflow starts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from dataset_files import write
from merflow.cli import main
from merflow.config import load_config, read_configs, read_yaml
from merflow.jobs.planning.plan import Plan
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


@pytest.mark.parametrize("command", ["check", "run", "clean"])
def test_a_config_given_without_its_option_is_told_the_option(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "mine.yaml"])
    assert "--configfile mine.yaml" in capsys.readouterr().err


def test_init_names_a_missing_folder_and_no_config(capsys):
    assert main(["init", "absent"]) == 1
    assert "absent is not a folder" in capsys.readouterr().err


def test_run_takes_every_config_that_check_takes(project):
    write("a.mid")
    Path("study.yaml").write_text("datasets: {mine: {midi: .}}  # é", encoding="utf-16")
    Path("more.yaml").write_text("datasets: {other: {midi: .}}", encoding="utf-8-sig")
    write("nothing.yaml", text="# evaluation: {trials: 5}")
    files = ["--configfile", "study.yaml", "more.yaml", "--configfile", "nothing.yaml"]
    planned = project.merflow("run", *files, "-n", "--", "all").stdout
    assert "report_mine" in planned
    assert "report_other" in planned


def test_clean_makes_no_results_folder(capsys):
    assert main(["clean", "--delete"]) == 0
    assert "nothing to clean" in capsys.readouterr().out
    assert not Path("results").exists()


def test_clean_never_takes_the_demo_for_the_study(capsys):
    result = write("results/songs/0a/mix-0123456789ab.flac")
    amendment = write("quick.yaml", text="evaluation: {trials: 5}")
    for files in ([], ["--configfile", amendment]):
        assert main(["clean", "--delete", *files]) == 1
        assert "--configfile" in capsys.readouterr().err
    assert Path(result).exists()


def test_clean_keeps_what_a_config_uses_alone_and_amended():
    write("a.mid")
    study = {"datasets": {"mine": {"midi": "."}}}
    write("study.yaml", text=str(study))
    write("amended.yaml", text="extractors: [count.py]")
    write("count.py", text="def extract(notes):\n    return {}")
    amended = study | {"extractors": ["count.py"]}
    used = [job.output for given in (study, amended) for job in Plan(load_config(given)).pending()]
    write(*used, stale := "results/songs/0a/mix-0123456789ab.flac")
    assert main(["clean", "--delete", "--configfile", "study.yaml", "amended.yaml"]) == 0
    assert [file for file in used if not file.exists()] == []
    assert not Path(stale).exists()


@pytest.mark.parametrize(
    ("files", "runs"),
    [("a x a y", ["a x", "a y"]), ("a x y", ["a x", "a y", "a x y"]), ("x a", ["x a"])],
)
def test_clean_keeps_what_each_run_with_the_same_files_made(files, runs):
    write("a.mid")
    write("a", text="datasets: {mine: {midi: .}}")
    for name in "xy":
        write(name, text=f"extractors: [{name}.py]")
        write(f"{name}.py", text=f"def extract(notes):\n    return {{'{name}': 1}}")
    plans = (Plan(load_config(read_configs(map(Path, run.split())))) for run in runs)
    write(*(used := [job.output for plan in plans for job in plan.pending()]))
    assert main(["clean", "--delete", "--configfile", *files.split()]) == 0
    assert [file for file in used if not file.exists()] == []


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
