"""What a job asks a cluster for."""

import math
from dataclasses import dataclass

from merflow.jobs.job import Job
from merflow.jobs.running.costs import Costs
from merflow.jobs.scheduling.batching import Backlog

# Each core starts a worker, which takes seconds: this much work makes that a small share.
_SECONDS_A_CORE = 60
# A small request finds a place sooner.
_MOST_CORES = 8

# Until a rule has been measured. A five-minute song fits in a stage's figure, and the other jobs
# hold a feature table: a search took 0.5 GB on 900 songs, and 1.7 GB on 3,554.
_STAGE_MB = 1200
_NETWORK_MB = 4000
_TABLE_MB = 600
_TABLE_MB_A_SONG = 0.6
# Two Snakemake processes start each job, and each holds the plan.
_SNAKEMAKE_MB = 400
_SNAKEMAKE_MB_A_SONG = 0.02
_SPARE_MEMORY = 1.3

# Unused time costs nothing but a place in the queue, and a batch that runs out keeps its results.
_START_MINUTES = 20
_SPARE_TIME = 4
# For a network that trains: its time depends on the model, and it cannot resume.
_TRAINING_MINUTES = 120
# Typical costs are for a CPU. This assumes a slow GPU.
_GPU_SPEED_UP = 10


@dataclass(frozen=True)
class Allocation:
    cores: int
    megabytes: int
    minutes: int


def allocate(job: Job, backlog: Backlog, costs: Costs, *, songs: int, gpu: bool) -> Allocation:
    """For a job that first runs `backlog`, in a plan of so many songs."""

    def seconds(member: Job) -> float:
        on_gpu = gpu and member.gpu and not costs.measured(member)
        return costs.seconds(member) / (_GPU_SPEED_UP if on_gpu else 1)

    def megabytes(member: Job) -> float:
        measured = costs.peak_mb.get(member.rule, 0) * _SPARE_MEMORY
        if "place" in member.arguments:
            return measured or (_NETWORK_MB if member.gpu else _STAGE_MB)
        # What was measured may have been a smaller study.
        return max(measured, _NETWORK_MB if member.gpu else _TABLE_MB + _TABLE_MB_A_SONG * songs)

    work = sum(seconds(member) * count for member, count in backlog.items())
    useful = min(work // _SECONDS_A_CORE, sum(backlog.values()), _MOST_CORES)
    cores = 1 if gpu else max(1, int(useful))
    workers = cores * max(map(megabytes, backlog), default=0)
    # A shard's own function reads only its own songs.
    own = _TABLE_MB if job.rule in ("survey", "shard", "gpu_batch") else megabytes(job)
    least_minutes = _TRAINING_MINUTES if job.gpu and not backlog else _START_MINUTES
    return Allocation(
        cores,
        math.ceil(_SNAKEMAKE_MB + _SNAKEMAKE_MB_A_SONG * songs + max(workers, own)),
        math.ceil(least_minutes + _SPARE_TIME * (work / cores + seconds(job)) / 60),
    )
