"""What Snakemake's SLURM plugin must be told of a job's state."""

from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_executor_plugin_slurm.job_status_query import query_job_status


def notice_cancelled_jobs() -> None:
    """sacct says `CANCELLED by 1000`, which the plugin (2.8) takes for a job that still runs."""
    plugin.query_job_status = _bare_states


async def _bare_states(*arguments: Any) -> tuple[dict[str, str] | None, float | None]:
    states, seconds = await query_job_status(*arguments)
    return states and {job: state.partition(" ")[0] for job, state in states.items()}, seconds
