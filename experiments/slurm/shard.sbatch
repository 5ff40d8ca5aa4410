#!/usr/bin/env bash
#SBATCH --job-name=bloomlab-shard
#SBATCH --requeue
# One task of the array: shard.sbatch SHARDS WORK EXPERIMENT [FLAG]...
# SHARDS is passed in so that a part of the array can be submitted again.
set -euo pipefail
shards=$1 work=$2
shift 2

exec "${BLOOMLAB:-bloomlab}" sweep "$@" \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --threads "$SLURM_CPUS_ON_NODE" \
    --out "$work/shard-$SLURM_ARRAY_TASK_ID"
