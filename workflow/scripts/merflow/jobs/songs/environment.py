"""MT3's environment, whose libraries cannot be installed beside the others."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from merflow.config import WORKFLOW, Mt3, read_yaml
from merflow.errors import InputError
from merflow.jobs.fingerprint import digest
from merflow.jobs.job import WORK, Job

RULE = "mt3_environment"
RECIPE = WORKFLOW / "envs" / "mt3.yaml"

_WAYS_OUT = (
    f"Make it with `micromamba create --prefix FOLDER --file {RECIPE}` and set `mt3.python` to "
    "FOLDER/bin/python; or, with conda installed, leave `mt3.python` out and run with `--sdm "
    "conda`; or set `transcriber: contours`."
)
# As the recipe has them. PyAV stands for the libraries that merflow adds to mt3-infer's own.
_VERSIONS = {"mt3-infer": "0.2.", "transformers": "4.57.", "av": ""}
_PRINT_VERSIONS = (
    "import sys; from importlib.metadata import version; print(*map(version, sys.argv[1:]))"
)
_PROBE_SECONDS = 120


def environment_job(settings: Mt3) -> Job:
    """Its output holds the path of the environment's Python.

    The name says what the environment holds, and after a dot where it is.
    """
    name = f"{digest(read_yaml(RECIPE)['dependencies'])}.{digest(_python(settings))}.txt"
    output = WORK / RULE / name
    if output.exists() and not Path(output.read_text().strip()).is_file():
        output.unlink(missing_ok=True)
    return Job(RULE, output, "merflow.jobs.songs.environment:record", {"settings": settings})


def record(target: Path, settings: Mt3) -> None:
    """Write down `mt3.python`. Without that key, the rule asks conda instead."""
    if problem := _problem(settings, conda=False):
        raise InputError(problem)
    target.write_text(str(_python(settings)))


def problems(settings: Mt3, pending: Iterable[Job], *, conda: bool) -> list[str]:
    """Why the environment cannot be had, if these jobs need it. `conda` may make it, or not."""
    needed = any(job.rule == RULE for job in pending)
    return [problem] if needed and (problem := _problem(settings, conda=conda)) else []


def _python(settings: Mt3) -> Path | None:
    """Links are not followed, since a virtual environment's Python is a link out of it."""
    return settings.python and settings.python.expanduser().absolute()


def _problem(settings: Mt3, *, conda: bool) -> str:
    if (python := _python(settings)) is None:
        return "" if conda else f"`transcriber: mt3` needs an environment of its own. {_WAYS_OUT}"
    fault = _fault(python)
    return fault and (
        f"`mt3.python` is {python}, which is not the Python of MT3's environment ({fault}). "
        + _WAYS_OUT
    )


def _fault(python: Path) -> str:
    # Workers are started with -P too, which came with Python 3.11.
    command = [str(python), "-P", "-c", _PRINT_VERSIONS, *_VERSIONS]
    try:
        answer = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
            timeout=_PROBE_SECONDS, check=False,
        )  # fmt: skip
    except OSError as error:
        return f"it cannot be run: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"it gave no answer in {_PROBE_SECONDS} s"
    found = answer.stdout.split()
    if answer.returncode or len(found) != len(_VERSIONS):
        return answer.stderr.strip().rpartition("\n")[2] or "it does not answer as Python does"
    return ", ".join(
        f"it has {name} {version} and not {wanted}x"
        for (name, wanted), version in zip(_VERSIONS.items(), found, strict=True)
        if not version.startswith(wanted)
    )
