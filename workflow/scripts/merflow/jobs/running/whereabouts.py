"""Where a Snakemake process runs, and what it may use there."""

import os
import sys
from dataclasses import dataclass
from typing import Any, Literal

from merflow.jobs.running.gpus import visible_gpus


@dataclass(frozen=True)
class Site:
    role: Literal["alone", "login", "node"] = "alone"
    """It runs all jobs itself, or submits them to a cluster, or is one of those it submitted."""
    cores: int = 1
    devices: tuple[str, ...] = ()
    gpus: bool = False
    """Whether jobs that want a GPU get one, here or on the cluster."""


def find_site(workflow: Any, executor: Any) -> Site:
    """From Snakemake's workflow, and the common settings of the executor that it will use."""
    cores, jobs = workflow.resource_settings.cores, workflow.resource_settings.nodes
    cap = workflow.global_resources.get("gpu")
    most_gpus = cap.value if cap is not None else None
    if workflow.remote_exec:
        devices = visible_gpus()
        return Site("node", cores, devices, bool(devices))
    # A dry run is not told which executor it stands for, but a cluster's has these two settings.
    as_if = executor.dryrun_exec and jobs and workflow.resource_settings.default_resources
    if executor.non_local_exec or as_if:
        return Site("login", workflow.resource_settings.local_cores, (), most_gpus != 0)
    devices = visible_gpus()[:most_gpus]
    return Site("alone", min(cores, jobs or cores), devices, bool(devices))


def granted_cores() -> int | None:
    """The cores of the SLURM job that this process is in."""
    return int(os.environ.get("SLURM_CPUS_PER_TASK", 0)) or None


def usable_cores() -> int:
    """Those of this machine that this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
