"""An edit reruns exactly what it changes. One finished study serves every test, as a copy."""

import shutil

import pytest

from workflows import Project, write_song, write_songs

SONGS = 8
AFTER_MERGING = {"features", "contributions", "search", "summary", "report_study", "shard"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    write_songs(project.folder / "songs", SONGS)
    (project.folder / "loud.py").write_text(
        "def extract(mix):\n    return {'dynamics.peak': abs(mix).max()}\n"
    )
    project.configure({"feature_sets": ["percussion", "baseline", "loud"]}, extractors=["loud.py"])
    project.snakemake()
    return project


@pytest.fixture
def study(finished, project):
    """The study in another folder, with a new clone of merflow and no `.snakemake/`."""
    ignore = shutil.ignore_patterns(".snakemake")
    shutil.copytree(finished.folder, project.folder, dirs_exist_ok=True, ignore=ignore)
    project.configure(
        {
            "feature_sets": ["percussion", "baseline", "loud"],
            "audio": str(finished.folder / "songs"),
        },
        extractors=["loud.py"],
    )
    project.package = project.copy_checkout()
    return project


def append(path, text):
    path.write_text(path.read_text() + text)


def song_jobs(planned):
    after = AFTER_MERGING | {"survey", "cohort", "model", "report_study"}
    return {rule: count for rule, count in planned.items() if rule not in after}


def test_a_second_run_has_nothing_to_do_even_after_a_touch_and_an_edited_comment(finished):
    package = Project(finished.folder).copy_checkout("commented")
    source = package / "features" / "percussion.py"
    source.write_text(source.read_text().replace('"""', '"""Reworded. ', 1) + "\n# A comment.\n")
    for song in (finished.folder / "songs").iterdir():
        song.touch()
    done = Project(finished.folder, finished.folder / "commented").snakemake()
    shutil.rmtree(finished.folder / "commented")
    assert "Nothing to be done" in done.stderr


def test_an_edited_extractor_reruns_one_job_a_song_and_undoing_it_restores_the_results(study):
    source = study.package / "features" / "percussion.py"
    original = source.read_text()
    before = study.table("ranking")
    append(source, "\n_whole = extract\n\ndef extract(signal):\n")
    append(source, "    return {'rhythm.length': len(signal) + float(signal.std())}\n")
    planned = study.planned()
    assert song_jobs(planned) == {"percussion_drums_spectral": SONGS}
    assert planned["search"] == 1  # The other two sets keep their searches.
    assert planned.keys() >= AFTER_MERGING

    study.snakemake()
    ranking = study.table("ranking").query("feature_set == 'percussion'")
    assert list(ranking["feature"]) == ["percussion.rhythm.length"]

    source.write_text(original)
    assert study.planned() == {"report_study": 1}
    study.snakemake("results/study/ranking.tsv")
    assert study.table("ranking").equals(before)


def test_a_module_that_one_extractor_imports_reruns_that_extractor(study):
    append(study.package / "features" / "patterns.py", "\nEDITED = True\n")
    assert song_jobs(study.planned()) == {"percussion_drums_spectral": SONGS}


def test_a_users_extractor_reruns_when_edited(study):
    assert "loud.dynamics.peak" in set(study.table("ranking")["feature"])
    append(study.folder / "loud.py", "EDITED = True\n")
    assert song_jobs(study.planned()) == {"own_loud": SONGS}


def test_moved_songs_renew_only_the_links_of_the_report(study):
    shutil.move(study.folder / "songs", study.folder / "elsewhere")
    dataset = {"audio": "elsewhere", "labels": "elsewhere/labels.csv"}
    sets = {"feature_sets": ["percussion", "baseline", "loud"]}
    study.configure(dataset | sets, extractors=["loud.py"])
    assert study.planned() == {"report_study": 1}


def test_only_new_and_replaced_songs_are_extracted(study):
    study.configure({"feature_sets": ["percussion", "baseline", "loud"]}, extractors=["loud.py"])
    labels = study.folder / "songs" / "labels.csv"
    labels.write_text(labels.read_text().replace("song-0,Q1", "song-0,Q3"))
    planned = study.planned()
    assert not song_jobs(planned)
    assert planned["search"] == 3

    write_song(study.folder / "songs" / "song-1.wav", "Q3", seed=100)
    write_song(study.folder / "songs" / "new.wav", "Q1", seed=101)
    append(labels, "new,Q1,artist-new\n")
    assert set(song_jobs(study.planned()).values()) == {2}


def test_clean_removes_only_what_no_config_uses_and_only_when_asked(study):
    study.configure({"feature_sets": ["percussion", "baseline"]})
    notes = (
        study.folder / "results" / "songs" / next((study.folder / "results/songs").iterdir()).name
    )
    (notes / "my notes.txt").write_text("kept")

    def count(pattern):
        return len(list(study.folder.glob(f"results/songs/*/{pattern}")))

    assert "own.loud" in study.merflow("clean").stdout
    assert count("own.loud*") == SONGS
    study.merflow("clean", "--delete")
    assert (count("own.loud*"), count("percussion*"), count("my notes.txt")) == (0, SONGS, 1)
    assert (study.folder / "results/study/report.html").exists()
    planned = study.planned()
    assert not song_jobs(planned)
    assert "search" not in planned
