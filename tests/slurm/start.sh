#!/usr/bin/env bash
# Installs and starts a one-node SLURM for tests, with three stand-in GPUs, on loopback only.
# For a disposable Debian or Ubuntu machine, as root. stop.sh ends it.
set -euo pipefail

state=/var/lib/merflow-slurm
# Snakemake's SLURM plugin drops SLURM_CONF, so the config must be in the usual place.
config=/etc/slurm/slurm.conf
mark="# Written by merflow's tests/slurm/start.sh"

if [ -e "$config" ] && ! grep -qxF "$mark" "$config"; then
  echo "$config belongs to another cluster, so nothing was changed." >&2
  exit 1
fi
if [ -e "$config" ]; then
  "$(dirname "$0")/stop.sh"
fi

# stop.sh needs ps, which a small image lacks.
"$(dirname "$0")/../../.ci/install" munge procps slurm-client slurmctld slurmd

rm -rf "$state"
mkdir -p "$state"/{controller,node} /etc/slurm
for number in 0 1 2; do
  mknod "$state/gpu$number" c 1 3 # /dev/null under another name
done
echo "Name=gpu File=$state/gpu[0-2]" > /etc/slurm/gres.conf

host=$(hostname -s)
cat > "$config" << END
$mark
ClusterName=merflow-tests
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
AccountingStorageType=accounting_storage/none
JobCompType=jobcomp/filetxt
JobCompLoc=$state/jobs.log
MinJobAge=600
JobRequeue=0
ReturnToService=2
GresTypes=gpu
# The node claims a cluster node's size, so that real requests fit on a small machine.
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=${CPUS:-8} RealMemory=64000 Gres=gpu:3
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
END

(umask 077 && head -c 128 /dev/urandom > "$state/munge.key")
munged --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munged.seed"
slurmctld
slurmd

for _ in $(seq 60); do
  if [ "$(sinfo --noheader --format %T 2> /dev/null)" = idle ]; then
    exit 0
  fi
  sleep 0.5
done
echo "SLURM did not come up. Its logs are in $state." >&2
exit 1
