"""Scheduling on GPUs, with stand-ins for the devices and for Demucs."""

import pytest

from workflows import write_songs

# Notes where it ran. Then it waits for the company that the test expects it to have.
SEPARATOR = """
import os, pathlib, time
from merflow.audio.stems import Stems

def fetch(model):
    return model

def separate(source, mix, *, weights, device):
    place = os.environ["CUDA_VISIBLE_DEVICES"]
    pathlib.Path(f"seen/{os.getpid()} {place}").touch()
    deadline = time.monotonic() + 300
    for pattern, count in eval(os.environ["COMPANY"]).items():
        while len(list(pathlib.Path().glob(pattern))) < count:
            assert time.monotonic() < deadline, f"ran without {count} of {pattern}"
            time.sleep(0.05)
    return Stems(mix / 2, mix / 4)
"""
SONGS = 5
CPU_WORK = {"results/songs/*/own.of_mix-*": SONGS}


@pytest.fixture
def run(project):
    """Runs up to the merged features. Returns the device of each process that separated."""
    (project.copy_checkout() / "audio" / "demucs.py").write_text(SEPARATOR)
    write_songs(project.folder / "songs", count=SONGS)
    (project.folder / "songs" / "labels.csv").unlink()
    (project.folder / "seen").mkdir()
    (project.folder / "weights.th").write_text("none")
    for stem in ("mix", "drums"):
        code = f"def extract({stem}):\n    return {{'dynamics.peak': float({stem}.max())}}\n"
        (project.folder / f"of_{stem}.py").write_text(code)

    def run(devices, company, *options, batches=False):
        project.configure(
            {"labels": None, "separator": "demucs", "feature_sets": ["of_mix", "of_drums"]},
            extractors=["of_mix.py", "of_drums.py"],
            demucs={"model": "weights.th"},
            limits={"batches": batches},
        )
        env = {"CUDA_VISIBLE_DEVICES": devices, "COMPANY": repr(company)}
        done = project.snakemake(*options, "--until", "features", env=env)
        seen = sorted(file.name.partition(" ")[2] for file in (project.folder / "seen").iterdir())
        return seen, done.stderr

    return run


@pytest.mark.parametrize("batches", [False, True])
def test_three_gpus_work_at_once_even_on_two_cores_each_with_one_warm_process(run, batches):
    company = {"seen/*": 3} | ({} if batches else CPU_WORK)
    options = "--cores", "2", "--resources", "gpu=3"
    assert run("4,5,6,7", company, *options, batches=batches)[0] == ["4", "5", "6"]


def test_jobs_that_queue_for_one_device_do_not_hold_up_the_cpu_jobs(run):
    import torch

    seen, said = run("0", CPU_WORK, "--cores", "2", "--resources", "gpu=3")
    assert seen == ["0"]
    assert said.count("built without CUDA") == (torch.version.cuda is None)


@pytest.mark.parametrize(("devices", "cap"), [("", "gpu=1"), ("0", "gpu=0")])
def test_without_a_gpu_the_jobs_use_all_cores_and_the_run_says_so_once(run, devices, cap):
    seen, said = run(devices, {"seen/*": 2}, "--cores", "2", "--resources", cap)
    assert seen == ["", ""]
    assert said.count("No GPU is in use, so these run on the CPU: stems.demucs.") == 1
