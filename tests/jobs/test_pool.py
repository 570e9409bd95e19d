import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from live_runs import assert_none_left, wait_until
from merflow.errors import InputError
from merflow.jobs.running import gpus
from merflow.jobs.running.pool import JobError, Pool

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a peak")


@pytest.fixture
def make_pool(tmp_path, monkeypatch):
    """Every test also shows that closing a pool leaves no process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    pools = []

    def make(megabytes=1000, cores=2, devices=()):
        pools.append(Pool(megabytes, cores, devices))
        return pools[-1]

    yield make
    for pool in pools:
        pool.close()
    assert_none_left(tmp_path)


def call(pool, chore, timeout=600, **arguments):
    with pool.lend() as worker:
        return worker.call(f"chores:{chore}", Path("answer"), arguments, timeout)


def identify(worker):
    """Its process id and its device."""
    answer = Path(str(threading.get_ident()))
    worker.call("chores:describe", answer, {}, 600)
    return tuple(json.loads(answer.read_text()))


def next_worker(pool, **options):
    with pool.lend(**options) as worker:
        return identify(worker)


def test_a_worker_stays_warm_and_sees_no_gpu_that_it_was_not_given(make_pool):
    pool = make_pool(devices=["0"])
    first = next_worker(pool)
    assert first == next_worker(pool)
    assert first[1] == ""


def test_three_gpu_jobs_run_at_once_each_on_its_own_device(make_pool):
    pool = make_pool(cores=1, devices=["4", "5", "7"])
    together = threading.Barrier(3, timeout=300)

    def job(_):
        with pool.lend(gpu=True) as worker:
            together.wait()
            return identify(worker)

    with ThreadPoolExecutor(9) as threads:
        seen = set(threads.map(job, range(9)))
    assert sorted(device for _, device in seen) == ["4", "5", "7"]


def test_gpu_jobs_queue_for_a_device_while_cpu_jobs_pass(make_pool):
    pool = make_pool(cores=1, devices=["0"])
    with ThreadPoolExecutor(1) as threads:
        with pool.lend(gpu=True) as holder:
            queued = threads.submit(next_worker, pool, gpu=True)
            assert next_worker(pool)[1] == ""
            first = identify(holder)
            assert not queued.done()
        assert queued.result() == first


def test_no_more_workers_than_cores_and_without_devices_gpu_jobs_take_cores(make_pool):
    pool = make_pool(cores=2)
    with ThreadPoolExecutor(8) as threads:
        seen = set(threads.map(lambda n: next_worker(pool, gpu=n % 2 == 0), range(16)))
    assert len(seen) <= 2


@pytest.mark.parametrize(
    ("chore", "arguments", "kind", "words"),
    [
        ("refuse", {}, InputError, "^Not this file.$"),
        ("divide", {}, JobError, "(?s)chores.py.*ZeroDivisionError"),
        ("crash", {}, JobError, "Segmentation fault"),
        ("crash", {"fork": True}, JobError, "Segmentation fault"),
        ("hang", {"timeout": 0.5}, JobError, "limits.job_minutes"),
    ],
)
def test_a_failure_costs_one_job_and_one_worker(make_pool, chore, arguments, kind, words):
    pool = make_pool(cores=1)
    before = next_worker(pool)
    with pytest.raises(kind, match=words):
        call(pool, chore, **arguments)
    assert_none_left(Path.cwd())
    assert next_worker(pool) != before


def test_a_worker_that_died_while_idle_fails_no_job(make_pool):
    pool = make_pool()
    with pool.lend() as worker:
        before = identify(worker)
    worker.stop()
    assert next_worker(pool) != before


def test_a_worker_that_has_grown_is_replaced(make_pool):
    pool = make_pool(megabytes=100)
    first = next_worker(pool)
    call(pool, "describe", megabytes=150)
    assert next_worker(pool) == first
    call(pool, "describe", megabytes=150, keep=True)
    assert next_worker(pool) != first


@on_linux
def test_the_peak_is_that_of_the_job_even_if_it_gave_the_memory_back(make_pool):
    pool = make_pool()
    assert 150 < call(pool, "describe", megabytes=150).peak_mb < 200
    assert call(pool, "describe").peak_mb < 50


def test_a_job_is_charged_for_the_processes_that_it_starts(make_pool):
    assert call(make_pool(), "employ").cpu_seconds >= 0.2


def test_closing_ends_a_busy_worker_and_refuses_further_jobs(make_pool):
    pool = make_pool()
    with ThreadPoolExecutor(1) as threads:
        job = threads.submit(call, pool, "hang")
        wait_until(Path("answer").exists)
        pool.close()
        assert isinstance(job.exception(), JobError)
    with pytest.raises(JobError, match="ended"):
        next_worker(pool)


def test_a_killed_parent_takes_a_hung_worker_and_its_children_along(make_pool):
    program = (
        "from pathlib import Path; from merflow.jobs.running.pool import Worker; import sys\n"
        "Worker(sys.executable, '').call('chores:hang', Path('answer'), {}, 600)"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        wait_until(Path("answer").exists, parent)
        parent.kill()
    assert_none_left(Path.cwd())


@pytest.mark.parametrize(
    ("allowed", "devices"),
    [("", ()), ("-1", ()), ("2, 0,2", ("2", "0")), ("1,-1,2", ("1",)), ("GPU-3f", ("GPU-3f",))],
)
def test_devices_are_read_as_cuda_reads_them(monkeypatch, allowed, devices):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", allowed)
    assert gpus.visible_gpus() == devices


@pytest.mark.parametrize(
    ("cuda", "slurm", "devices"),
    [(True, False, ("GPU-a", "GPU-b")), (False, False, ()), (True, True, ())],
)
def test_unnamed_devices_need_cuda_and_are_not_ours_in_a_slurm_job(
    tmp_path, monkeypatch, cuda, slurm, devices
):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setattr(
        "os.environ", {"PATH": str(tmp_path)} | ({"SLURM_JOB_ID": "1"} if slurm else {})
    )
    monkeypatch.setattr(gpus, "torch_has_cuda", lambda: cuda)
    assert gpus.visible_gpus() == devices
