"""A job: one function call that writes one file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from merflow.jobs.fingerprint import code_of, digest

RESULTS = Path("results")
SONGS = RESULTS / "songs"
WORK = RESULTS / "work"


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    """The output's path names all that decides its content, so a file that exists is done."""

    rule: str
    output: Path
    function: str
    """`module:name`, called in a worker with the path to write and the arguments."""
    arguments: Mapping[str, object]
    needs: Callable[[], Iterable["Job"]] = tuple
    """A function, since most jobs of a large study are never looked at."""
    code: tuple[str, ...] = ()
    """Further functions that it runs, whose code must not change under it."""
    small: bool = False
    """Too small to submit to a cluster: there, the job that needs it runs it."""
    gpu: bool = False
    interpreter: "Job | None" = None
    """The job whose output names the Python to run it with, if not this one. It is a need too."""
    seconds: float = 1.0
    """A typical cost on one core, for estimates."""
    megabytes: float = 0.0
    """A typical size of the output, for estimates."""

    @property
    def done(self) -> bool:
        return self.output.exists()

    def missing(self) -> list["Job"]:
        """The needs that have not been made yet."""
        return [need for need in self.needs() if not need.done]


def work_path(rule: str, label: str, function: str, *identity: object) -> Path:
    """Where a result lies that is decided by the code of `function` and by `identity`."""
    return WORK / rule / f"{label}-{digest(code_of(function).fingerprint, *identity)}"


def walk(jobs: Iterable[Job], *, pending: bool = False) -> Iterator[Job]:
    """The jobs and all that they need, once each; with `pending`, only what is still to do."""
    seen: set[Path] = set()
    waiting = list(jobs)
    while waiting:
        job = waiting.pop()
        if job.output not in seen:
            seen.add(job.output)
            yield job
            waiting.extend(job.missing() if pending else job.needs())


def count_by_rule(jobs: Sequence[Job]) -> dict[str, int]:
    """How many of the jobs each rule has, with a rule after those that it waits for."""
    counts = Counter(job.rule for job in jobs)
    waiting = {job.rule: job for job in jobs}
    ordered = {}

    def place(rule: str) -> None:
        if example := waiting.pop(rule, None):
            for need in example.needs():
                place(need.rule)
            ordered[rule] = counts[rule]

    for rule in counts:
        place(rule)
    return ordered


def batch(rule: str, name: str, members: Callable[[], Iterable[Job]]) -> Job:
    """A job whose whole work is its needs. Its output is temporary, so it can hide no change."""
    function, gpu = "merflow.jobs.job:touch", rule == "gpu_batch"
    return Job(rule, WORK / rule / name, function, {}, members, gpu=gpu, seconds=0)


def touch(target: Path) -> None:
    target.touch()
