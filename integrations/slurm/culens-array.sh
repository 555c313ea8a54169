#!/usr/bin/env bash
# Usage: culens-array.sh SHARDS DATABASE [ANALYZE_ARGUMENT...]
#
# Analyzes the project in the working folder as a Slurm job array, and merges the shards into DATABASE. It prints the
# id of the merge job. Slurm's SBATCH_* variables choose the partition, account and time.
set -euo pipefail

case ${1:-} in
  --shard)
    # SQLite cannot lock a file across machines, so a task writes on its own disk and hands over the finished file.
    folder=$2 count=$3
    shift 3
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    status=0
    culens analyze --shard "$SLURM_ARRAY_TASK_ID/$count" --db "$scratch/shard.db" "$@" || status=$?
    cp "$scratch/shard.db" "$folder/$SLURM_ARRAY_TASK_ID.part"
    mv "$folder/$SLURM_ARRAY_TASK_ID.part" "$folder/$SLURM_ARRAY_TASK_ID.db"
    exit "$status"
    ;;
  --merge)
    culens merge --db "$3" "$2"/*.db
    rm "$2"/*.db
    ;;
  [1-9]*)
    count=$1 database=${2:?name the database to merge into}
    shift 2
    folder=$(mktemp -d "$database.shards.XXXXXX")
    array=$(sbatch --parsable --job-name culens --array "1-$count" --cpus-per-task "${CULENS_CPUS:-1}" \
      --output "$folder/%a.log" "$0" --shard "$folder" "$count" "$@")
    # After any outcome: a unit that fails is a result too, and a missing shard leaves the run incomplete.
    sbatch --parsable --job-name culens-merge --dependency "afterany:${array%%;*}" --output "$folder/merge.log" \
      "$0" --merge "$folder" "$database"
    ;;
  *)
    echo "usage: $0 SHARDS DATABASE [ANALYZE_ARGUMENT...]" >&2
    exit 2
    ;;
esac
