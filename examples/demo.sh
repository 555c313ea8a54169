#!/usr/bin/env bash
# demo.sh CULENS FOLDER: gives a copy of this project a short git history, and analyzes each commit.
# The last commit of main is the project as it stands here; those before it are that with some edits undone.
set -euo pipefail
examples=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
culens=$1
mkdir -p "$2"
cd "$2"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.invalid
export GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.invalid

restore() { (cd "$examples" && cp -R --parents "$@" "$OLDPWD"); }

# record MESSAGE: commits all files and analyzes them.
record() {
  git add --all
  git commit --quiet --message "$1"
  printf 'demo: %s\n' "$1" >&2
  "$culens" analyze -p build >build/report.txt
}

rm -rf .culens .git include src
git init --quiet --initial-branch=main
echo /build/ >.gitignore
restore CMakeLists.txt culens.toml include src
cmake -S . -B build -G Ninja --log-level=WARNING >/dev/null

sed -i 's/launch_gemm<float, 8, 4>/launch_gemm<float, 8, 2>/' src/gemm.cu
sed -i 's/keys_per_block = 128/keys_per_block = 64/' src/attention.cu
sed -i 's/max_window = 49/max_window = 25/' src/stencil.cu
sed -i 's/tile\[side\]\[side\]/tile[side][side + 1]/' src/transpose.cu
record "Add the kernels"

restore src/stencil.cu src/transpose.cu
record "Allow 7 by 7 medians, and drop the padding of the transpose"

restore src/gemm.cu
record "Ask for four blocks per SM for the large tile"

restore src/attention.cu
record "Share twice as many keys in a block"
cat build/report.txt
