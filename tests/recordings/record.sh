#!/usr/bin/env bash
# Usage: record.sh NVCC. Writes what that toolkit prints for sample.cu into a folder named after its version.
set -euo pipefail
nvcc=$(realpath "$1")
cd "$(dirname "$0")"
folder=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
job=$(mktemp -d)
trap 'rm -rf "$job"' EXIT
mkdir -p "$folder"

record() {
  local name=$1
  shift
  PATH=/usr/bin:/bin "$nvcc" sample.cu -c -o "$job/out" --keep --keep-dir "$job" "$@" 2>&1 |
    sed "s#$job#/job#g; s#${nvcc%/bin/nvcc}#/cuda#g; s#$PWD#/project#g" >"$folder/$name"
}

targets=(-gencode "arch=compute_80,code=sm_80" -gencode "arch=compute_90,code=sm_90")
record plan.txt --dryrun "${targets[@]}"
record plan_90a.txt --dryrun -arch=sm_90a
record plan_ptx_only.txt --dryrun -gencode arch=compute_80,code=compute_80
record log.txt -Xptxas -v "${targets[@]}"
