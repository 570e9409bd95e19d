# merflow run --workflow-profile slurm --resources gpu=3
# docs/slurm.md says how to name an account and partitions.

executor: slurm
jobs: 64
# For the jobs that stay on the login node: fetching weights, and summing up.
local-cores: 2

# merflow's rules double their memory and time at each retry. A batch keeps what it has made.
retries: 2
# A job that is preempted, or loses its node, is queued again, whatever the cluster's default.
slurm-requeue: true
# For a rule that does not say. By these and `jobs`, a dry run knows that it plans for a cluster.
default-resources:
  mem_mb: 4000 * 2 ** (attempt - 1)
  runtime: 120 * 2 ** (attempt - 1)

# A file written on one node can take this long to be seen on another.
latency-wait: 90

# As in profiles/default, which this one replaces.
rerun-triggers: mtime
ignore-incomplete: true
drop-metadata: true
nolock: true
scheduler: greedy
