#!/usr/bin/env bash
# Usage: record.sh CULENS. Writes the database, report and baseline file of the newest format, before its release.
set -euo pipefail
culens=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
scripts=("$here"/../../schema/*.sql)
newest=${scripts[-1]##*/}
folder=$here/format-$((10#${newest%%_*}))

# The files hold the path of the project, so it is a fixed one that says nothing about this machine.
root=/tmp/sample
mkdir "$root"
trap 'rm -rf "$root"' EXIT
cd "$root"
cp "$here/sample.cu" .
cp "$here/../recordings/sample.cu" kernels.cuh
cat >culens.toml <<'END'
analyze.predictions = "all"
launch = [{ kernel = "tight", grid = 8, arguments = { steps = 10 } }]
END
"$culens" analyze sample.cu --arch 80,90 --device-only --label first >/dev/null

# The cache is no part of the promise, and names the machine's tools.
python3 - <<'END'
import sqlite3
with sqlite3.connect(".culens/culens.db") as database:
    database.executescript("""DELETE FROM cached_units; DELETE FROM cached_outputs; DELETE FROM cached_steps;
                              UPDATE runs SET machine = 'vm'""")
END
"$culens" prune >/dev/null
mkdir -p "$folder"
"$culens" report --format json -o "$folder/report.json"
"$culens" baseline -o "$folder/baseline.json"
cp .culens/culens.db "$folder"
