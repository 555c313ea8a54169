#!/usr/bin/env bash
# portable.sh BUILD ENVIRONMENT OUTPUT: makes the tarball, the wheel and the conda package in the folder OUTPUT.
# BUILD is a finished build of the `portable` preset, and ENVIRONMENT the conda environment that it was made with.
set -euo pipefail
packaging=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(realpath "$1")
environment=$(realpath "$2")
output=$(realpath "$3")
glibc=2.28

version=$("$build/bin/culens" --version | cut -d ' ' -f 2)
name=culens-$version-linux-x86_64
work=$build/portable
tree=$work/$name
libraries=$tree/libexec/culens/lib
rm -rf "$work"
cmake --install "$build" --prefix "$tree" >/dev/null
mkdir -p "$libraries"

# add_licence FILE: copies the licence of the conda package that installed this file of the environment.
add_licence() {
  local record target
  record=$(grep -lF "\"$1\"" "$environment"/conda-meta/*.json | head -n 1)
  target=$tree/share/doc/culens/licenses/$(jq -r .name "$record")
  mkdir -p "$target"
  jq -r '"\(.name) \(.version), under \(.license)"' "$record" >"$target/PACKAGE"
  record=$(jq -r .link.source "$record")/info/licenses
  [[ ! -d $record ]] || cp -R "$record/." "$target"
}

for library in $(ldd "$build/bin/culens" | awk '$2 == "=>" { print $1 }'); do
  [[ -e $environment/lib/$library ]] || continue # The C library's.
  cp -L "$environment/lib/$library" "$libraries"
  add_licence "$(realpath --relative-to "$environment" "$environment/lib/$library")"
done
for compiled_in in include/{boost/version.hpp,CLI/CLI.hpp,nlohmann/json.hpp} lib/lib{LLVMSupport,clangAST}.a; do
  add_licence "$compiled_in"
done

# RPATH, unlike RUNPATH, comes before an LD_LIBRARY_PATH that holds an older C++ library.
while IFS= read -r -d '' file; do
  llvm-strip --strip-unneeded "$file"
  # conda-forge's SQLiteCpp names SQLite by its path in the environment.
  while IFS= read -r needed; do
    patchelf --replace-needed "$needed" "$(patchelf --print-soname "$needed")" "$file"
  done < <(patchelf --print-needed "$file" | grep /)
  patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to "${file%/*}" "$libraries")" "$file"
  newest=$({ llvm-objdump -T "$file" | grep -o 'GLIBC_[0-9.]*' && echo "GLIBC_$glibc"; } | sort -V | tail -n 1)
  [[ $newest == "GLIBC_$glibc" ]] || { echo "$file needs $newest" >&2 && exit 1; }
done < <(find "$tree/bin" "$tree/libexec" -path '*/clang' -prune -o -type f -print0)

tar -C "$work" --owner=0 --group=0 --sort=name -czf "$output/$name.tar.gz" "$name"

# pip puts `scripts` into bin/ and `data` beside that, which is the tarball's layout again.
wheel=$work/wheel
mkdir -p "$wheel/culens-$version".{data,dist-info}
cp -a "$tree" "$wheel/culens-$version.data/data"
mv "$wheel/culens-$version.data"/{data/bin,scripts}
printf '%s\n' 'Metadata-Version: 2.1' 'Name: culens' "Version: $version" 'Summary: CUDA compile analyzer' \
  'License: MIT' >"$wheel/culens-$version.dist-info/METADATA"
printf '%s\n' 'Wheel-Version: 1.0' 'Generator: culens' 'Root-Is-Purelib: false' \
  "Tag: py3-none-manylinux_${glibc/./_}_x86_64" >"$wheel/culens-$version.dist-info/WHEEL"
wheel pack --dest-dir "$output" "$wheel" >/dev/null

CULENS_VERSION=$version CULENS_TREE=$tree rattler-build build --quiet --recipe "$packaging/recipe.yaml" \
  --output-dir "$work/conda" --channel conda-forge --package-format conda:10
install -m 644 "$work"/conda/linux-64/culens-*.conda "$output"
ls -1 "$output/$name.tar.gz" "$output/culens-$version"-*.{whl,conda}
