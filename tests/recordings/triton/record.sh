#!/usr/bin/env bash
# Records what Triton writes to its cache for kernels.py. No GPU is needed.
#   micromamba create -p ENV -c conda-forge triton python=3.12
#   tests/recordings/triton/record.sh ENV
set -euo pipefail
export CONDA_PREFIX=${1:?the environment that has Triton}
export PATH=$CONDA_PREFIX/bin:$PATH
cd "$(dirname "$0")"
rm -rf cache
# Through runpy, the line information names the file without its folder.
TRITON_CACHE_DIR=cache python -B -c 'import runpy; runpy.run_path("kernels.py")'
# culens reads none of these, and they are large.
rm cache/*/{*.llir,*.source,*.ttgir,__grp__*}
# What ptxas says of each kernel, for the tests to compare with.
for ptx in cache/*/*.ptx; do
  ptxas -v -lineinfo -arch=sm_90a "$ptx" -o /dev/null 2>"$(dirname "$ptx")/ptxas.txt"
done
