#!/usr/bin/env bash
# merge.sh FOLDER SHARDS > OUTPUT
# Prints the shards' outputs in order; or, if any is missing, only their numbers.
set -euo pipefail

missing=()
for ((shard = 1; shard <= $2; shard++)); do
    [[ -f $1/$shard-of-$2 ]] || missing+=("$shard")
done
if ((${#missing[@]} > 0)); then
    (IFS=, && echo "these shards are not done: ${missing[*]}" >&2)
    exit 1
fi
for ((shard = 1; shard <= $2; shard++)); do cat "$1/$shard-of-$2"; done
