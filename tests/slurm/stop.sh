#!/usr/bin/env bash
# Ends the cluster that start.sh began, and nothing else.
set -euo pipefail

state=/var/lib/merflow-slurm

running() {
  local id
  id=$(cat "$state/$1.pid" 2> /dev/null) && [ -n "$id" ] && [ "$(ps -o comm= -p "$id")" = "$1" ]
}

if running slurmctld; then
  squeue --noheader --format %i | xargs --no-run-if-empty scancel
  for _ in $(seq 80); do
    [ -n "$(squeue --noheader)" ] || break
    sleep 0.5
  done
fi
for daemon in slurmd slurmctld munged; do
  if running "$daemon"; then
    kill "$(cat "$state/$daemon.pid")"
    for _ in $(seq 40); do
      running "$daemon" || break
      sleep 0.25
    done
  fi
done

# Snakemake's SLURM plugin asks the cluster at every start, and waits for one that is down.
if grep -qsF "merflow's tests/slurm/start.sh" /etc/slurm/slurm.conf; then
  rm -f /etc/slurm/slurm.conf /etc/slurm/gres.conf
fi
