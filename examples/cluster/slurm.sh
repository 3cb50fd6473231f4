#!/usr/bin/env bash
# sbatch --array=1-SHARDS slurm.sh FOLDER SHARDS COMMAND...
# Runs a vlot command as a Slurm job array. Submit it from the folder that has shard.sh, and afterwards
# run `merge.sh FOLDER SHARDS`. That names the shards that failed; give those to --array to rerun them.
#SBATCH --job-name=vlot
#SBATCH --output=vlot-%A-%a.log
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
set -euo pipefail

"$SLURM_SUBMIT_DIR/shard.sh" "$1" "$SLURM_ARRAY_TASK_ID" "${@:2}"
