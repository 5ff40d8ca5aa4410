#!/usr/bin/env bash
#SBATCH --job-name=bloomlab-merge
# Joins what the array wrote: merge.sbatch SHARDS WORK NAME OUT
set -euo pipefail
shards=$1 work=$2 name=$3 out=$4

folders=()
for ((shard = 1; shard <= shards; shard++)); do
    folders+=("$work/shard-$shard/$name")
done
exec "${BLOOMLAB:-bloomlab}" merge "${folders[@]}" --out "$out/$name"
