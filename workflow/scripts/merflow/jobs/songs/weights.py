"""Pretrained weights: which version a name stands for, and the job that fetches them once."""

import pkgutil
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from merflow.datasets.files import walk
from merflow.datasets.keys import Hashes
from merflow.errors import InputError
from merflow.jobs.fingerprint import digest
from merflow.jobs.job import Job

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class Weights:
    model: str
    """A name on the hub, or an absolute path."""
    fetcher: str
    """`module:function`, from `model` to a local path that has been seen to load."""
    folder: Path
    version: str = ""
    """The hub's commit, or a hash of local files."""
    problem: str = ""
    """Why they cannot be had. A run stops on this, but a dry run can still show the plan."""

    @property
    def record(self) -> Path:
        """The file that holds the local path, so that compute nodes need no network."""
        return self.folder / f"{digest(self.model, self.fetcher, self.version)}.txt"

    @property
    def path(self) -> str:
        return self.record.read_text()


def identify(model: str, fetcher: str, hashes: Hashes, folder: Path, ways_out: str) -> Weights:
    """Find the version of some weights. This downloads their small descriptions at most."""
    local = Path(model).expanduser()
    version = problem = ""
    if local.exists():
        # A list of checkpoints stands for the files beside it.
        holder = local.parent if local.suffix == ".yaml" else local
        files = walk(holder) if holder.is_dir() else [local]
        keys = sorted(hashes.key(file, "weights") for file in files)
        model, version = str(local.absolute()), digest(keys, local.is_file() and local.name)
    elif not _REPOSITORY.fullmatch(model):
        problem = "are neither a file, a folder nor a name on Hugging Face, such as owner/model"
    else:
        from merflow.hub import commit

        try:
            version = commit(model)
        except OSError as error:
            problem = f"cannot be downloaded ({error})"
    problem = problem and f"The weights '{model}' {problem}. {ways_out}"
    weights = Weights(model, fetcher, folder, version, problem)
    if weights.record.exists() and not Path(weights.path).exists():
        weights.record.unlink(missing_ok=True)
    return weights


def weights_job(weights: Weights, interpreter: Job | None = None) -> Job:
    needs = [interpreter] if interpreter else []
    function, arguments = "merflow.jobs.songs.weights:fetch", {"weights": weights}
    return Job("weights", weights.record, function, arguments, needs.copy, interpreter=interpreter)


def fetch(target: Path, weights: Weights) -> None:
    if weights.problem:
        raise InputError(weights.problem)
    path = _local_path(weights.fetcher, weights.model, weights.version)
    if not Path(weights.model).exists() and weights.version not in Path(path).parts:
        raise InputError(f"'{weights.model}' has a new version on the hub. Run the command again.")
    target.write_text(path)


@cache
def _local_path(fetcher: str, model: str, _version: str) -> str:
    """Checking loads the model, which `merflow.extract` must not pay for with every song."""
    return str(pkgutil.resolve_name(fetcher)(model))
