#!/usr/bin/env bash
# Usage: record.sh LAUNCH_LOG_LIBRARY FOLDER PROGRAM [ARG...]
# On a machine with a GPU, writes into FOLDER the program's cubins and SASS, the first launch of each of its kernels, and what
# Nsight Compute counts for that launch. Build the program with -lineinfo, and the library with
#   g++ -shared -fPIC -I"$CUDA_HOME/include" launch_log.cpp -L"$CUDA_HOME/lib64" -lcupti -lcuda -o launch_log.so
set -euo pipefail
library=$(realpath "$1")
mkdir -p "$2"
folder=$(realpath "$2")
shift 2

# A program that goes on for long has launched each of its kernels by then.
CUDA_INJECTION64_PATH=$library CULENS_LAUNCH_LOG=$folder timeout "${SECONDS_TO_RUN:-10}" "$@" >/dev/null || true
metrics=gpc__cycles_elapsed.max,gpu__time_duration.sum,dram__bytes.sum,l1tex__data_pipe_lsu_wavefronts.sum
ncu --clock-control none --kernel-name-base mangled --kernel-id :::1 --section SourceCounters --metrics "$metrics" \
  --launch-count "$(wc -l <"$folder/launches.jsonl")" --kill yes --force-overwrite --export "$folder/report" \
  "$@" >"$folder/ncu.log" || true
for page in source raw; do
  ncu --import "$folder/report.ncu-rep" --page "$page" --csv --print-kernel-base mangled --print-units base \
    >"$folder/$page.csv"
done
rm "$folder/report.ncu-rep"
for cubin in "$folder"/*.cubin; do
  nvdisasm -gi -c "$cubin" >"${cubin%.cubin}.sass"
done
