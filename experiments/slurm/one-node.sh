#!/usr/bin/env bash
# Runs submit.sh on a private one-node Slurm, and checks the merged results against a single run.
# Needs root, and Debian's slurmctld, slurmd, slurm-client and munge. The daemons listen on
# 127.0.0.1 only, on SLURM_TEST_PORT and the port after it. BLOOMLAB names a binary to use.
set -euo pipefail
cd "$(dirname "$0")/../.."
PATH=$PATH:/usr/sbin

fail() {
    echo "error: $*" >&2
    exit 1
}

for program in munged slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null ||
        fail "$program is missing; install slurmctld, slurmd, slurm-client and munge"
done
((EUID == 0)) || fail "slurmd needs root"

if [[ -z ${BLOOMLAB:-} ]]; then
    cargo build --release -p bloomlab
    BLOOMLAB=${CARGO_TARGET_DIR:-target}/release/bloomlab
fi
BLOOMLAB=$(command -v "$BLOOMLAB") || fail "BLOOMLAB does not name a program"
BLOOMLAB=$(realpath "$BLOOMLAB")

scratch=$(mktemp -d)
# Without SLURM_CONF, the clients look for a controller in DNS.
export BLOOMLAB SLURM_CONF=$scratch/slurm.conf
port=${SLURM_TEST_PORT:-16817}
daemons=()

# Retries a command for up to $1 seconds, while every daemon lives.
await() {
    local deadline=$((SECONDS + $1))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        for pid in "${daemons[@]}"; do kill -0 "$pid" 2>/dev/null || return 1; done
        sleep 0.5
    done
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() {
    local jobs
    jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

stop() {
    local status=$?
    set +e
    if ((status != 0)); then
        find "$scratch" -name '*.log' -exec tail -v -n 15 {} + >&2
        [[ -n ${submitted:-} ]] && scancel --partition=local && await 20 queue_is_empty
    fi
    # In reverse, since Slurm needs munge in order to shut down.
    for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
        kill "${daemons[i]}" 2>/dev/null
        wait "${daemons[i]}"
    done
    rm -rf "$scratch"
    exit "$status"
}
trap stop EXIT
trap 'exit 130' INT TERM

start() {
    "$@" </dev/null >"$scratch/$1.log" 2>&1 &
    daemons+=($!)
}

# munged refuses a socket that its clients might not reach.
chmod 755 "$scratch"
mkdir "$scratch/state" "$scratch/spool"
(umask 077 && head -c 128 /dev/urandom >"$scratch/munge.key")
cat >"$SLURM_CONF" <<CONF
ClusterName=bloomlab
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=local Nodes=node Default=YES State=UP
CONF

start munged --foreground --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munged.pid" --seed-file="$scratch/munged.seed"
await 10 test -S "$scratch/munge.socket" || fail "munged did not start"
start slurmctld -D
start slurmd -D -N node
await 60 node_is_idle || fail "the node did not come up"

shards=3 experiment=vary-k submitted=yes
merge=$(bash experiments/slurm/submit.sh "$experiment" "$shards" "$scratch/merged" --quick)
await 300 queue_is_empty || fail "the jobs did not finish"
[[ $(scontrol show job "$merge") == *JobState=COMPLETED* ]] || fail "the merge job did not complete"

"$BLOOMLAB" sweep "$experiment" --quick --out "$scratch/single"
cmp "$scratch"/{merged,single}/"$experiment"/results.csv
echo "$shards shards on Slurm gave the same results.csv as a single run"
