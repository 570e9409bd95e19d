"""The manual agrees with the code: its configs plan, and its commands and Python run."""

import re
import runpy
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import soundfile
import yaml

from dataset_files import write
from example_data import write_example_data
from merflow import hub
from merflow.cli import main
from merflow.config import WORKFLOW, load_config, merge, read_yaml
from merflow.jobs.fingerprint import PACKAGE
from merflow.jobs.planning.plan import Plan
from workflows import QUICK, Project, write_song

PAGES = {page.name: page for page in [WORKFLOW / "README.md", *sorted(WORKFLOW.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def commands(page):
    """The words after `merflow`, of each line that starts with it."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("merflow ")]


CONFIGS = {file.name: read_yaml(file) for file in sorted(WORKFLOW.glob("config/*.yaml"))} | {
    f"{page}-{number}": given
    for page in PAGES
    for number, given in enumerate(map(yaml.safe_load, blocks(page, "yaml")), 1)
    if "partitions" not in given  # That file is the SLURM plugin's.
}
CREST = blocks("extractors.md", "python")[0]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_the_reference_pages_are_current():
    for path, page in runpy.run_path(str(WORKFLOW / "docs" / "generate.py"))["PAGES"].items():
        assert path.read_text(encoding="utf-8") == page(), "run `make docs`"


@pytest.mark.parametrize("name", CONFIGS)
def test_an_example_config_plans(name, monkeypatch):
    monkeypatch.setattr(hub, "commit", lambda repository: "0" * 40)
    monkeypatch.setattr("merflow.clusters.settings.find_spec", lambda module: True)
    Path("crest.py").write_text(CREST)
    # What an example without datasets amends.
    study = {"audio": "songs", "lyrics": "songs", "models": ["kernel"]}
    Path("config.yaml").write_text(yaml.safe_dump({"datasets": {"mine": study}}))
    config = load_config(CONFIGS[name])
    write_example_data(config)
    plan = Plan(config)
    assert plan.problems(plan.pending()) == []
    published = {job.output.parent.name for job in plan.targets}
    assert published >= {*config.datasets, *config.builds, *config.libraries}


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_and_paths_lead_somewhere(page):
    text = PAGES[page].read_text("utf-8")
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / link if link else PAGES[page]
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    files = re.findall(r"(?<![\w/.:-])[a-z]+/[\w/.-]+\.(?:py|sh|yaml)\b", text)
    homes = (WORKFLOW, PACKAGE, PACKAGE.parent)
    missing = {file for file in files if not any((home / file).exists() for home in homes)}
    assert missing <= {"weights/htdemucs_ft.yaml"}  # A user's own.


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    """The README's commands, up to the run, on as few songs as can be clustered."""
    project = Project(tmp_path_factory.mktemp("reader"))
    for seed in range(20):
        mood = f"Q{seed % 4 + 1}"
        write_song(project.folder / f"path/to/mine/{mood}/{seed}.wav", mood, seed)
    init, check, run, _ = commands("README.md")
    project.merflow(*init)
    config = project.folder / "config.yaml"
    clusters = {"methods": ["kmeans"], "counts": [2], "resamples": 6, "xgboost": False}
    quick = {"datasets": {"mine": {"clusters": clusters}}, "evaluation": QUICK}
    config.write_text(yaml.safe_dump(merge(read_yaml(config), quick)))
    project.merflow(*check)
    project.merflow(*run)
    return project


@pytest.fixture
def reader(mine):
    """The working folder has that study, and the other files that the pages speak of."""
    for name in ("config.yaml", "results"):
        Path(name).symlink_to(mine.folder / name)
    shutil.copytree(mine.folder / "path", "path")
    for folder in ("path/to/new/music", "Music", "albums"):
        for seed, mood in enumerate(["Q1", "Q3", "Q4"], 20):
            write_song(Path(folder, f"{mood}.wav"), mood, seed)
    write_song(Path("Music/Paranoid Android.wav"), "Q2", 23)
    write_song(Path("song.mp3"))
    Path("crest.py").write_text(CREST)


def test_the_readmes_commands_lead_to_a_report_and_predictions(reader, capsys):
    assert "The best feature set" in Path("results/mine/report.html").read_text("utf-8")
    assert main(commands("README.md")[-1]) == 0
    header, *rows = capsys.readouterr().out.splitlines()
    assert (header.split(), len(rows)) == (["path", "label", "Q1", "Q2", "Q3", "Q4"], 3)


def test_the_commands_that_apply_a_model_run(reader, capsys):
    for words in commands("applying.md"):
        before_redirection = takewhile(lambda word: word != ">", words)
        assert main([str(Path(word).expanduser()) for word in before_redirection]) == 0, words
    assert all(Path(name).stat().st_size for name in ("happy.m3u8", "journey.m3u8", "map.html"))


@pytest.mark.parametrize("words", commands("slurm.md"), ids=" ".join)
def test_a_command_for_large_runs_plans(words, project):
    write("songs/a.mid")
    write("config.yaml", text="datasets: {mine: {midi: songs}}")
    write("partitions.yaml", text=blocks("slurm.md", "yaml")[0])
    assert "report_mine" in project.merflow(*words, "--dry-run").stdout


def test_no_other_page_shows_a_command():
    command = re.compile(r"^merflow (init|check|run|clean|predict|playlist|similar|map)\b", re.M)
    shown = {name for name, page in PAGES.items() if command.search(page.read_text("utf-8"))}
    assert shown == {"README.md", "applying.md", "slurm.md"}, "run its commands above"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_a_pages_python_runs(page, reader):
    signal, _ = soundfile.read("song.mp3", dtype="float32")
    table = np.random.default_rng(0).normal(size=(40, 120))
    for block in blocks(page, "python"):
        given = {"signal": signal, "samples": np.repeat(signal, 2)}
        exec(block, given | {"features": table, "labels": np.arange(40) % 2})
