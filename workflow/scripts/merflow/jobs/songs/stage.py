"""A stage: one step from a song's files towards its features."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from merflow.jobs.fingerprint import code_of, digest
from merflow.jobs.job import Job
from merflow.jobs.songs.weights import Weights

SUFFIXES = {
    "mix": ".flac",
    "stems": ".flac",
    "pitch": ".npz",
    "array": ".npy",
    "notes": ".mid",
    "text": ".txt",
    "features": ".json",
}


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    function: str
    """`module:name` or `file.py:name`: a function of values, with a parameter for each input."""
    inputs: Mapping[str, "Stage | str"]
    """An earlier stage, or the kind of the user's file (`audio`, `midi`) whose path is wanted."""
    format: str | None = "features"
    """A module of `jobs.songs.formats`. With None, the value is cheap and is never stored."""
    settings: Mapping[str, object] = field(default_factory=dict)
    weights: Weights | None = None
    """With weights, the function also takes `weights` and `device`, and runs on a GPU."""
    interpreter: Job | None = None
    """The job whose output names the Python to run it with, if it has its own environment.
    Its name says what that environment holds, up to the first dot."""
    screens: bool = False
    """Whether it is the first to read one of the user's files, and so may skip the song."""
    seconds: float = 0.0
    """The typical cost of a 30 s clip on one core."""
    megabytes: float = 0.0

    @property
    def earlier(self) -> list["Stage"]:
        return [stage for stage in self.inputs.values() if isinstance(stage, Stage)]

    @cached_property
    def format_module(self) -> str:
        return f"merflow.jobs.songs.formats.{self.format}"

    @cached_property
    def code(self) -> tuple[str, ...]:
        """The functions that run in its job."""
        own = [self.function, *([f"{self.format_module}:write"] if self.format else [])]
        return (*own, *(f for stage in self.earlier if not stage.format for f in stage.code))

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            self.function.rpartition(":")[2],
            [code_of(function).fingerprint for function in self.code],
            {name: getattr(given, "fingerprint", given) for name, given in self.inputs.items()},
            dict(self.settings),
            self.weights and self.weights.version,
            *([self.interpreter.output.name.partition(".")[0]] if self.interpreter else []),
        )

    @cached_property
    def file_name(self) -> str:
        return f"{self.name}-{self.fingerprint}{SUFFIXES[self.format or '']}"

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The kinds of the user's files that it comes from."""
        direct = {kind for kind in self.inputs.values() if isinstance(kind, str)}
        return tuple(sorted(direct.union(*(stage.sources for stage in self.earlier))))

    @cached_property
    def stored_inputs(self) -> tuple["Stage", ...]:
        """The nearest earlier stages that have files."""
        nearest = ([stage] if stage.format else stage.stored_inputs for stage in self.earlier)
        return tuple({stage.file_name: stage for found in nearest for stage in found}.values())

    def lineage(self) -> Iterator["Stage"]:
        """The stored stages that lead to it, and itself; some of them more than once."""
        for stage in self.stored_inputs:
            yield from stage.lineage()
        yield self

    def key(self, keys: Mapping[str, str]) -> str | None:
        """The folder of a song's result, given the keys of its files. None if it lacks one."""
        if len(self.sources) == 1:
            return keys.get(self.sources[0])
        if all(kind in keys for kind in self.sources):
            return digest(*(keys[kind] for kind in self.sources))
        return None
