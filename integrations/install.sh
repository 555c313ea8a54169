#!/usr/bin/env bash
# install.sh FOLDER [ARCHIVE]: puts culens at FOLDER/bin/culens, for a CI job.
# ARCHIVE is the path or URL of a portable tarball. Without one, the checkout that holds this script is built, and the
# tarball is kept in .culens/program, which the job caches. So it is built once for each version.
set -euo pipefail
folder=${1:?name the folder to install culens in}
archive=${2:-}

digest_of_sources() {
  (cd "$1" && find analyzer cli cmake lsp packaging schema web CMakeLists.txt CMakePresets.json dev \
    -name node_modules -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c 1-32)
}

mkdir -p "$folder"
case $archive in
  '')
    checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    archive=.culens/program/$(digest_of_sources "$checkout").tar.gz
    if [[ ! -f $archive ]]; then
      rm -rf .culens/program "$checkout"/build/culens-*.tar.gz
      "$checkout/dev" package portable
      mkdir -p .culens/program
      echo '*' >.culens/.gitignore
      cp "$checkout"/build/culens-*.tar.gz "$archive"
    fi
    ;;
  *://*)
    curl --fail --silent --show-error --location --retry 3 --output "$folder/culens.tar.gz" "$archive"
    archive=$folder/culens.tar.gz
    ;;
esac
if ! tar -C "$folder" --strip-components=1 --no-same-owner -xzf "$archive" || [[ ! -x $folder/bin/culens ]]; then
  echo "install.sh: cannot unpack ${2:-$archive} as a tarball of culens" >&2
  exit 2
fi
"$folder/bin/culens" --version
