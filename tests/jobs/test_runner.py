from contextlib import closing
from pathlib import Path

import pytest

from merflow.config import Limits
from merflow.jobs.job import SONGS, WORK, Job
from merflow.jobs.running import timings
from merflow.jobs.running.costs import Costs
from merflow.jobs.running.pool import JobError
from merflow.jobs.running.runner import Runner
from merflow.jobs.scheduling.allocation import allocate
from merflow.jobs.songs.song import Place, read_result
from merflow.jobs.songs.song_jobs import song_job
from merflow.jobs.songs.stage import Stage

PLACE = Place(SONGS, {"audio": Path("my song.mp3")}, {})


@pytest.fixture
def runner(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = Runner(Limits(), timings.FOLDER, cores=2, devices=())
    yield runner
    runner.close()


def stage_of(name, body, **inputs):
    file = Path(f"{name}.py").absolute()
    file.write_text(f"def extract({', '.join(inputs)}):\n    {body}\n")
    return Stage(name, f"{file}:extract", inputs)


def files():
    return [file for file in SONGS.rglob("*") if file.is_file()]


def test_a_need_that_several_jobs_share_runs_once_and_first(runner):
    shared = stage_of("shared", "open('calls', 'a').write('.'); return {'x': 20.0}")
    stages = [
        stage_of(f"s{n}", f"return {{'x': given['x'] + {n}}}", given=shared) for n in range(4)
    ]
    jobs = [song_job(stage, PLACE) for stage in stages]
    runner.make_all(jobs, 4)
    assert Path("calls").read_text() == "."
    assert [read_result(s, PLACE.result(s))["x"] for s in stages] == [20, 21, 22, 23]
    assert sorted(row.output for row in timings.recorded()) == sorted(files())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("raise MemoryError", "MemoryError"),
        ("raise SystemExit(3)", "exited with status 3"),
        ("raise OSError(122, 'Disk quota exceeded')", "The disk is full, or your quota"),
        ("open(__file__, 'a').write('x = 1'); return {'x': 1.0}", "edited during the run"),
        ("open(__file__, 'a').write('def ('); return {'x': 1.0}", "edited during the run"),
        ("import os; os.remove(__file__); return {'x': 1.0}", "edited during the run"),
    ],
)
def test_a_failure_names_the_song_and_leaves_no_file(runner, body, words):
    with pytest.raises(JobError, match=f"(?s)^bad failed on my song.mp3.*{words}"):
        runner.make(song_job(stage_of("bad", body), PLACE))
    assert not files()


def test_a_comment_added_during_a_job_is_no_edit(runner):
    job = song_job(stage_of("s", "open(__file__, 'a').write('# x'); return {'x': 1.0}"), PLACE)
    runner.make(job)
    assert job.done


def measure(rule, seconds, peak_mb):
    output = SONGS / "0a" / f"{rule}-0123456789ab.json"
    timings.record(timings.FOLDER / "run.tsv", timings.Timing(output, seconds, seconds, peak_mb))


def test_costs_follow_a_run_and_are_not_misled_by_a_first_slow_job_or_a_cut_line(runner):
    job = Job("pitch", Path(), "", {}, seconds=0.25)
    measure("pitch", 30, 400)
    costs = Costs()
    assert costs.seconds(job) == 0.25
    measure("pitch", 2, 900)
    measure("pitch", 2, 300)
    with (timings.FOLDER / "run.tsv").open("a") as file:
        file.write("results/songs/0b/pitch-0123456789ab.json\t1\t1\t99")
    assert len(costs.update()) == 2
    assert (costs.seconds(job), costs.peak_mb) == (2, {"pitch": 900})


def test_a_cluster_is_asked_for_what_was_measured_with_room_to_spare(runner):
    shard = Job("shard", WORK / "shard" / "0", "", {})
    stage = Job("pitch", Path(), "", {"place": PLACE}, seconds=0.25)
    assert allocate(shard, {stage: 25}, Costs(), songs=100, gpu=False).cores == 1
    for _ in range(3):
        measure("pitch", 60, 5000)
    cores, megabytes, minutes = vars(
        allocate(shard, {stage: 240}, Costs(), songs=900, gpu=False)
    ).values()
    assert cores == 8
    assert 8 * 5000 < megabytes < 2 * 8 * 5000
    assert 2 * 30 < minutes < 6 * 30


@pytest.mark.parametrize(
    ("minutes", "estimate", "allowed"), [(None, 1, 7200), (None, 9000, 36_000), (120, 9000, 7200)]
)
def test_by_default_a_job_that_is_known_to_be_long_gets_its_time(
    minutes, estimate, allowed, tmp_path, monkeypatch
):
    def call(_worker, _function, target, _arguments, timeout):
        target.write_text(f"{timeout:.0f}")

    monkeypatch.setattr("merflow.jobs.running.pool.Worker.call", call)
    job = Job("long", tmp_path / "seconds", "merflow.jobs.job:touch", {}, seconds=estimate)
    with closing(Runner(Limits(job_minutes=minutes), cores=1, devices=())) as runner:
        runner.run(job)
    assert int(job.output.read_text()) == allowed
