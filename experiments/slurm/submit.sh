#!/usr/bin/env bash
# Submits an experiment as a job array, and a job that merges the shards once all have succeeded.
# Prints the merge job's id. BLOOMLAB names the binary; sbatch reads its SBATCH_* variables as usual.
set -euo pipefail

if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 FILE|NAME SHARDS OUT [FLAG of bloomlab sweep]..." >&2
    exit 2
fi
experiment=$1 shards=$2 out=$3
shift 3
here=$(dirname "$0")
name=$(basename "$experiment")
name=${name%.*}
work=$out/shards/$name

# A mistake in the experiment should show here, not in every task's log.
"${BLOOMLAB:-bloomlab}" sweep "$experiment" "$@" --shard "1/$shards" --dry-run >&2
mkdir -p "$work"

array=$(sbatch --parsable --array="1-$shards" --cpus-per-task="${CPUS_PER_SHARD:-1}" \
    --output="$work/shard-%a.log" "$here/shard.sbatch" "$shards" "$work" "$experiment" "$@")
# On a federated cluster, --parsable prints ID;CLUSTER.
merge=$(sbatch --parsable --dependency="afterok:${array%%;*}" --kill-on-invalid-dep=yes \
    --output="$work/merge.log" "$here/merge.sbatch" "$shards" "$work" "$name" "$out")
echo "${merge%%;*}"
